/* Normalizes the names of splits, and recognizes splits in the names of files and folders. */
#ifndef PACK_SPLIT_NAME_H
#define PACK_SPLIT_NAME_H

#include "base/arena.h"
#include "base/error.h"

/* Every pack has train, dev and test, in that order. Other splits follow, sorted by name. */
enum { STANDARD_SPLITS = 3 };
extern const char *const standard_splits[STANDARD_SPLITS];

/* Returns the index of `name` in standard_splits, or STANDARD_SPLITS if it is not there. */
size_t split_standard_index(const char *name);

static inline bool split_is_standard(const char *name)
{
    return split_standard_index(name) < STANDARD_SPLITS;
}

/* Sets `out` to the name that a pack uses for the split `written`: trimmed, in lower case, and with
 * "val", "valid" and "validation" changed to "dev". If the name is not allowed, the error lists the
 * allowed characters. */
MUST_USE navpack_status split_name_normalize(const char *written, arena *memory, const char **out,
                                             navpack_error *error);

/* A source passes a split that has an alias to the spool as "NAME=ALIAS". */
#define SPLIT_ALIAS_MARK "="

/* The size of a buffer for split_name_words. */
enum { NAME_WORDS_SIZE = 1024 };

/* Writes the words of a name in lower case, with an underscore before and after each. Only letters
 * form words, so "R6R-ValSeen.v2" becomes "_r_r_val_seen_v_". */
void split_name_words(span name, char out[NAME_WORDS_SIZE]);

/* Which well-known split, such as "train" or "val_unseen", a file or folder name mentions. */
typedef struct split_mention {
    const char *split; /* NULL unless the name mentions exactly one split */
    bool ambiguous;    /* the name mentions several different splits */
    int other_words;   /* words that name no known split, corpus or format (such as "enc") */
} split_mention;

split_mention split_name_find(span name);

#endif
