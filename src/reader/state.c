/* Saves and restores a reader's position. The state also records everything that decides the order,
 * so that restoring it into a different order is refused. */
#include "base/number.h"
#include "codec/json.h"
#include "codec/json_write.h"
#include "dataset/selection.h"
#include "reader/options.h"
#include "reader/reader_private.h"

/* The fingerprint covers all ids of a split of up to SPOT_CHECK_RUNS times this many samples. */
enum { FINGERPRINT_RUN_LENGTH = 4096 };

_Static_assert((int)SPOT_CHECK_RUNS == (int)DIGEST_BYTES, "a fingerprint has a byte for each text");

static void add_to_digest(digest *sum, span bytes)
{
    const span both[] = {{sum, sizeof *sum}, bytes};
    *sum = digest_of_parts(both, COUNT_OF(both));
}

static navpack_status add_id(const selected_sample *sample, void *context, navpack_error *error)
{
    (void)error;
    add_to_digest(&((sample_fingerprint *)context)->ids, sample->cells[FIELD_ID]);
    return NAVPACK_OK;
}

static navpack_status add_text(const selected_sample *sample, void *context, navpack_error *error)
{
    const span text = sample->cells[FIELD_INSTRUCTION];
    (void)error;
    /* 0 is kept for the bytes that a split of fewer than SPOT_CHECK_RUNS samples leaves unused. */
    ((sample_fingerprint *)context)->texts.bytes[sample->candidate] =
        (uint8_t)(1 + checksum_block(text.data, text.size) % UINT8_MAX);
    return NAVPACK_OK;
}

/* Ids alone would not do, since records without ids are numbered from 0 in every pack. */
static navpack_status take_fingerprint(dataset *samples, sample_fingerprint *out)
{
    *out = (sample_fingerprint){0};
    for (size_t i = 0; i < samples->part_count; i++)
        add_to_digest(&out->ids, (span){&samples->parts[i]->length, sizeof(uint64_t)});
    const sample_walk ids = {{[FIELD_ID] = true}, add_id, out, NULL};
    const sample_walk texts = {{[FIELD_INSTRUCTION] = true}, add_text, out, NULL};
    TRY(selection_spot_check(samples, FINGERPRINT_RUN_LENGTH, &ids, NULL));
    return selection_spot_check(samples, 1, &texts, NULL);
}

/* A few instructions may have been corrected, but no more than half of those compared. */
static bool fingerprints_match(const sample_fingerprint *a, const sample_fingerprint *b)
{
    size_t compared = 0, changed = 0;
    for (size_t i = 0; i < DIGEST_BYTES; i++) {
        compared += a->texts.bytes[i] != 0;
        changed += a->texts.bytes[i] != b->texts.bytes[i];
    }
    return memcmp(&a->ids, &b->ids, sizeof a->ids) == 0 && changed <= MAX(compared / 2, 1);
}

static void write_options(json_writer *json, const navpack_reader_options *options)
{
    for (const reader_option *option = reader_option_table; option->name; option++) {
        if (!(option->traits & READER_IN_STATE))
            continue;
        if (option->kind == TAKES_FLAG)
            json_bool(json, option->name, reader_option_get(option, options));
        else
            json_count(json, option->name, (uint64_t)reader_option_get(option, options));
    }
}

const char *navpack_reader_state(navpack_reader *reader)
{
    char digits[DIGEST_TEXT_SIZE];
    const sampler_position at = sampler_normalize(&reader->order, reader->at);
    /* A state can be saved even if the pack's files are gone. It then has no fingerprint. */
    if (!reader->has_fingerprint) {
        const navpack_status status = take_fingerprint(reader->samples, &reader->fingerprint);
        if (status == NAVPACK_ERROR_MEMORY)
            return NULL;
        reader->has_fingerprint = status == NAVPACK_OK;
    }
    buffer_clear(&reader->state);
    json_writer json = {.out = &reader->state};
    json_open(&json, NULL, '{');
    json_count(&json, "epoch", at.epoch);
    json_count(&json, "position", at.position);
    json_text(&json, "pack", digest_format(digits, reader->samples->id));
    json_text(&json, "split", reader->samples->split);
    write_options(&json, &reader->config.options);
    json_text(&json, "selection", digest_format(digits, reader->index.identity));
    if (reader->has_fingerprint) {
        json_text(&json, "ids", digest_format(digits, reader->fingerprint.ids));
        json_text(&json, "texts", digest_format(digits, reader->fingerprint.texts));
    }
    json_close(&json, '}');
    return reader->state.failed ? NULL : reader->state.data;
}

static bool read_count(const value *state, const char *key, uint64_t *out)
{
    const char *text = value_scalar_text(value_find(state, key));
    return text && number_parse_unsigned(text, out);
}

static bool read_digest(const value *state, const char *key, digest *out)
{
    const char *text = value_scalar_text(value_find(state, key));
    return text && strlen(text) == DIGEST_TEXT_SIZE - 1 && digest_parse(text, out);
}

static navpack_status check_same(const value *saved, const value *own, const char *key,
                                 navpack_error *error)
{
    const char *found = value_scalar_text(value_find(saved, key));
    const char *expected = value_scalar_text(value_find(own, key));
    if (!found || !expected)
        return FAIL_USAGE(error, "this is not a reader's state: it has no \"%s\"", key);
    if (strcmp(found, expected) != 0)
        return FAIL_USAGE(error,
                          "the state was saved with another %s: %.80s, where this reader has %s",
                          key, found, expected);
    return NAVPACK_OK;
}

static bool has_same_selection(const navpack_reader *reader, const value *saved)
{
    digest found;
    return read_digest(saved, "selection", &found) &&
           (memcmp(&found, &reader->index.identity, sizeof found) == 0 ||
            memcmp(&found, &reader->index.unrounded_identity, sizeof found) == 0);
}

/* A pack with another ID will do, with a warning, if it has the same samples in the same order. */
static navpack_status check_pack(const navpack_reader *reader, const value *saved, const value *own,
                                 navpack_error *warning, navpack_error *error)
{
    digest id;
    sample_fingerprint fingerprint;
    const navpack_status status = check_same(saved, own, "pack", error);
    if (status == NAVPACK_OK || !read_digest(saved, "pack", &id))
        return status;

    const bool comparable = reader->has_fingerprint &&
                            read_digest(saved, "ids", &fingerprint.ids) &&
                            read_digest(saved, "texts", &fingerprint.texts);
    if (comparable ? !fingerprints_match(&fingerprint, &reader->fingerprint)
                   : !has_same_selection(reader, saved)) {
        error_append(error, ", whose samples are not the same, or not in the same order");
        return status;
    }
    char digits[DIGEST_TEXT_SIZE];
    error_format(warning, NAVPACK_OK, "%s: the state was saved with another pack, %s; resuming, %s",
                 reader->samples->name, digest_format(digits, id),
                 comparable ? "since this one has the same sample ids in the same order"
                            : "since this one has as many samples, though the state does not "
                              "record whether they are the same ones");
    return NAVPACK_OK;
}

/* The reader must agree with the state in everything that decides the order. */
static navpack_status check_order(const navpack_reader *reader, const value *saved,
                                  const value *own, navpack_error *warning, navpack_error *error)
{
    TRY(check_pack(reader, saved, own, warning, error));
    TRY(check_same(saved, own, "split", error));
    for (const reader_option *option = reader_option_table; option->name; option++) {
        if (option->traits & READER_IN_STATE)
            TRY(check_same(saved, own, option->name, error));
    }
    if (has_same_selection(reader, saved))
        return NAVPACK_OK;
    const navpack_status status = check_same(saved, own, "selection", error);
    error_append(error, "; give it the same indices, tags, window and weights");
    return status;
}

static navpack_status restore(navpack_reader *reader, const char *state, arena *memory,
                              navpack_error *error)
{
    const value *saved, *own;
    sampler_position at;
    navpack_error warning = {0};
    const navpack_status parsed =
        state ? json_parse(span_of(state), JSON_START, memory, &saved, error) : NAVPACK_ERROR_USAGE;
    if (parsed == NAVPACK_ERROR_MEMORY)
        return parsed;
    if (parsed != NAVPACK_OK)
        return FAIL_USAGE(error, "this is not a reader's state: it is not JSON");
    const char *own_state = navpack_reader_state(reader);
    if (!own_state)
        return FAIL_MEMORY(error);
    TRY(json_parse(span_of(own_state), JSON_START, memory, &own, error));
    TRY(check_order(reader, saved, own, &warning, error));
    if (!read_count(saved, "epoch", &at.epoch) || !read_count(saved, "position", &at.position) ||
        at.position > reader->index.items)
        return FAIL_USAGE(error, "the state's epoch or position is missing or out of range");

    reader->at = sampler_normalize(&reader->order, at);
    reader->begun = reader->ended = false;
    reader->restored = true;
    reader->restore_warning = warning;
    return NAVPACK_OK;
}

navpack_status navpack_reader_restore(navpack_reader *reader, const char *state,
                                      navpack_error *error)
{
    arena memory = {0};
    const navpack_status status = restore(reader, state, &memory, error);
    arena_free(&memory);
    return status;
}
