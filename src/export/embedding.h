/* An embedding table for a pack's ids, from word vectors in GloVe's or word2vec's text format. */
#ifndef EXPORT_EMBEDDING_H
#define EXPORT_EMBEDDING_H

#include "pack/pack.h"

typedef struct embedding_coverage {
    size_t dimensions;
    uint64_t words, words_found;
    uint64_t uses, uses_found; /* of those words in the train split */
} embedding_coverage;

/* Replaces `npy` with a NumPy file of float32, a row for each id. The padding id's row is zero. A
 * word that the file lacks gets normal noise as large as the found values, decided by `seed`. */
MUST_USE navpack_status embedding_export(const navpack_pack *pack, const char *path, uint64_t seed,
                                         buffer *npy, embedding_coverage *coverage,
                                         navpack_error *error);

#endif
