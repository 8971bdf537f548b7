/* A reader's options. option_table.c declares each one once. Its default, its checks, its Python
 * keyword and its part in a saved state all come from that table. */
#ifndef READER_OPTIONS_H
#define READER_OPTIONS_H

#include <navpack/reader.h>

#include "pack/settings.h"

/* The kind of value that an option takes. The kinds up to TAKES_BITS are stored as integers. */
typedef enum reader_option_kind {
    TAKES_FLAG,
    TAKES_INTEGER,  /* from `min` to `max` */
    TAKES_UNSIGNED, /* any 64 bits */
    TAKES_CHOICE,   /* one of `choices` */
    TAKES_SWITCH,   /* one of two `choices`, which Python gives as True or False */
    TAKES_BITS,     /* any of `choices` together */
    TAKES_REALS,    /* as many doubles as fit in the member, each from `min` to `max` */
    TAKES_CHANNELS, /* a navpack_per_channel */
    TAKES_NAMES,    /* strings, ending in NULL */
    TAKES_PAIRS,    /* pairs of strings, ending in NULL */
    TAKES_GROUP,    /* a struct of `members`; it is not given if the first of them is 0 */
    TAKES_ALLOCATOR,
    TAKES_INDICES,
} reader_option_kind;

/* Bits of an option's `traits`. */
enum {
    READER_OPTIONAL = 1,  /* its initial value means that it is not given */
    READER_IN_STATE = 2,  /* it decides the order, so a saved state records it */
    READER_BATCHING = 4,  /* it is about batches, so a Dataset of single samples does not take it */
    READER_SHAPING = 8,   /* it shapes each sample, so prepare() takes it too */
    READER_TRAINING = 16, /* it is for training only, so a DataModule leaves it out of evaluation */
};

typedef struct reader_choice {
    const char *name;
    int64_t value;
} reader_choice;

/* Every list of options, choices or members ends with an entry whose name is NULL. */
typedef struct reader_option {
    const char *name;
    /* in navpack_reader_options; NAVPACK_READER_OPTIONS_INIT has its initial value */
    size_t offset;
    size_t size;
    reader_option_kind kind;
    unsigned traits;
    int64_t min, max;
    int64_t (*fallback)(const pack_settings *pack); /* the default, if the option is not given */
    const reader_choice *choices;
    const struct reader_option *members;
} reader_option;

extern const reader_option reader_option_table[];

/* Returns the value of an option that is stored as an integer. */
int64_t reader_option_get(const reader_option *option, const navpack_reader_options *options);

/* Checks and sets such an option, from a decimal number or from the name of a choice. For
 * TAKES_BITS, each call adds one choice. The Python package sets its keywords through this. */
MUST_USE navpack_status reader_option_parse(const reader_option *option,
                                            navpack_reader_options *options, const char *text,
                                            navpack_error *error);

/* Copies the caller's options, fills in the defaults, and checks each option on its own. `given`
 * may be NULL, or a shorter struct from an earlier release. */
MUST_USE navpack_status reader_options_complete(navpack_reader_options *out,
                                                const navpack_reader_options *given,
                                                const pack_settings *pack, navpack_error *error);

/* For limits that depend on the pack or on another option. */
MUST_USE navpack_status reader_option_check_range(const char *name, int64_t number, int64_t min,
                                                  int64_t max, navpack_error *error);

#endif
