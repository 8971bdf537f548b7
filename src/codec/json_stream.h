/* Splits a JSON file into entries without parsing them. Other threads can then parse the entries,
 * and memory use does not grow with the size of the file.
 *
 * The entries are the elements of a top-level array, or a sequence of objects such as JSON Lines. A
 * file that is one large object can be read member by member, including the elements of its arrays:
 * see json_stream_enter_object. */
#ifndef CODEC_JSON_STREAM_H
#define CODEC_JSON_STREAM_H

#include "codec/json.h"
#include "codec/text_file.h"

typedef struct json_stream {
    text_file *file;
    const char *path;
    enum { JSON_STREAM_SEQUENCE, JSON_STREAM_ARRAY, JSON_STREAM_OBJECT, JSON_STREAM_CLOSED } state;
    bool in_object;         /* json_stream_enter_object has succeeded */
    bool nested;            /* json_stream_enter_value has entered an inner object */
    uint64_t members;       /* keys read so far in the current object */
    json_location location; /* location of the next unread byte */
    uint64_t count;         /* entries read so far; restarts at each array */
    buffer entry;           /* text of the current entry */
    json_location start;    /* location of the current entry */
} json_stream;

/* Opens a file. `path` must outlive the stream. It is safe to close the stream even if this
 * fails. */
MUST_USE navpack_status json_stream_open(json_stream *in, const char *path, navpack_error *error);
void json_stream_close(json_stream *in);

/* Reads the next entry into `in->entry`, or returns NAVPACK_END. Outside an array, a malformed line
 * becomes one entry that will fail to parse, and does not affect later lines. Error messages start
 * with the path. */
MUST_USE navpack_status json_stream_next(json_stream *in, navpack_error *error);

/* Switches to reading the members of the file's top-level object. Call this right after opening.
 * Returns false if the file does not start with an object. */
bool json_stream_enter_object(json_stream *in);

/* Reads the next member's key into `in->entry`. Returns NAVPACK_END at the end of the object. The
 * file must end where its top-level object does. */
MUST_USE navpack_status json_stream_next_key(json_stream *in, navpack_error *error);

/* Call this after reading a key. Reads the member's value into `in->entry`, unless it is an array.
 * For an array, the state becomes JSON_STREAM_ARRAY, and the caller must read all the elements with
 * json_stream_next before it reads the next key. */
MUST_USE navpack_status json_stream_next_value(json_stream *in, navpack_error *error);

/* Like json_stream_next_key, but also parses the key and returns its text in `*out`. */
MUST_USE navpack_status json_stream_read_key(json_stream *in, arena *memory, const char **out,
                                             navpack_error *error);

/* Call this after reading a key. Reads and parses the member's whole value, even if it is an
 * array. */
MUST_USE navpack_status json_stream_read_value(json_stream *in, arena *memory, const value **out,
                                               navpack_error *error);

/* Like json_stream_read_value, but enters a value that is an object instead of parsing it. `*out`
 * is then NULL, and the following keys belong to the inner object. After NAVPACK_END for that
 * object, the keys of the top-level object continue. Only one level can be entered. */
MUST_USE navpack_status json_stream_enter_value(json_stream *in, arena *memory, const value **out,
                                                navpack_error *error);

/* Parses the current entry. */
MUST_USE navpack_status json_stream_parse(const json_stream *in, arena *memory, const value **out,
                                          navpack_error *error);

/* Opens a file whose top-level object has an array as member number `member`, counted from 1.
 * json_stream_next then reads the elements of that array. */
MUST_USE navpack_status json_stream_open_member(json_stream *in, const char *path, uint64_t member,
                                                navpack_error *error);

#endif
