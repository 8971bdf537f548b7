/* What the fuzz targets share. Each target's file defines fuzz_one. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "base/error.h"

/* Reads one input, with a scratch folder of the process's own as the working directory.
 * Refusing the input is fine; a crash, a leak or a broken promise is a finding. */
navpack_status fuzz_one(span input, navpack_error *error);

/* Aborts unless `holds`. */
void fuzz_expect(bool holds, const char *promise);

/* Creates or replaces a file. */
void fuzz_write(const char *name, span contents);

/* Reads every byte, so that a sanitizer sees a range that is not all there. */
void fuzz_touch(span bytes);

#endif
