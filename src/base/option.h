/* An option that is given as text, and kept in a member of some struct. */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

#include "base/error.h"

typedef struct shard_option {
    int64_t index;
    int64_t count; /* 0 for a whole build */
} shard_option;

typedef enum option_kind {
    OPTION_FLAG,    /* bool */
    OPTION_INTEGER, /* int64_t */
    OPTION_REAL,    /* double, above 0 */
    OPTION_TEXT,    /* const char * */
    OPTION_CHOICE,  /* int64_t, an index into `choices` */
    OPTION_SHARD,   /* shard_option */
    OPTION_CONFIG,  /* names a file of other options */
} option_kind;

enum {
    OPTION_RECORDED = 1,        /* it changes values, so the manifest keeps it */
    OPTION_RECORDED_IF_SET = 2, /* the same for a choice, but only if it is not the first */
};

/* A list of options ends with one that has no name. */
typedef struct option {
    const char *name;
    option_kind kind;
    unsigned traits;
    size_t offset;
    const char *placeholder;
    const char *initial; /* NULL if there is none, or if it is worked out */
    const char *help;
    int64_t least, most;
    const char *const *choices; /* ending in NULL; for an integer, the only ones allowed */
    const char *only_for;       /* the plural of the one kind of corpus that takes it, or NULL */
} option;

/* Parses `text` into the option's member of `options`. Keeps `text` itself, not a copy. */
MUST_USE navpack_status option_assign(const option *entry, void *options, const char *text,
                                      navpack_error *error);

#endif
