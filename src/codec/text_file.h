/* Reads a text file as UTF-8, even if it is gzipped, has a byte-order mark, or is in UTF-16. Every
 * error message starts with the file's path. */
#ifndef CODEC_TEXT_FILE_H
#define CODEC_TEXT_FILE_H

#include "base/buffer.h"

typedef struct text_file text_file;

MUST_USE navpack_status text_file_open(text_file **out, const char *path, navpack_error *error);

/* Accepts NULL. */
void text_file_close(text_file *file);

/* Points `*next` at the upcoming bytes, without consuming them. `*next` is empty only at the end of
 * the file. */
MUST_USE navpack_status text_file_peek(text_file *file, span *next, navpack_error *error);

/* Consumes the first `size` of the bytes that text_file_peek has just returned. */
void text_file_consume(text_file *file, size_t size);

/* Replaces the contents of `line` with the next line, without its LF, CRLF or CR. Returns
 * NAVPACK_END after the last line. */
MUST_USE navpack_status text_file_line(text_file *file, buffer *line, navpack_error *error);

/* Returns the character that ends lines, given the start of a text. That is LF, unless the text has
 * a CR before its last byte and no LF, as in files from classic Mac OS. */
char text_line_end(span text);

/* Estimates the fraction of the file that has been consumed, from 0 to 1. */
double text_file_fraction(const text_file *file);

/* Replaces the contents of `out` with the whole text. Fails if that exceeds LIMIT_FILE_BYTES. */
MUST_USE navpack_status text_file_read(const char *path, buffer *out, navpack_error *error);

/* Improves the error from parsing the file at `path`. If `status` says that the contents were
 * invalid, and the file starts with another format's signature, replaces the error with one that
 * names that format. Returns the status to report. */
MUST_USE navpack_status text_file_explain(const char *path, navpack_status status,
                                          navpack_error *error);

#endif
