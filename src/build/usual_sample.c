#include "build/usual_sample.h"

/* With --skip-bad, the samples to skip are those whose fields differ from most others, even if one
 * of them comes first in the corpus. This is the state of the search for the most common fields. */
typedef struct signature_tally {
    schema_check *checker;
    hash_map counts;    /* maps a signature to the number of samples that have it */
    digest first;       /* the first sample's signature */
    digest most_common; /* the most common signature so far */
    uint32_t max_count;
} signature_tally;

typedef navpack_status (*entry_visitor)(signature_tally *tally, const spool_entry *entry,
                                        navpack_error *error);

static navpack_status count_signature(signature_tally *tally, const spool_entry *entry,
                                      navpack_error *error)
{
    const digest signature = schema_check_signature(entry);
    uint32_t *counts = hash_map_put(&tally->counts, &signature, sizeof signature);
    if (!counts)
        return FAIL_MEMORY(error);
    if (tally->max_count == 0)
        tally->first = signature;
    if (++*counts > tally->max_count) {
        tally->most_common = signature;
        tally->max_count = *counts;
    }
    return NAVPACK_OK;
}

static navpack_status adopt_if_most_common(signature_tally *tally, const spool_entry *entry,
                                           navpack_error *error)
{
    const digest signature = schema_check_signature(entry);
    (void)error;
    if (memcmp(&signature, &tally->most_common, sizeof signature) != 0)
        return NAVPACK_OK;
    schema_check_adopt(tally->checker, entry);
    return NAVPACK_END;
}

/* Calls `visit` for each sample in the spool, until it returns NAVPACK_END or an error. */
static navpack_status visit_samples(signature_tally *tally, entry_visitor visit, build_run *run,
                                    const ingest_result *ingested, navpack_error *error)
{
    spool_reader in;
    spool_entry entry;
    navpack_status status = spool_open(&in, ingested->folders, ingested->count, error);
    while (status == NAVPACK_OK && (status = spool_next(&in, NULL, &entry, error)) == NAVPACK_OK) {
        status = run_tick(run, 0, error);
        if (status == NAVPACK_OK && !entry.cells[CELL_REASON].data)
            status = visit(tally, &entry, error);
    }
    spool_close(&in);
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

/* Makes the checker expect the most common fields, unless the first sample has them anyway. */
navpack_status usual_sample_adopt(schema_check *checker, build_run *run,
                                  const ingest_result *ingested, navpack_error *error)
{
    signature_tally tally = {.checker = checker};
    navpack_status status = visit_samples(&tally, count_signature, run, ingested, error);
    if (status == NAVPACK_OK &&
        hash_map_get(&tally.counts, &tally.first, sizeof tally.first) < tally.max_count)
        status = visit_samples(&tally, adopt_if_most_common, run, ingested, error);
    hash_map_free(&tally.counts);
    return status;
}
