/** @file
 * What a pack holds: its splits, vocabulary and manifest. Part of libnavpack-reader. */
#ifndef NAVPACK_PACK_H
#define NAVPACK_PACK_H

#include <navpack/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A pack does not change once it is open, so threads may share it. It owns the strings that it
 * returns. */
typedef struct navpack_pack navpack_pack;

/** Opens the pack in the folder `path`. On failure `*pack` is NULL. */
NAVPACK_API navpack_status navpack_pack_open(navpack_pack **pack, const char *path,
                                             navpack_error *error);

/** Accepts NULL. */
NAVPACK_API void navpack_pack_close(navpack_pack *pack);

/** The name of split number `index`, or NULL past the last. */
NAVPACK_API const char *navpack_pack_split(const navpack_pack *pack, size_t index);

/** The number of samples in a split, or -1 if the pack has no such split. */
NAVPACK_API int64_t navpack_pack_samples(const navpack_pack *pack, const char *split);

/** The number of token ids, `<UNK>` and `<PAD>` included: the rows of an embedding table. */
NAVPACK_API int64_t navpack_pack_token_count(const navpack_pack *pack);

/** The token that has this id, or NULL if none has. */
NAVPACK_API const char *navpack_pack_token(const navpack_pack *pack, int64_t id);

/** Tokenizes UTF-8 text exactly as the build did, including the truncation. Sets `*count` to the
 * number of ids, and writes the first `capacity` of them. A capacity of the pack's max_len is
 * always enough. */
NAVPACK_API navpack_status navpack_pack_encode(const navpack_pack *pack, const char *text,
                                               int64_t *ids, size_t capacity, size_t *count,
                                               navpack_error *error);

/** Joins the tokens of these ids into text, leaving out padding, [CLS] and [SEP]. As snprintf does,
 * it writes at most `capacity` bytes, including the NUL, and sets `*length` to the length of the
 * whole text. */
NAVPACK_API navpack_status navpack_pack_decode(const navpack_pack *pack, const int64_t *ids,
                                               size_t count, char *text, size_t capacity,
                                               size_t *length, navpack_error *error);

/** The text of manifest.json: options, fields and counts. */
NAVPACK_API const char *navpack_pack_manifest(const navpack_pack *pack);

#ifdef __cplusplus
}
#endif

#endif
