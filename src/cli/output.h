/* Writes a command's results and warnings. A `path` that is NULL or "-" means stdout. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "base/buffer.h"
#include "pack/manifest.h"
#include "text/string_list.h"

/* Checks that writing to `path` would destroy nothing. Fails with NAVPACK_ERROR_CONFLICT if it
 * leads to the file `input`, which may be NULL, or to a file of `pack` or of any other pack. */
MUST_USE navpack_status output_check(const char *path, const manifest *pack, const char *input,
                                     navpack_error *error);

bool output_is_terminal(const char *path);

/* Writes `contents` to `path`. A regular file is replaced atomically, and keeps its permissions. A
 * device, a pipe or a symbolic link is written through. */
MUST_USE navpack_status output_write(const char *path, const buffer *contents,
                                     navpack_error *error);

/* These print to stderr, one warning on each line. */
void output_warning(const char *warning);
void output_warnings(string_list_view warnings);

#endif
