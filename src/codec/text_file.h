/* Reads a text file as UTF-8, however it was saved: gzipped, with a byte-order mark, or as UTF-16.
 * Every error starts with the file's path. */
#ifndef CODEC_TEXT_FILE_H
#define CODEC_TEXT_FILE_H

#include "base/buffer.h"

typedef struct text_file text_file;

MUST_USE navpack_status text_file_open(text_file **out, const char *path, navpack_error *error);

/* Accepts NULL. */
void text_file_close(text_file *file);

/* Shows the next bytes without passing them. There are none only at the end. */
MUST_USE navpack_status text_file_peek(text_file *file, span *next, navpack_error *error);

/* Passes some of the bytes just shown. */
void text_file_pass(text_file *file, size_t size);

/* Replaces `line` with the next line, less its LF, CRLF or CR. NAVPACK_END after the last. */
MUST_USE navpack_status text_file_line(text_file *file, buffer *line, navpack_error *error);

/* What ends the lines of a text that starts so: CR if it has no LF, as old Macs saved text. */
char text_line_end(span text);

/* About how much of the file has been passed, from 0 to 1. */
double text_file_fraction(const text_file *file);

/* Replaces the contents of `out` with a whole file, up to LIMIT_FILE_BYTES. */
MUST_USE navpack_status text_file_read(const char *path, buffer *out, navpack_error *error);

/* Returns the outcome of parsing a file. If that refused it, and it starts as some other kind of
 * file does, the error says so instead. */
MUST_USE navpack_status text_file_explain(const char *path, navpack_status status,
                                          navpack_error *error);

#endif
