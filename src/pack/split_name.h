/* The names of splits, however they were written. */
#ifndef PACK_SPLIT_NAME_H
#define PACK_SPLIT_NAME_H

#include "base/arena.h"
#include "base/error.h"

/* Every pack has these, in this order. Other splits follow by name. */
enum { STANDARD_SPLITS = 3 };
extern const char *const standard_splits[STANDARD_SPLITS];

/* The place of a name among those, or STANDARD_SPLITS. */
size_t split_standard_index(const char *name);

static inline bool split_is_standard(const char *name)
{
    return split_standard_index(name) < STANDARD_SPLITS;
}

/* The name that a pack uses for a split, or an error that says what a name may hold. */
MUST_USE navpack_status split_name_of(const char *written, arena *memory, const char **out,
                                      navpack_error *error);

/* On its way from a source to the spool, a split that has an alias is written "NAME=ALIAS". */
#define SPLIT_ALIAS_MARK "="

/* The size of a buffer for split_name_words. */
enum { NAME_WORDS_SIZE = 1024 };

/* Writes the words of a name in lower case, each between underscores. Only letters make words, so
 * "R6R-ValSeen.v2" gives "_r_r_val_seen_v_". */
void split_name_words(span name, char out[NAME_WORDS_SIZE]);

/* The standard splits that the name of a file or folder mentions. */
typedef struct split_mention {
    const char *split; /* NULL unless it mentions exactly one */
    bool ambiguous;    /* it mentions several */
    int other_words;   /* not counting those that only name a format, such as "enc" */
} split_mention;

split_mention split_name_find(span name);

#endif
