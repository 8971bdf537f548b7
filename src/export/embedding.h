/* Builds an embedding table for a pack's token ids, from word vectors in the text format of GloVe
 * or word2vec. */
#ifndef EXPORT_EMBEDDING_H
#define EXPORT_EMBEDDING_H

#include "pack/pack.h"

/* How much of the pack's vocabulary the file of vectors covers. */
typedef struct embedding_coverage {
    size_t dimensions;
    uint64_t words, words_found;
    uint64_t uses, uses_found; /* occurrences of those words in the train split */
} embedding_coverage;

/* Reads the vectors at `path`, and replaces the contents of `npy` with a float32 .npy file that has
 * one row for each token id. The padding row is zero. Any other token without a vector gets normal
 * noise, determined by `seed`, with the same root mean square as the values that were found. */
MUST_USE navpack_status embedding_export(const navpack_pack *pack, const char *path, uint64_t seed,
                                         buffer *npy, embedding_coverage *coverage,
                                         navpack_error *error);

#endif
