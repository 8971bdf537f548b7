/* The first pass over the finished spool. It decides everything that depends on the whole corpus:
 * the fields, the splits, the vocabulary, and which samples to reject because they conflict with
 * others. */
#ifndef BUILD_CORPUS_SCAN_H
#define BUILD_CORPUS_SCAN_H

#include "build/ingest.h"
#include "build/observations.h"
#include "build/schema_check.h"

/* Zero-initialize before use. */
typedef struct corpus_scan {
    schema_check checker;
    buffer skipped;    /* the text of skipped.jsonl */
    hash_map rejected; /* the set of rejected samples, keyed by spool_entry.offset */

    uint64_t base_samples; /* those that come from the pack of --base */

    buffer token_ids; /* scratch space for one sample */
    observations seen;
} corpus_scan;

/* Scans the spool. Also completes the run's vocabulary, and counts the splits' samples and the
 * skipped inputs in the run's summary. */
MUST_USE navpack_status corpus_scan_run(corpus_scan *out, build_run *run,
                                        const ingest_result *ingested, navpack_error *error);
void corpus_scan_free(corpus_scan *scan);

#endif
