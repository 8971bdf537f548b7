/* Reads a Python pickle of protocol 0 to 5 as data. Nothing is imported or called: where Python
 * would call something, the tree holds a node that records the call. Long strings, such as camera
 * frames, stay in the file until they are asked for. Callers add the file's name to errors. */
#ifndef CODEC_PICKLE_H
#define CODEC_PICKLE_H

#include "base/arena.h"
#include "codec/stream.h"
#include "codec/value.h"

/* Both must outlive the tree. */
typedef struct pickle {
    stream *in;
    arena *memory;
} pickle;

typedef enum pickle_coding {
    PICKLE_BYTES,
    PICKLE_TEXT,    /* UTF-8, or a Python 2 string */
    PICKLE_ESCAPED, /* protocol 0: Latin-1 with \u escapes */
    PICKLE_QUOTED,  /* protocol 0: the repr of a Python 2 string */
} pickle_coding;

/* What a VALUE_FOREIGN points to. */
typedef struct pickle_node {
    enum { PICKLE_STRING, PICKLE_GLOBAL, PICKLE_CALL } kind;
    union {
        struct {
            pickle_coding coding;
            uint64_t offset;
            uint64_t size;
            const char *bytes; /* NULL while they are only in the file */
        } string;
        struct {
            const char *module;
            const char *name;
        } global;
        struct {
            const value *callable; /* any of the three may be NULL */
            const value *arguments;
            const value *state;
        } call;
    };
} pickle_node;

/* Tuples and sets become lists. The tree may share values, and may hold cycles. */
MUST_USE navpack_status pickle_load(const pickle *file, const value **out, navpack_error *error);

static inline const pickle_node *pickle_node_of(const value *item)
{
    return value_is(item, VALUE_FOREIGN) ? item->foreign : NULL;
}

/* Fetches a string node and undoes its escapes. A NUL follows the result. */
MUST_USE navpack_status pickle_string(const pickle *file, const pickle_node *node, span *out,
                                      navpack_error *error);

/* The contents of a bytes object, however the protocol spelled it. */
MUST_USE navpack_status pickle_bytes(const pickle *file, const value *item, span *out,
                                     navpack_error *error);

/* The arguments of `item` if it records a call of `name` from a module whose own name starts with
 * `package`; else NULL. */
const value *pickle_call_of(const value *item, const char *package, const char *name);

#endif
