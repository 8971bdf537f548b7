#include "build/options.h"

#include <assert.h>

#include "base/suggest.h"
#include "build/config.h"
#include "build/trainer_options.h"
#include "codec/json_write.h"
#include "os/resources.h"
#include "source/registry.h"
#include "text/string_list.h"
#include "text/tokenizer.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a variable that the loop declares
#define FOR_EACH_OPTION(entry)                                                                     \
    for (const option *entry = build_option_table(); (entry)->name; (entry)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Looks up the name `best->typed` in a table. If it is absent, returns NULL and leaves the closest
 * name in `best`. */
static const option *find_in(const option *entries, suggestion *best)
{
    for (; entries->name; entries++) {
        if (suggestion_same_name(best->typed, entries->name))
            return entries;
        suggestion_consider(best, entries->name);
    }
    return NULL;
}

/* Looks up an option. `*ours` is false if it belongs to the reference trainer. */
static navpack_status find(const char *name, const option **out, bool *ours, navpack_error *error)
{
    suggestion best = {.typed = name};
    *out = find_in(build_option_table(), &best);
    *ours = *out != NULL;
    if (!*ours)
        *out = find_in(trainer_option_table, &best);
    if (*out)
        return NAVPACK_OK;
    error_format(error, NAVPACK_ERROR_USAGE, "unknown option %s%.80s",
                 strlen(name) > 1 ? "--" : "-", name);
    suggestion_advise(&best, error);
    return NAVPACK_ERROR_USAGE;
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
    return (uint64_t)1 << (entry - build_option_table());
}

void options_init(build_options *options)
{
    *options = (build_options){0};
    FOR_EACH_OPTION (entry) {
        if (entry->initial) {
            const navpack_status status = option_assign(entry, options, entry->initial, NULL);
            assert(status == NAVPACK_OK);
            (void)status;
        }
    }
}

void options_free(build_options *options)
{
    buffer_free(&options->ignored);
    arena_free(&options->memory);
}

/* Sets an option from text, and updates the `given` and `changed` masks. */
static navpack_status assign(build_options *options, const option *entry, const char *text,
                             navpack_error *error)
{
    const char *copy = arena_string(&options->memory, text);
    TRY(copy ? option_assign(entry, options, copy, error) : FAIL_MEMORY(error));
    /* A config file saved by the trainer lists every option, so an option that is set to its
     * default must count as unchanged. */
    const bool is_default = entry->kind == OPTION_FLAG
                                ? !*((bool *)options + entry->offset)
                                : entry->initial && strcmp(text, entry->initial) == 0;
    options->given |= bit_of(entry);
    options->changed =
        is_default ? options->changed & ~bit_of(entry) : options->changed | bit_of(entry);
    return NAVPACK_OK;
}

static navpack_status set_from_file(const char *name, const char *text, void *context,
                                    navpack_error *error)
{
    build_options *options = context;
    const option *entry;
    bool ours;
    TRY(find(name, &entry, &ours, error));
    if (ours && text && *text && !(options->direct & bit_of(entry)))
        TRY_AT(assign(options, entry, text, error), error, "%s", name);
    return NAVPACK_OK;
}

navpack_status options_set(build_options *options, const char *name, const char *text,
                           navpack_error *error)
{
    const option *entry;
    bool ours;
    TRY(find(name, &entry, &ours, error));
    if (!ours) {
        string_list_add(&options->ignored, span_of(entry->name));
        return buffer_status(&options->ignored, error);
    }
    if (entry->kind == OPTION_CONFIG)
        return config_read(text, set_from_file, options, error);
    TRY_AT(assign(options, entry, text, error), error, "--%s", entry->name);
    options->direct |= bit_of(entry);
    return NAVPACK_OK;
}

void options_complete(build_options *options)
{
    if (options->threads == 0)
        options->threads = cpu_count();
    options->source.threads = options->threads;
    options->source.given_tokens = options->tokenizer == TOKENIZER_GIVEN;

    options->source.read_limit = MAX(options->source.read_limit, -1);
    for (size_t i = 0; source_kinds[i]; i++) {
        if (source_kinds[i]->complete_options)
            source_kinds[i]->complete_options(&options->source.of_kind[i], &options->source);
    }
}

void options_take_defaults(build_options *options, const source_kind *kind)
{
    /* `defaults` alternates names and values. */
    for (const char *const *pair = kind->defaults; pair && *pair; pair += 2) {
        const option *entry = find_in(build_option_table(), &(suggestion){.typed = pair[0]});
        if (options->given & bit_of(entry))
            continue;
        const navpack_status status = option_assign(entry, options, pair[1], NULL);
        assert(status == NAVPACK_OK);
        (void)status;
    }
}

static bool applies(const option *entry, const source_kind *kind)
{
    return !entry->only_for || entry->only_for == kind->plural;
}

navpack_status options_check_source(const build_options *options, const source_kind *kind,
                                    navpack_error *error)
{
    FOR_EACH_OPTION (entry) {
        if (options->changed & bit_of(entry) && !applies(entry, kind))
            return FAIL_USAGE(error, "--%s is for %s only", entry->name, entry->only_for);
    }
    return NAVPACK_OK;
}

/* Returns the mask bit of the option that is stored in `member`. */
static uint64_t bit_of_member(const build_options *options, const void *member)
{
    FOR_EACH_OPTION (entry) {
        if (entry->kind != OPTION_CONFIG && (const char *)options + entry->offset == member)
            return bit_of(entry);
    }
    return 0;
}

bool options_changed(const build_options *options, const void *member)
{
    return options->changed & bit_of_member(options, member);
}

bool options_set_directly(const build_options *options, const void *member)
{
    return options->direct & bit_of_member(options, member);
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

enum { KEY_SIZE = 32 };

/* Returns the key under which a manifest records an option. */
static const char *key_of(const option *entry, char key[KEY_SIZE])
{
    memset(key, 0, KEY_SIZE);
    for (size_t i = 0; entry->name[i] && i + 1 < KEY_SIZE; i++)
        key[i] = (char)(entry->name[i] == '-' ? '_' : entry->name[i]);
    return key;
}

static void record_option(json_writer *json, const option *entry, const void *member)
{
    char key[KEY_SIZE];
    key_of(entry, key);
    switch (entry->kind) {
    case OPTION_FLAG: json_bool(json, key, *(const bool *)member); break;
    case OPTION_INTEGER: json_integer(json, key, *(const int64_t *)member); break;
    case OPTION_REAL: json_real(json, key, *(const double *)member); break;
    case OPTION_CHOICE: json_text(json, key, entry->choices[*(const int64_t *)member]); break;
    default: json_text(json, key, *(const char *const *)member); break;
    }
}

static bool is_set(const option *entry, const void *member)
{
    return entry->kind == OPTION_FLAG ? *(const bool *)member : *(const int64_t *)member != 0;
}

void options_record(const build_options *options, const source_kind *kind, buffer *out)
{
    json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    json_text(&json, "source", kind->name);
    FOR_EACH_OPTION (entry) {
        const void *member = (const char *)options + entry->offset;
        const bool recorded = entry->traits & OPTION_RECORDED ||
                              (entry->traits & OPTION_RECORDED_IF_SET && is_set(entry, member));
        if (recorded && applies(entry, kind))
            record_option(&json, entry, member);
    }
    json_text(&json, "pad", options_pad_to_max(options) ? "max" : "longest");
    json_close(&json, '}');
}

navpack_status options_restore(build_options *options, const value *recorded,
                               const source_kind **kind, navpack_error *error)
{
    const char *kind_name;
    TRY(value_text(value_find(recorded, "source"), &kind_name, error));
    *kind = registry_find(kind_name);
    if (!*kind)
        return FAIL_DATA(error, "no kind of corpus is named \"%.80s\"", kind_name);
    for (size_t i = 0; i < recorded->count; i += 2) {
        const char *name = recorded->items[i]->text,
                   *text = value_scalar_text(recorded->items[i + 1]);
        if (!text)
            return FAIL_DATA(error, "\"%.80s\" has no value", name);
        /* The manifest records the padding, and not the --embedder that it follows from. */
        if (strcmp(name, "pad") == 0)
            options->embedder = strcmp(text, "max") == 0 ? "bert" : options->embedder;
        else if (strcmp(name, "source") != 0)
            TRY(options_set(options, name, text, error));
    }
    options_complete(options);
    return NAVPACK_OK;
}

/* A limit on reading is about one run's input. The others would contradict an option that was set.
 */
static bool is_inherited(const build_options *options, const char *name)
{
    const bool has_own_words = options->vocab != NULL;
    if (strcmp(name, "no-maps") == 0)
        return !(options->given &
                 bit_of(find_in(build_option_table(), &(suggestion){.typed = "maps"})));
    return strcmp(name, "read-limit") != 0 && !(has_own_words && strcmp(name, "min-count") == 0);
}

navpack_status options_inherit(build_options *options, const value *recorded, navpack_error *error)
{
    const char *pad = value_scalar_text(value_find(recorded, "pad"));
    if (pad && strcmp(pad, "max") == 0 && !options_given(options, &options->embedder))
        options->embedder = "bert";
    FOR_EACH_OPTION (entry) {
        const bool is_recorded = entry->traits & (OPTION_RECORDED | OPTION_RECORDED_IF_SET);
        if (!is_recorded || options->given & bit_of(entry) || !is_inherited(options, entry->name))
            continue;
        char key[KEY_SIZE];
        const char *text = value_scalar_text(value_find(recorded, key_of(entry, key)));
        if (text)
            TRY_AT(option_assign(entry, options, text, error), error, "%s", key);
        /* A scale counts the canvas's pixels, so it follows a new image size. */
        if (text && strcmp(key, "scale") == 0)
            *(double *)((char *)options + entry->offset) *=
                (double)options->source.image_size / value_find(recorded, "image_size")->real;
        options->given |= bit_of(entry);
    }
    return NAVPACK_OK;
}
