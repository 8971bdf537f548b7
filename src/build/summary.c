#include "build/summary.h"

#include <stdarg.h>
#include <stdio.h>

#include "codec/json_write.h"
#include "text/string_list.h"

const char *const oddity_names[ODDITIES] = {
    [ODD_TRUNCATED] = "truncated",       [ODD_EMPTY_INSTRUCTION] = "empty_instructions",
    [ODD_OFF_CANVAS] = "off_canvas",     [ODD_EMPTY_MASK] = "empty_masks",
    [ODD_IN_PIECES] = "masks_in_pieces",
};

static uint64_t count_in(const value *dict, const char *key)
{
    const value *member = value_find(dict, key);
    return member && member->whole ? (uint64_t)member->integer : 0;
}

void summary_of_pack(summary *result, const manifest *pack)
{
    for (; result->split_count < pack->split_count; result->split_count++) {
        split_summary *split = &result->splits[result->split_count];
        snprintf(split->name, sizeof split->name, "%s", pack->splits[result->split_count].name);
        split->samples = pack->splits[result->split_count].samples;
        result->samples += split->samples;
    }
    const value *skips = value_find(pack->counts, "skipped");
    for (size_t i = 0; value_is(skips, VALUE_DICT) && i < skips->count; i += 2)
        summary_count_skips(result, skips->items[i]->text, count_in(skips, skips->items[i]->text));
    for (size_t i = 0; i < ODDITIES; i++)
        result->odd[i] = count_in(pack->counts, oddity_names[i]);
    result->batches = count_in(pack->counts, "batches");
    result->words = count_in(pack->counts, "words");
    result->id = pack->id;
    result->batch_size = pack->settings.batch_size;
    result->max_len = pack->settings.max_len;
    result->maps = pack->map_count;
    result->bytes = manifest_pack_bytes(pack);
    result->unchanged = true;
}

void summary_count_skips(summary *result, const char *reason, uint64_t inputs)
{
    size_t i = 0;
    while (i < result->skip_reasons && strcmp(result->skips[i].reason, reason) != 0)
        i++;
    if (i == MAX_SKIP_REASONS)
        return;
    snprintf(result->skips[i].reason, sizeof result->skips[i].reason, "%s", reason);
    result->skips[i].inputs += inputs;
    result->skip_reasons = MAX(result->skip_reasons, i + 1);
}

void summary_warn(summary *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    string_list_add_message(&result->warnings, format, arguments);
    va_end(arguments);
}

void summary_free(summary *result)
{
    buffer_free(&result->warnings);
    buffer_free(&result->suggestions);
}

static void write_count_members(json_writer *json, const summary *result)
{
    json_count(json, "samples", result->samples);
    json_count(json, "batches", result->batches);
    json_count(json, "words", result->words);
    for (size_t i = 0; i < ODDITIES; i++)
        json_count(json, oddity_names[i], result->odd[i]);
    json_open(json, "skipped", '{');
    for (size_t i = 0; i < result->skip_reasons; i++) {
        if (result->skips[i].inputs > 0)
            json_count(json, result->skips[i].reason, result->skips[i].inputs);
    }
    json_close(json, '}');
}

void summary_write_counts(const summary *result, buffer *out)
{
    json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    write_count_members(&json, result);
    json_close(&json, '}');
}

static void write_pack_members(json_writer *json, const summary *result)
{
    char digits[DIGEST_TEXT_SIZE];
    json_text(json, "id", digest_format(digits, result->id));
    json_open(json, "splits", '{');
    for (size_t i = 0; i < result->split_count; i++)
        json_count(json, result->splits[i].name, result->splits[i].samples);
    json_close(json, '}');
    write_count_members(json, result);
    json_count(json, "maps", result->maps);
    json_count(json, "bytes", result->bytes);
}

void summary_write(const summary *result, buffer *out)
{
    json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    if (result->is_shard)
        json_count(&json, "samples", result->samples);
    else
        write_pack_members(&json, result);
    json_real(&json, "seconds", result->seconds);
    json_bool(&json, "unchanged", result->unchanged);
    string_list_write_json(&json, "suggestions", buffer_span(&result->suggestions));
    string_list_write_json(&json, "warnings", buffer_span(&result->warnings));
    out->failed |= result->suggestions.failed || result->warnings.failed;
    json_close(&json, '}');
}
