/* Writes JSON. cJSON's printer loses digits, and a pack's bytes must not depend on its version. */
#ifndef CODEC_JSON_WRITE_H
#define CODEC_JSON_WRITE_H

#include "base/buffer.h"
#include "codec/value.h"

/* Set `out`, and `spread` if wanted; zero the rest. */
typedef struct json_writer {
    buffer *out;
    int spread; /* the members of this many outer levels get a line each */
    int depth;
    bool has_members; /* of the innermost open container */
} json_writer;

/* In each of these, `key` is NULL outside an object. `bracket` is one of "{[" or "}]". */
void json_open(json_writer *json, const char *key, char bracket);
void json_close(json_writer *json, char bracket);

/* NULL gives null. Control characters are escaped and malformed bytes replaced, so the result is
 * always valid, and safe on a terminal. */
void json_text(json_writer *json, const char *key, const char *text);
void json_integer(json_writer *json, const char *key, int64_t number);
void json_count(json_writer *json, const char *key, uint64_t number);
void json_bool(json_writer *json, const char *key, bool truth);

/* NaN and infinity give null. */
void json_real(json_writer *json, const char *key, double number);

/* Text that is already JSON. */
void json_raw(json_writer *json, const char *key, const char *text);

/* A tree from json_parse. Numbers keep their digits. */
void json_value(json_writer *json, const char *key, const value *item);

/* Replaces `out` with a tree's text, and returns it. */
const char *json_to_text(const value *item, buffer *out);

#endif
