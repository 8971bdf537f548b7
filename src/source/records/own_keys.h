/* Decides whether a corpus's "layers" and "arrays" can be read.
 *
 * The first release ignored both keys, so a file of records may use them for something of its own,
 * and must still build. Such a key is ignored in every record, with a warning. */
#ifndef SOURCE_RECORDS_OWN_KEYS_H
#define SOURCE_RECORDS_OWN_KEYS_H

#include "source/source.h"

typedef enum optional_key { KEY_LAYERS, KEY_ARRAYS, OPTIONAL_KEYS } optional_key;

/* For each key, why it is ignored; or NULL if it is read. */
typedef struct ignored_keys {
    const char *cause[OPTIONAL_KEYS];
} ignored_keys;

typedef struct own_keys {
    ignored_keys when_stopping; /* reading these would fail on some record */
    ignored_keys when_skipping; /* for --skip-bad: reading these would leave no record */
} own_keys;

/* Tries the records with one key, without storing anything. Keys are tried in order, each from the
 * corpus's start. A corpus whose first sample lacks the key is read no further. */
MUST_USE navpack_status own_keys_try(own_keys *keys, optional_key key, source *corpus,
                                     navpack_error *error);

#endif
