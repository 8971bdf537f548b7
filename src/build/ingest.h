/* The first phase of a build, which reads the corpus and writes the spool and the maps. Progress
 * reports call this phase "collect". */
#ifndef BUILD_INGEST_H
#define BUILD_INGEST_H

#include "build/run.h"

/* Creates `folder`, and writes the spool and the maps into it. With --shard, only that shard's
 * inputs are processed. */
MUST_USE navpack_status ingest(build_run *run, source *corpus, const char *folder,
                               navpack_error *error);

/* The output of a build's ingests, and what finalize needs to know about the corpus. */
typedef struct ingest_result {
    const char *const *folders; /* one for each ingest, in shard order */
    size_t count;
    bool keep; /* hard-link the maps instead of moving them, so that the folders stay intact */
    unsigned given_splits;   /* the result of source_given_splits */
    const char *corpus;      /* the corpus's path, for messages */
    const char *search_hint; /* ends the error for a corpus with no samples: what was looked for */
} ingest_result;

#endif
