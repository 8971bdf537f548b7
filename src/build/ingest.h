/* A build's first phase, which progress reports call "collect". */
#ifndef BUILD_INGEST_H
#define BUILD_INGEST_H

#include "build/run.h"

/* Turns the inputs, or those of the run's shard, into entries and maps in `folder`. */
MUST_USE navpack_status ingest(build_run *run, source *corpus, const char *folder,
                               navpack_error *error);

/* What the ingests of one build left, and what is known of their corpus. */
typedef struct ingest_result {
    const char *const *folders;
    size_t count;
    bool keep;               /* their maps must stay where they are too */
    unsigned given_splits;   /* as source_given_splits has them */
    const char *corpus;      /* its path, for messages */
    const char *search_hint; /* what a corpus with no samples was searched for */
} ingest_result;

#endif
