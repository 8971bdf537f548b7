/* Writes JSON to a buffer. cJSON's printer is not used, because it loses digits, and because a
 * pack's bytes must not depend on the version of cJSON. */
#ifndef CODEC_JSON_WRITE_H
#define CODEC_JSON_WRITE_H

#include "base/buffer.h"
#include "codec/value.h"

/* To start writing, set `out` and optionally `indented_levels`, and zero the other members. */
typedef struct json_writer {
    buffer *out;
    int indented_levels; /* in this many outer levels, each member gets its own line */
    int depth;
    bool has_members; /* whether the innermost open array or object has a member yet */
} json_writer;

/* In all the functions below, `key` is the member's name inside an object, and otherwise NULL.
 *
 * These two start and end an object or an array. `bracket` is the character to write. */
void json_open(json_writer *json, const char *key, char bracket);
void json_close(json_writer *json, char bracket);

/* Writes a string, or null if `text` is NULL. Control characters are escaped and invalid UTF-8 is
 * replaced with U+FFFD, so the result is always valid JSON and safe to print on a terminal. */
void json_text(json_writer *json, const char *key, const char *text);
void json_integer(json_writer *json, const char *key, int64_t number);
void json_count(json_writer *json, const char *key, uint64_t number);
void json_bool(json_writer *json, const char *key, bool truth);

/* Writes a number. NaN and infinity are written as null. */
void json_real(json_writer *json, const char *key, double number);

/* Writes `text` unchanged. It must already be valid JSON. */
void json_raw(json_writer *json, const char *key, const char *text);

/* Writes a tree from json_parse. Finite numbers are written exactly as they were in the input. */
void json_value(json_writer *json, const char *key, const value *item);

/* Replaces the contents of `out` with the tree as JSON, and returns that text. */
const char *json_to_text(const value *item, buffer *out);

#endif
