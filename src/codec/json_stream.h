/* Cuts a file into its entries without parsing them, so that threads can, and so that memory does
 * not grow with the file. The file is one JSON array, or objects one after another. An array may
 * also be a member of an object. */
#ifndef CODEC_JSON_STREAM_H
#define CODEC_JSON_STREAM_H

#include "codec/json.h"
#include "codec/text_file.h"

typedef struct json_stream {
    text_file *file;
    const char *path;
    enum { JSON_STREAM_SEQUENCE, JSON_STREAM_ARRAY, JSON_STREAM_OBJECT, JSON_STREAM_CLOSED } state;
    bool in_object;
    bool nested;            /* that object is a member of the file's own */
    uint64_t members;       /* of that object, so far */
    json_location location; /* of the next byte */
    uint64_t count;         /* entries given so far */
    buffer entry;           /* the last entry's text, */
    json_location start;    /* and where it starts */
} json_stream;

/* `path` must outlive the stream, which may be closed whether or not this succeeds. */
MUST_USE navpack_status json_stream_open(json_stream *in, const char *path, navpack_error *error);
void json_stream_close(json_stream *in);

/* Moves to the next entry, or returns NAVPACK_END. Outside an array, a broken line is one entry
 * that fails to parse, and does not spoil the lines after it. Errors start with the path. */
MUST_USE navpack_status json_stream_next(json_stream *in, navpack_error *error);

/* Walks the members of the object that a file starts with, in place of its entries. Call this right
 * after opening; it is false if there is no such object. */
bool json_stream_enter_object(json_stream *in);

/* Makes the next member's key the entry. NAVPACK_END if the object ends, and the file with it. */
MUST_USE navpack_status json_stream_next_key(json_stream *in, navpack_error *error);

/* Then makes its value the entry. If that is an array, the state becomes JSON_STREAM_ARRAY instead,
 * and json_stream_next must pass all of its entries. */
MUST_USE navpack_status json_stream_next_value(json_stream *in, navpack_error *error);

/* As json_stream_next_key, and gives the key's text. */
MUST_USE navpack_status json_stream_read_key(json_stream *in, arena *memory, const char **out,
                                             navpack_error *error);

/* Then parses its value, whatever that is. */
MUST_USE navpack_status json_stream_read_value(json_stream *in, arena *memory, const value **out,
                                               navpack_error *error);

/* The same, but a value that is an object is not parsed: `*out` is NULL, and the next keys are that
 * object's. After its NAVPACK_END, the keys of the file's own object follow. One level only. */
MUST_USE navpack_status json_stream_enter_value(json_stream *in, arena *memory, const value **out,
                                                navpack_error *error);

/* Parses the current entry. */
MUST_USE navpack_status json_stream_parse(const json_stream *in, arena *memory, const value **out,
                                          navpack_error *error);

/* As json_stream_open, for the entries of the array that is member number `member`, from 1. */
MUST_USE navpack_status json_stream_open_member(json_stream *in, const char *path, uint64_t member,
                                                navpack_error *error);

#endif
