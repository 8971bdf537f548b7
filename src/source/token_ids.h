/* Reads the token ids that an entry may have beside its text, or in place of it. They are one list
 * of ids, or a list with one such list for each instruction. */
#ifndef SOURCE_TOKEN_IDS_H
#define SOURCE_TOKEN_IDS_H

#include "codec/value.h"
#include "source/source.h"

/* The keys that they may be under, ending in NULL. */
extern const char *const token_id_keys[];

/* Returns the number of instructions that `object` has ids for. It may be any value, or NULL. */
size_t token_ids_count(const value *object);

/* With --tokenizer given, sets the sample's ids to those of instruction `index` of the `count` that
 * `object` has. Otherwise it only notes in the sample that there are ids. */
MUST_USE navpack_status token_ids_read(const source *corpus, const value *object, size_t index,
                                       size_t count, arena *memory, sample *item,
                                       navpack_error *error);

/* Finds an entry's text. With --tokenizer given, `*out` is NULL if there is none. Otherwise that is
 * an error. */
MUST_USE navpack_status token_ids_find_text(const source *corpus, const value *object,
                                            const char *key, const value **out,
                                            navpack_error *error);

#endif
