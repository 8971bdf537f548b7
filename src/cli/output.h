/* Writes a command's result. A `path` that is NULL or "-" stands for stdout. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "base/buffer.h"
#include "pack/manifest.h"

/* NAVPACK_ERROR_CONFLICT if `path` leads to `input`, which may be NULL, or into `pack` or any other
 * pack. */
MUST_USE navpack_status output_check(const char *path, const manifest *pack, const char *input,
                                     navpack_error *error);

bool output_is_terminal(const char *path);

/* Replaces the file at `path` in one step. It keeps its permissions. */
MUST_USE navpack_status output_write(const char *path, const buffer *contents,
                                     navpack_error *error);

#endif
