/* The options of a reader, declared once in option_table.c. Their defaults and checks, Python's
 * keywords and their part in a saved state all come from that table. */
#ifndef READER_OPTIONS_H
#define READER_OPTIONS_H

#include <navpack/reader.h>

#include "pack/settings.h"

/* What an option takes. All up to TAKES_BITS are kept as integers of the member's size. */
typedef enum reader_option_kind {
    TAKES_FLAG,
    TAKES_INTEGER,  /* from `least` to `most` */
    TAKES_UNSIGNED, /* any 64 bits */
    TAKES_CHOICE,   /* one of `choices` */
    TAKES_SWITCH,   /* the same, where Python says True or False for the first and the second */
    TAKES_BITS,     /* any of `choices` together */
    TAKES_REALS,    /* as many doubles as the member has, each from `least` to `most` */
    TAKES_CHANNELS, /* a navpack_per_channel */
    TAKES_NAMES,    /* strings, ending in NULL */
    TAKES_PAIRS,    /* the same, two by two */
    TAKES_GROUP,    /* a struct of `members`, which counts only if the first of them is not 0 */
    TAKES_ALLOCATOR,
    TAKES_INDICES,
} reader_option_kind;

/* Bits of an option's `traits`. */
enum {
    READER_OPTIONAL = 1, /* its initial value means that it is not given */
    READER_IN_STATE = 2, /* it decides the order, so a state fits only readers that agree on it */
    READER_BATCHING =
        4, /* it says how samples make up batches, so a lone sample has no use for it */
    READER_SHAPING = 8,   /* it shapes each sample, so inference takes it too */
    READER_TRAINING = 16, /* evaluation should go without it */
};

typedef struct reader_choice {
    const char *name;
    int64_t value;
} reader_choice;

/* Every list of options, choices or members ends with one that has no name. */
typedef struct reader_option {
    const char *name;
    size_t offset; /* in navpack_reader_options, where NAVPACK_READER_OPTIONS_INIT starts it */
    size_t size;
    reader_option_kind kind;
    unsigned traits;
    int64_t least, most;
    int64_t (*fallback)(const pack_settings *pack); /* for an option that is not given */
    const reader_choice *choices;
    const struct reader_option *members;
} reader_option;

extern const reader_option reader_option_table[];

/* These two are for options that are kept as integers. */
int64_t reader_option_get(const reader_option *option, const navpack_reader_options *options);
void reader_option_set(const reader_option *option, navpack_reader_options *options,
                       int64_t number);

/* Copies a caller's options, which may be NULL or from an earlier release, fills in what is not
 * given, and checks each option by itself. */
MUST_USE navpack_status reader_options_complete(navpack_reader_options *out,
                                                const navpack_reader_options *given,
                                                const pack_settings *pack, navpack_error *error);

/* For limits that depend on the pack or on another option. */
MUST_USE navpack_status reader_option_check_range(const char *name, int64_t number, int64_t least,
                                                  int64_t most, navpack_error *error);

#endif
