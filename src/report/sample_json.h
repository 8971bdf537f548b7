/* A sample as a line of `navpack dump`. */
#ifndef REPORT_SAMPLE_JSON_H
#define REPORT_SAMPLE_JSON_H

#include "base/buffer.h"
#include "pack/schema.h"

/* Appends the fields that have TRAIT_DUMPED, and a newline. `cells` are as cursor_cells gives them.
 */
void sample_json_write(const schema *columns, const char *split, const span *cells, buffer *out);

#endif
