/* Cuts a file into its entries without parsing them, so that threads can, and so that memory does
 * not grow with the file. The file is one JSON array, or objects one after another. */
#ifndef CODEC_JSON_STREAM_H
#define CODEC_JSON_STREAM_H

#include "codec/json.h"
#include "codec/text_file.h"

typedef struct json_stream {
    text_file *file;
    const char *path;
    enum { JSON_STREAM_SEQUENCE, JSON_STREAM_ARRAY, JSON_STREAM_CLOSED } state;
    json_place place; /* of the next byte */
    uint64_t count;   /* entries given so far */
    buffer entry;     /* the last entry's text, */
    json_place start; /* and where it starts */
} json_stream;

/* `path` must outlive the stream, which may be closed whether or not this succeeds. */
MUST_USE navpack_status json_stream_open(json_stream *in, const char *path, navpack_error *error);
void json_stream_close(json_stream *in);

/* Moves to the next entry, or returns NAVPACK_END. Outside an array, a broken line is one entry
 * that fails to parse, and does not spoil the lines after it. Errors start with the path. */
MUST_USE navpack_status json_stream_next(json_stream *in, navpack_error *error);

#endif
