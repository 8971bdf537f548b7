/* Writes a command's result. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "base/buffer.h"

/* Replaces the file at `path` in one step, or writes to stdout if it is NULL or "-". */
MUST_USE navpack_status output_write(const char *path, const buffer *contents,
                                     navpack_error *error);

#endif
