/* Decides whether a corpus's "layers" and "arrays" can be read.
 *
 * The first release ignored both keys, so a file of records may use them for another purpose, and
 * must still build. If reading one of the keys would break the build, that key is ignored in every
 * record, with a warning. */
#ifndef SOURCE_RECORDS_OPTIONAL_KEYS_H
#define SOURCE_RECORDS_OPTIONAL_KEYS_H

#include "source/source.h"

typedef enum optional_key { KEY_LAYERS, KEY_ARRAYS, OPTIONAL_KEYS } optional_key;

/* For each key, the reason why it is ignored, or NULL if it is read. */
typedef struct ignored_keys {
    const char *cause[OPTIONAL_KEYS];
} ignored_keys;

typedef struct key_decisions {
    ignored_keys when_stopping; /* without --skip-bad: keys that would fail on some record */
    /* With --skip-bad: keys that would leave no sample, or none in the train split. */
    ignored_keys when_skipping;
} key_decisions;

/* Makes the decision for one key, by loading the records without storing anything. Call this for
 * each key in order, and rewind the corpus after each call. If the first sample lacks the key, the
 * rest of the corpus is not read. */
MUST_USE navpack_status optional_keys_decide(key_decisions *keys, optional_key key, source *corpus,
                                             navpack_error *error);

#endif
