/* Formats a sample as one JSON line, for `navpack dump`. */
#ifndef REPORT_SAMPLE_JSON_H
#define REPORT_SAMPLE_JSON_H

#include "base/buffer.h"
#include "pack/schema.h"

/* Appends an object of the fields that have TRAIT_DUMPED, and a newline. `map` is the checksum
 * of the sample's map, or NULL if it has none. */
void sample_json_write(const schema *columns, const char *split, const span *cells,
                       const digest *map, buffer *out);

#endif
