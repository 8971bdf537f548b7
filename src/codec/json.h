/* JSON text to values. Python's NaN and Infinity are accepted as numbers. */
#ifndef CODEC_JSON_H
#define CODEC_JSON_H

#include "base/arena.h"
#include "codec/value.h"

/* A place in a text file. Both count from 1; columns count bytes. */
typedef struct json_location {
    uint64_t line;
    uint64_t column;
} json_location;

#define JSON_START ((json_location){1, 1})

/* Parses exactly one document, which starts at `start` in its file. An error gives the line and
 * column. The tree lives in `memory`. */
MUST_USE navpack_status json_parse(span text, json_location start, arena *memory, const value **out,
                                   navpack_error *error);

/* The same for a whole text file. Errors start with its path. */
MUST_USE navpack_status json_read_file(const char *path, arena *memory, const value **out,
                                       navpack_error *error);

#endif
