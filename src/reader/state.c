/* Saving and restoring a reader's position. */
#include "base/number.h"
#include "codec/json.h"
#include "codec/json_write.h"
#include "reader/options.h"
#include "reader/reader.h"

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
    buffer_clear(&reader->state);
    json_writer json = {.out = &reader->state};
    json_open(&json, NULL, '{');
    json_count(&json, "epoch", at.epoch);
    json_count(&json, "position", at.position);
    json_text(&json, "pack", digest_format(digits, reader->samples->id));
    json_text(&json, "split", reader->samples->split);
    write_options(&json, &reader->config.options);
    json_text(&json, "selection", digest_format(digits, sample_index_digest(&reader->index)));
    json_close(&json, '}');
    return reader->state.failed ? NULL : reader->state.data;
}

static bool read_count(const value *state, const char *key, uint64_t *out)
{
    const char *text = value_scalar_text(value_find(state, key));
    return text && number_parse_unsigned(text, out);
}

/* All but the position decides the order, so a state must share it with the reader that takes it.
 */
static navpack_status check_identity(const value *saved, const value *own, navpack_error *error)
{
    for (size_t i = 0; i < own->count; i += 2) {
        const char *key = own->items[i]->text;
        if (strcmp(key, "epoch") == 0 || strcmp(key, "position") == 0)
            continue;
        const char *found = value_scalar_text(value_find(saved, key));
        const char *expected = value_scalar_text(value_find(own, key));
        if (!found || !expected)
            return FAIL_USAGE(error, "this is not a reader's state: it has no \"%s\"", key);
        if (strcmp(found, expected) != 0)
            return FAIL_USAGE(
                error, "the state was saved with another %s: %.80s, where this reader has %s%s",
                key, found, expected,
                strcmp(key, "selection") == 0
                    ? "; give it the same indices, tags, window and weights"
                    : "");
    }
    return NAVPACK_OK;
}

static navpack_status restore(navpack_reader *reader, const char *state, arena *memory,
                              navpack_error *error)
{
    const value *saved, *own;
    sampler_position at;
    if (!state || json_parse(span_of(state), JSON_START, memory, &saved, NULL) != NAVPACK_OK)
        return FAIL_USAGE(error, "this is not a reader's state: it is not JSON");
    const char *own_state = navpack_reader_state(reader);
    if (!own_state)
        return FAIL_MEMORY(error);
    TRY(json_parse(span_of(own_state), JSON_START, memory, &own, error));
    TRY(check_identity(saved, own, error));
    if (!read_count(saved, "epoch", &at.epoch) || !read_count(saved, "position", &at.position) ||
        at.position > reader->index.items)
        return FAIL_USAGE(error, "the state's epoch or position is missing or out of range");

    reader->at = sampler_normalize(&reader->order, at);
    reader->begun = reader->ended = false;
    reader->restored = true;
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
