/* Parses JSON text into a tree of values. NaN and Infinity, which Python writes, are accepted as
 * numbers. */
#ifndef CODEC_JSON_H
#define CODEC_JSON_H

#include "base/arena.h"
#include "codec/value.h"

/* A location in a text file. Lines and columns count from 1, and columns count bytes. */
typedef struct json_location {
    uint64_t line;
    uint64_t column;
} json_location;

#define JSON_START ((json_location){1, 1})

/* Returns the location that follows `byte`, which is at `location`. */
static inline json_location json_location_next(json_location location, char byte)
{
    return byte == '\n' ? (json_location){location.line + 1, 1}
                        : (json_location){location.line, location.column + 1};
}

/* Parses exactly one JSON document, and allocates its tree in `memory`. `start` is the location of
 * `text` in its file, so that a syntax error can give the line and column. */
MUST_USE navpack_status json_parse(span text, json_location start, arena *memory, const value **out,
                                   navpack_error *error);

/* Reads and parses a whole text file. Error messages start with its path. */
MUST_USE navpack_status json_read_file(const char *path, arena *memory, const value **out,
                                       navpack_error *error);

#endif
