/* Reads a Python pickle of protocol 0 to 5 as plain data. Nothing is imported or called: where
 * Python would call something, the tree gets a node that records the call. Long strings, such as
 * camera frames, are not read from the file until they are needed. Callers add the file's name to
 * errors. */
#ifndef CODEC_PICKLE_H
#define CODEC_PICKLE_H

#include "base/arena.h"
#include "codec/stream.h"
#include "codec/value.h"

/* A pickle's input, and the arena for its tree of values. Both must outlive the tree. */
typedef struct pickle {
    stream *in;
    arena *memory;
} pickle;

/* How a string is encoded in the file. */
typedef enum pickle_coding {
    PICKLE_BYTES,
    PICKLE_TEXT,    /* UTF-8, or a Python 2 string */
    PICKLE_ESCAPED, /* protocol 0: Latin-1 with \u escapes */
    PICKLE_QUOTED,  /* protocol 0: the repr of a Python 2 string */
} pickle_coding;

/* What the `foreign` member of a VALUE_FOREIGN points to: a bytes object or long string, the name
 * of a class or function, or a recorded call. */
typedef struct pickle_node {
    enum { PICKLE_STRING, PICKLE_GLOBAL, PICKLE_CALL } kind;
    union {
        struct {
            pickle_coding coding;
            uint64_t offset;
            uint64_t size;
            const char *bytes; /* NULL if they have not been read from the file */
        } string;
        struct {
            const char *module;
            const char *name;
        } global;
        struct {
            const value *callable; /* any of these three may be NULL */
            const value *arguments;
            const value *state;
        } call;
    };
} pickle_node;

/* Parses the whole pickle. Tuples and sets become lists. A value may appear several times in the
 * tree, and the tree may contain cycles. */
MUST_USE navpack_status pickle_load(const pickle *file, const value **out, navpack_error *error);

/* Returns the node of a VALUE_FOREIGN, or NULL for any other value. */
static inline const pickle_node *pickle_node_of(const value *item)
{
    return value_is(item, VALUE_FOREIGN) ? item->foreign : NULL;
}

/* Returns the contents of a PICKLE_STRING node, reading them from the file if necessary and
 * decoding any escapes. The result is followed by a NUL. */
MUST_USE navpack_status pickle_string(const pickle *file, const pickle_node *node, span *out,
                                      navpack_error *error);

/* Returns the contents of a bytes object, in whichever form the pickle's protocol stores it. */
MUST_USE navpack_status pickle_bytes(const pickle *file, const value *item, span *out,
                                     navpack_error *error);

/* If `item` records a call of `name`, from a module whose name starts with `package`, returns the
 * list of arguments. Otherwise returns NULL. */
const value *pickle_call_of(const value *item, const char *package, const char *name);

#endif
