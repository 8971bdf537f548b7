/* The kind of corpus for the user's own data: records of instructions and routes, as JSON Lines or
 * a JSON array. */
#include "source/records/files.h"
#include "source/records/record.h"
#include "source/registry.h"

typedef struct records_state {
    hash_map taken; /* for each split, how many records the filter has accepted */
    key_decisions keys;
} records_state;

/* Accepts the first --read-limit records of each split. A broken record counts toward its file's
 * split. */
static navpack_status filter(source *corpus, const source_input *input, bool *wanted,
                             navpack_error *error)
{
    const value *entry;
    const char *split;
    arena_reset(&corpus->scratch);
    if (source_parse(input, &corpus->scratch, &entry, NULL) != NAVPACK_OK ||
        record_split(input, entry, &corpus->scratch, &split, NULL) != NAVPACK_OK)
        split = source_default_split(input->file);
    uint32_t *taken = hash_map_put(&((records_state *)corpus->state)->taken, split, strlen(split));
    if (!taken)
        return FAIL_MEMORY(error);
    *wanted = *taken < corpus->options.read_limit;
    *taken += *wanted;
    return NAVPACK_OK;
}

static navpack_status load(const source *corpus, const source_input *input, arena *memory, sink *to,
                           navpack_error *error)
{
    const key_decisions *keys = &((const records_state *)corpus->state)->keys;
    const value *entry;
    TRY(source_parse(input, memory, &entry, error));
    return record_load(corpus, input, entry, NULL,
                       to->skips_bad ? &keys->when_skipping : &keys->when_stopping, memory, to,
                       error);
}

static navpack_status open_records(source *corpus, const char *path, navpack_error *error)
{
    corpus->filtered = corpus->options.read_limit >= 0;
    corpus->search_hint = "; looked for records with \"instruction\" and \"path\", and for each "
                          "\"image\" beside their file";
    TRY(records_find_files(corpus, path, error));
    records_state *state = corpus->state;
    for (optional_key key = 0; key < OPTIONAL_KEYS; key++) {
        TRY(optional_keys_decide(&state->keys, key, corpus, error));
        source_rewind(corpus);
        hash_map_free(&state->taken);
    }
    return NAVPACK_OK;
}

static void close_records(source *corpus)
{
    hash_map_free(&((records_state *)corpus->state)->taken);
}

const source_kind records_kind = {
    .name = "records",
    .description =
        "records as JSON Lines or a JSON array, in a file or a folder (train.jsonl, dev.jsonl)",

    .skip_reasons = (const char *const[]){SKIP_MISSING_MAP, SKIP_EMPTY_PATH, NULL},
    .advise_on_units = record_advise_on_units,
    .open = open_records,
    .close = close_records,
    .state_size = sizeof(records_state),
    .filter = filter,
    .load = load,
    .inputs_per_task = 16,
};
