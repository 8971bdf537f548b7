/* Sets up the tokenizer, and the vocabulary that a build starts with. */
#ifndef BUILD_SEED_VOCABULARY_H
#define BUILD_SEED_VOCABULARY_H

#include "build/run.h"

/* Checks the tokenizer's options, and sets the run's `rules`, `words` and `words_fixed`. The words
 * come from --vocab, or else from the pack of --like, or else from a train/vocab.json that the
 * reference script left in the output folder. */
MUST_USE navpack_status seed_vocabulary(build_run *run, navpack_error *error);

#endif
