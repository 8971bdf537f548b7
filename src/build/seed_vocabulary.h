/* The words that a build starts with. */
#ifndef BUILD_SEED_VOCABULARY_H
#define BUILD_SEED_VOCABULARY_H

#include "build/run.h"

/* Settles the tokenizer and its options, and loads the words that --vocab or the reference's old
 * list give. */
MUST_USE navpack_status seed_vocabulary(build_run *run, navpack_error *error);

#endif
