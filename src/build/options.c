#include "build/options.h"

#include <inttypes.h>
#include <strings.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/suggest.h"
#include "build/config.h"
#include "build/trainer_options.h"
#include "codec/json_write.h"
#include "os/resources.h"
#include "text/words.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name
#define FOR_EACH_OPTION(entry)                                                                     \
    for (const option *entry = build_option_table; (entry)->name; (entry)++)
// NOLINTEND(bugprone-macro-parentheses)

static const option *find_in(const option *entries, suggestion *best)
{
    for (; entries->name; entries++) {
        if (suggestion_same_name(best->typed, entries->name))
            return entries;
        suggestion_offer(best, entries->name);
    }
    return NULL;
}

static navpack_status find(const char *name, const option **out, bool *ours, navpack_error *error)
{
    suggestion best = {.typed = name};
    *out = find_in(build_option_table, &best);
    *ours = *out != NULL;
    if (!*ours)
        *out = find_in(trainer_option_table, &best);
    return *out ? NAVPACK_OK
                : FAIL_USAGE(error, "unknown option --%.80s; the nearest is --%s", name,
                             best.nearest);
}

navpack_status options_takes_value(const char *name, bool *takes_value, navpack_error *error)
{
    const option *entry;
    bool ours;
    TRY(find(name, &entry, &ours, error));
    *takes_value = entry->kind != OPTION_FLAG;
    return NAVPACK_OK;
}

static uint64_t bit_of(const option *entry)
{
    return (uint64_t)1 << (entry - build_option_table);
}

static navpack_status parse_flag(const char *text, bool *out, navpack_error *error)
{
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strcasecmp_l(text, spellings[i], number_locale()) == 0) {
            *out = i % 2;
            return NAVPACK_OK;
        }
    }
    return FAIL_USAGE(error, "expected true or false, found \"%.80s\"", text);
}

static navpack_status parse_integer(const option *entry, const char *text, int64_t *out,
                                    navpack_error *error)
{
    int64_t number;
    if (!number_parse_integer(text, &number))
        return FAIL_USAGE(error, "expected a whole number, found \"%.80s\"", text);
    if (entry->offset == offsetof(build_options, channels) && number != 1 && number != 3 &&
        number != 4)
        return FAIL_USAGE(error, "expected 1, 3 or 4, found %" PRId64, number);
    if (number < entry->least || number > entry->most)
        return FAIL_USAGE(error,
                          "expected a number from %" PRId64 " to %" PRId64 ", found %" PRId64,
                          entry->least, entry->most, number);
    *out = number;
    return NAVPACK_OK;
}

static navpack_status parse_real(const char *text, double *out, navpack_error *error)
{
    double number;
    if (!number_parse_real(text, &number) || !(number >= 1e-30 && number <= 1e30))
        return FAIL_USAGE(error, "expected a number above 0, such as 108.94, found \"%.80s\"",
                          text);
    *out = number;
    return NAVPACK_OK;
}

static navpack_status parse_choice(const option *entry, const char *text, int64_t *out,
                                   navpack_error *error)
{
    for (int64_t i = 0; entry->choices[i]; i++) {
        if (strcmp(text, entry->choices[i]) == 0) {
            *out = i;
            return NAVPACK_OK;
        }
    }
    return FAIL_USAGE(error, "expected %s, found \"%.80s\"", entry->placeholder, text);
}

static navpack_status parse_shard(const char *text, shard_option *out, navpack_error *error)
{
    char index[NUMBER_TEXT_SIZE] = "";
    const size_t length = strcspn(text, "/");
    shard_option shard;
    memcpy(index, text, MIN(length, sizeof index - 1));
    if (!text[length] || !number_parse_integer(index, &shard.index) ||
        !number_parse_integer(text + length + 1, &shard.count) || shard.index < 0 ||
        shard.index >= shard.count || shard.count > LIMIT_SHARDS)
        return FAIL_USAGE(error,
                          "expected I/N, with I from 0 to N-1 and N up to %d; found \"%.80s\"",
                          LIMIT_SHARDS, text);
    *out = shard;
    return NAVPACK_OK;
}

/* Keeps `text` itself. */
static navpack_status assign(build_options *options, const option *entry, const char *text,
                             navpack_error *error)
{
    void *member = (char *)options + entry->offset;
    switch (entry->kind) {
    case OPTION_FLAG: return parse_flag(text, member, error);
    case OPTION_INTEGER: return parse_integer(entry, text, member, error);
    case OPTION_REAL: return parse_real(text, member, error);
    case OPTION_CHOICE: return parse_choice(entry, text, member, error);
    case OPTION_SHARD: return parse_shard(text, member, error);
    case OPTION_TEXT: *(const char **)member = *text ? text : entry->initial; return NAVPACK_OK;
    default: return FAIL_USAGE(error, "one config file cannot name another");
    }
}

void options_init(build_options *options)
{
    *options = (build_options){0};
    FOR_EACH_OPTION (entry) {
        if (entry->initial)
            assign(options, entry, entry->initial, NULL);
    }
}

void options_free(build_options *options)
{
    buffer_free(&options->ignored);
    arena_free(&options->memory);
}

static navpack_status give(build_options *options, const option *entry, const char *text,
                           navpack_error *error)
{
    const char *kept = arena_string(&options->memory, text);
    TRY(kept ? assign(options, entry, kept, error) : FAIL_MEMORY(error));
    /* A config that a trainer saved spells out every default, which asks for nothing. */
    const bool usual = entry->kind == OPTION_FLAG
                           ? !*((bool *)options + entry->offset)
                           : entry->initial && strcmp(text, entry->initial) == 0;
    options->changed = usual ? options->changed & ~bit_of(entry) : options->changed | bit_of(entry);
    return NAVPACK_OK;
}

static navpack_status set_from_file(const char *name, const char *text, void *context,
                                    navpack_error *error)
{
    build_options *options = context;
    const option *entry;
    bool ours;
    TRY(find(name, &entry, &ours, error));
    if (ours && text && *text && !(options->typed & bit_of(entry)))
        TRY_AT(give(options, entry, text, error), error, "%s", name);
    return NAVPACK_OK;
}

navpack_status options_set(build_options *options, const char *name, const char *text,
                           navpack_error *error)
{
    const option *entry;
    bool ours;
    TRY(find(name, &entry, &ours, error));
    if (!ours) {
        words_add(&options->ignored, span_of(entry->name));
        return buffer_status(&options->ignored, error);
    }
    if (entry->kind == OPTION_CONFIG)
        return config_read(text, set_from_file, options, error);
    TRY_AT(give(options, entry, text, error), error, "--%s", entry->name);
    options->typed |= bit_of(entry);
    return NAVPACK_OK;
}

void options_complete(build_options *options)
{
    if (options->threads == 0)
        options->threads = cpu_count();
    if (options->source.scale == 0)
        options->source.scale = 100.0 * (double)options->source.image_size / 512;
    options->source.steps |= options->source.step_frames;
    options->source.read_limit = MAX(options->source.read_limit, -1);
}

static bool applies(const option *entry, const char *kind)
{
    return !(entry->traits & OPTION_DRIF) || strcmp(kind, "drif") == 0;
}

navpack_status options_check_source(const build_options *options, const char *kind,
                                    navpack_error *error)
{
    FOR_EACH_OPTION (entry) {
        if (options->changed & bit_of(entry) && !applies(entry, kind))
            return FAIL_USAGE(error, "--%s is for DRIF workspaces only", entry->name);
    }
    return NAVPACK_OK;
}

bool options_changed(const build_options *options, const void *member)
{
    FOR_EACH_OPTION (entry) {
        if ((const char *)options + entry->offset == member && options->changed & bit_of(entry))
            return true;
    }
    return false;
}

bool options_pad_to_max(const build_options *options)
{
    return strstr(options->embedder, "bert") != NULL;
}

mask_style options_mask_style(const build_options *options)
{
    return (mask_style){.size = (int)options->source.image_size,
                        .width = (int)options->path_width,
                        .compat = options->source.compat,
                        .connect = options->connect};
}

static void record_one(json_writer *json, const option *entry, const void *member)
{
    char key[32] = "";
    for (size_t i = 0; entry->name[i] && i + 1 < sizeof key; i++)
        key[i] = (char)(entry->name[i] == '-' ? '_' : entry->name[i]);
    switch (entry->kind) {
    case OPTION_FLAG: json_bool(json, key, *(const bool *)member); break;
    case OPTION_INTEGER: json_integer(json, key, *(const int64_t *)member); break;
    case OPTION_REAL: json_real(json, key, *(const double *)member); break;
    case OPTION_CHOICE: json_text(json, key, entry->choices[*(const int64_t *)member]); break;
    default: json_text(json, key, *(const char *const *)member); break;
    }
}

void options_record(const build_options *options, const char *kind, buffer *out)
{
    json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    json_text(&json, "source", kind);
    FOR_EACH_OPTION (entry) {
        if (entry->traits & OPTION_RECORDED && applies(entry, kind))
            record_one(&json, entry, (const char *)options + entry->offset);
    }
    json_text(&json, "pad", options_pad_to_max(options) ? "max" : "longest");
    json_close(&json, '}');
}

navpack_status options_restore(build_options *options, const value *recorded, const char **kind,
                               navpack_error *error)
{
    TRY(value_text(value_find(recorded, "source"), kind, error));
    for (size_t i = 0; i < recorded->count; i += 2) {
        const char *name = recorded->items[i]->text,
                   *text = value_scalar_text(recorded->items[i + 1]);
        if (!text)
            return FAIL_DATA(error, "\"%.80s\" has no value", name);
        if (strcmp(name, "pad") == 0)
            options->embedder = strcmp(text, "max") == 0 ? "bert" : options->embedder;
        else if (strcmp(name, "source") != 0)
            TRY(options_set(options, name, text, error));
    }
    options_complete(options);
    return NAVPACK_OK;
}
