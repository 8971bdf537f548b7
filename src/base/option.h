/* Describes an option, and parses its value from text into a member of an options struct. */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

#include "base/error.h"

typedef struct shard_option {
    int64_t index;
    int64_t count; /* 0 if the build is not sharded */
} shard_option;

typedef enum option_kind {
    OPTION_FLAG,    /* bool */
    OPTION_INTEGER, /* int64_t */
    OPTION_REAL,    /* double, above 0 */
    OPTION_TEXT,    /* const char * */
    OPTION_CHOICE,  /* int64_t, an index into `choices` */
    OPTION_SHARD,   /* shard_option */
    OPTION_CONFIG,  /* the path of a config file with more options */
} option_kind;

enum {
    /* The option affects the pack's contents, so the manifest records it. */
    OPTION_RECORDED = 1,
    /* The manifest records it only if it is not false, 0 or the first choice. */
    OPTION_RECORDED_IF_SET = 2,
};

/* One row of an option table. A table ends with a row whose name is NULL. */
typedef struct option {
    const char *name;
    option_kind kind;
    unsigned traits;         /* OPTION_RECORDED, OPTION_RECORDED_IF_SET or 0 */
    size_t offset;           /* of the member in the options struct */
    const char *placeholder; /* stands for the value in --help */
    const char *initial;     /* the default; NULL if there is none or it is computed */
    const char *help;
    int64_t min, max; /* the range of an OPTION_INTEGER, inclusive */
    /* The allowed values, ending in NULL. An OPTION_INTEGER may have them too. */
    const char *const *choices;
    /* If only one kind of corpus takes this option, that kind's plural name. Otherwise NULL. */
    const char *only_for;
} option;

/* Parses `text` into the option's member of `options`. An OPTION_TEXT stores the pointer `text`
 * without copying it, or the default if `text` is empty. */
MUST_USE navpack_status option_assign(const option *entry, void *options, const char *text,
                                      navpack_error *error);

#endif
