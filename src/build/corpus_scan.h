/* The first pass over the spool once it is whole. It settles all that depends on the whole corpus:
 * the fields, the splits, the vocabulary, and which samples must go because they clash with others.
 */
#ifndef BUILD_CORPUS_SCAN_H
#define BUILD_CORPUS_SCAN_H

#include "build/ingest.h"
#include "build/observations.h"
#include "build/schema_check.h"

/* Zero it to start. */
typedef struct corpus_scan {
    schema_check checker;
    buffer skipped;   /* the text of skipped.jsonl */
    hash_map refused; /* the samples that are left out, by their `offset` */

    buffer token_ids;
    observations seen;
} corpus_scan;

/* Also completes the run's vocabulary, and its summary's splits and skips. */
MUST_USE navpack_status corpus_scan_run(corpus_scan *out, build_run *run,
                                        const ingest_result *ingested, navpack_error *error);
void corpus_scan_free(corpus_scan *found);

#endif
