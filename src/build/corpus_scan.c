#include "build/corpus_scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/json_write.h"
#include "pack/split_name.h"
#include "text/string_list.h"

/* Roughly the fraction of the "finish" phase that this pass takes, for progress reports. */
#define SCAN_FRACTION 0.2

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
    uint32_t *count = hash_map_put(&tally->counts, &signature, sizeof signature);
    if (!count)
        return FAIL_MEMORY(error);
    if (tally->max_count == 0)
        tally->first = signature;
    if (++*count > tally->max_count) {
        tally->most_common = signature;
        tally->max_count = *count;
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
static navpack_status adopt_most_common_fields(schema_check *checker, build_run *run,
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

/* Finds the split with this name in the summary, adding it if it is new. */
static navpack_status find_split(summary *result, const char *name, split_summary **out,
                                 navpack_error *error)
{
    for (*out = result->splits; *out < result->splits + result->split_count; ++*out) {
        if (strcmp((*out)->name, name) == 0)
            return NAVPACK_OK;
    }
    if (result->split_count == LIMIT_SPLITS)
        return FAIL_DATA(error, "the split \"%s\" exceeds the limit of %d splits", name,
                         LIMIT_SPLITS);
    snprintf((*out)->name, sizeof(*out)->name, "%s", name);
    result->split_count++;
    return NAVPACK_OK;
}

/* Adds a line to skipped.jsonl, and counts the skip. */
static navpack_status record_skip(corpus_scan *scan, summary *result, const spool_entry *entry,
                                  const char *reason, const char *detail, navpack_error *error)
{
    json_writer json = {.out = &scan->skipped};
    json_open(&json, NULL, '{');
    json_text(&json, "split", entry->split);
    json_text(&json, "input", entry->cells[CELL_LABEL].data);
    json_text(&json, "reason", reason);
    json_text(&json, "detail", detail);
    json_close(&json, '}');
    buffer_put_char(&scan->skipped, '\n');
    summary_count_skips(result, reason, 1);
    return observe_skip(&scan->seen, entry, reason, detail, error);
}

/* Counts one sample's words in the vocabulary. A fixed vocabulary gains no new words. */
static navpack_status count_words(corpus_scan *scan, build_run *run, const span *cells,
                                  navpack_error *error)
{
    if (!run->words_fixed) {
        FOR_EACH_STRING (word, cells[FIELD_COMMAND])
            TRY(vocabulary_add(&run->words, span_of(word), 1, error));
        return NAVPACK_OK;
    }
    spool_token_ids(&run->rules, &run->words, cells, &scan->token_ids);
    /* Leave out [CLS] at the start and [SEP] at the end, if the tokenizer adds them. */
    const size_t added = run->rules.special_tokens;
    for (size_t i = added; i + added < BUFFER_COUNT(&scan->token_ids, int32_t); i++) {
        const int32_t index = BUFFER_ITEMS(&scan->token_ids, int32_t)[i] - run->rules.first_word_id;
        if (index >= 0 && (size_t)index < vocabulary_size(&run->words))
            vocabulary_at(&run->words, (size_t)index)->count++;
    }
    return buffer_status(&scan->token_ids, error);
}

/* Handles a sample that conflicts with the others. With --skip-bad a data error only skips the
 * sample; anything else stops the build. */
static navpack_status reject_sample(corpus_scan *scan, build_run *run, const spool_entry *entry,
                                    const navpack_error *cause, navpack_error *error)
{
    if (entry->origin == ENTRY_OF_BASE)
        return FAIL(error, cause->code, "%s: %s", (const char *)entry->cells[CELL_LOCATION].data,
                    cause->message);
    if (cause->code != NAVPACK_ERROR_DATA || !run->options.source.skip_bad)
        return FAIL(error, cause->code, "%s: %s%s", (const char *)entry->cells[CELL_LOCATION].data,
                    cause->message,
                    cause->code == NAVPACK_ERROR_DATA && run->kind->load ? " (" SKIP_BAD_REMEDY ")"
                                                                         : "");
    uint32_t *mark = hash_map_put(&scan->rejected, &entry->offset, sizeof entry->offset);
    if (!mark)
        return FAIL_MEMORY(error);
    *mark = 1;
    return record_skip(scan, run->result, entry, SKIP_BAD_INPUT, cause->message, error);
}

static navpack_status scan_sample(corpus_scan *scan, build_run *run, const spool_entry *entry,
                                  navpack_error *error)
{
    navpack_error cause;
    split_summary *split;
    if (schema_check_sample(&scan->checker, entry, &cause) != NAVPACK_OK ||
        find_split(run->result, entry->split, &split, &cause) != NAVPACK_OK)
        return reject_sample(scan, run, entry, &cause, error);
    split->samples++;
    run->result->samples++;
    scan->base_samples += entry->origin == ENTRY_OF_BASE;
    TRY(observe_sample(&scan->seen, run, entry, error));
    /* Only the train split, which is always the first, contributes to the vocabulary. */
    const bool adds_words = entry->cells[FIELD_COMMAND].data && split == run->result->splits;
    return adds_words ? count_words(scan, run, entry->cells, error) : NAVPACK_OK;
}

/* Returns NAVPACK_END after the last entry. Sets `*train_seen` if any input belongs to the train
 * split, even one that was skipped. */
static navpack_status read_spool(corpus_scan *scan, build_run *run, spool_reader *in,
                                 bool *train_seen, navpack_error *error)
{
    for (;;) {
        spool_entry entry;
        TRY(spool_next(in, NULL, &entry, error));
        TRY(run_tick(run, SCAN_FRACTION * (double)in->bytes_read / (double)in->bytes_total, error));
        const char *reason = entry.cells[CELL_REASON].data;
        /* A bad input may have failed before its split was read, so its split is only a guess. */
        const bool bad = reason && strcmp(reason, SKIP_BAD_INPUT) == 0;
        *train_seen |= !bad && strcmp(entry.split, standard_splits[0]) == 0;
        if (!reason)
            TRY(scan_sample(scan, run, &entry, error));
        else
            TRY(record_skip(scan, run->result, &entry, reason, entry.cells[CELL_DETAIL].data,
                            error));
    }
}

static navpack_status fail_empty(const summary *result, bool has_others,
                                 const ingest_result *ingested, navpack_error *error)
{
    error_format(error, NAVPACK_ERROR_DATA, "%s: found no samples%s", ingested->corpus,
                 has_others ? " in the train split" : "");
    for (size_t i = 0; i < result->skip_reasons; i++) {
        if (result->skips[i].inputs > 0)
            error_append(error, ", %" PRIu64 " skipped as %s", result->skips[i].inputs,
                         result->skips[i].reason);
    }
    error_append(error, "%s", ingested->search_hint);
    return NAVPACK_ERROR_DATA;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const split_summary *)a)->name, ((const split_summary *)b)->name);
}

navpack_status corpus_scan_run(corpus_scan *out, build_run *run, const ingest_result *ingested,
                               navpack_error *error)
{
    summary *result = run->result;
    const size_t standard_count = STANDARD_SPLITS, seed_word_count = vocabulary_size(&run->words);
    split_summary *split;
    for (size_t i = 0; i < standard_count; i++)
        TRY(find_split(result, standard_splits[i], &split, error));
    observations_init(&out->seen);
    out->checker.widens = true;
    if (run->options.source.skip_bad && !run->options.base)
        TRY(adopt_most_common_fields(&out->checker, run, ingested, error));

    spool_reader in;
    bool train_given = ingested->given_splits & 1;
    navpack_status status = spool_open(&in, ingested->folders, ingested->count, error);
    if (status == NAVPACK_OK)
        status = read_spool(out, run, &in, &train_given, error);
    spool_close(&in);
    hash_map_free(&out->checker.ids);
    if (status != NAVPACK_END)
        return status;

    const bool has_new_samples = result->samples > out->base_samples;
    if (!has_new_samples || (train_given && result->splits[0].samples == 0))
        return fail_empty(result, has_new_samples, ingested, error);
    if (run->options.base && out->skipped.size > 0)
        summary_warn(result,
                     "%s: some inputs were skipped, so those changes were not made; the new pack's "
                     "skipped.jsonl lists them",
                     ingested->corpus);
    TRY_AT(schema_check_finish(&out->checker, error), error, "%s", ingested->corpus);
    qsort(result->splits + standard_count, result->split_count - standard_count,
          sizeof *result->splits, by_name);
    TRY(vocabulary_sort(&run->words, seed_word_count, (uint64_t)run->options.min_count, error));
    result->words = vocabulary_size(&run->words);
    return NAVPACK_OK;
}

void corpus_scan_free(corpus_scan *scan)
{
    observations_free(&scan->seen);
    buffer_free(&scan->skipped);
    buffer_free(&scan->token_ids);
    hash_map_free(&scan->rejected);
    hash_map_free(&scan->checker.ids);
}
