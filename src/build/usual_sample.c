#include "build/usual_sample.h"

typedef struct ballot {
    schema_check *checker;
    hash_map votes; /* for each signature */
    digest first, leader;
    uint32_t lead;
} ballot;

typedef navpack_status (*entry_visitor)(ballot *count, const spool_entry *entry,
                                        navpack_error *error);

static navpack_status vote(ballot *count, const spool_entry *entry, navpack_error *error)
{
    const digest signature = schema_check_signature(entry);
    uint32_t *votes = hash_map_put(&count->votes, &signature, sizeof signature);
    if (!votes)
        return FAIL_MEMORY(error);
    if (count->lead == 0)
        count->first = signature;
    if (++*votes > count->lead) {
        count->leader = signature;
        count->lead = *votes;
    }
    return NAVPACK_OK;
}

static navpack_status adopt_leader(ballot *count, const spool_entry *entry, navpack_error *error)
{
    const digest signature = schema_check_signature(entry);
    (void)error;
    if (memcmp(&signature, &count->leader, sizeof signature) != 0)
        return NAVPACK_OK;
    schema_check_adopt(count->checker, entry);
    return NAVPACK_END;
}

static navpack_status visit_samples(ballot *count, entry_visitor visit, build_run *run,
                                    const ingest_result *ingested, navpack_error *error)
{
    spool_reader in;
    spool_entry entry;
    navpack_status status = spool_open(&in, ingested->folders, ingested->count, error);
    while (status == NAVPACK_OK && (status = spool_next(&in, NULL, &entry, error)) == NAVPACK_OK) {
        status = run_tick(run, 0, error);
        if (status == NAVPACK_OK && !entry.cells[CELL_REASON].data)
            status = visit(count, &entry, error);
    }
    spool_close(&in);
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

navpack_status usual_sample_adopt(schema_check *checker, build_run *run,
                                  const ingest_result *ingested, navpack_error *error)
{
    ballot count = {.checker = checker};
    navpack_status status = visit_samples(&count, vote, run, ingested, error);
    if (status == NAVPACK_OK &&
        hash_map_get(&count.votes, &count.first, sizeof count.first) < count.lead)
        status = visit_samples(&count, adopt_leader, run, ingested, error);
    hash_map_free(&count.votes);
    return status;
}
