#include "reader/outputs.h"

#include <stdio.h>

#include "codec/utf8.h"
#include "text/string_list.h"

#define GOAL_PREFIX "goal_"
#define FEATURES_PREFIX "features/"

/* A field gives up to three tensors. */
enum { MAX_PER_FIELD = 3, FIELDLESS = OUTPUT_KINDS - OUTPUT_INDEX };

static const char *const fieldless_names[FIELDLESS] = {"index",      "valid",      "rotation",
                                                       "flipped",    "first_step", "pad_mask",
                                                       "path_index", "source",     "map_index"};

/* A program may unpack a batch by position, so the first release's tensors keep this order. Any
 * others follow in the order of their fields. */
static const char *const first_names[] = {
    "input_image",   "path_state",  "path_patches", "start_position", "goal_position",
    "start_heading", "has_path",    "token_ids",    "attention_mask", "length",
    "command",       "id",          "instruction",  "index",          "valid",
    "path",          "path_length", "meta",         "image_name",     "transform",
    "rotation",      "flipped",     "step_length",  "first_step",     "pad_mask"};

static size_t sort_rank(const output *tensor)
{
    size_t rank = 0;
    while (rank < COUNT_OF(first_names) && strcmp(tensor->name, first_names[rank]) != 0)
        rank++;
    return rank;
}

/* Adds an output that a reader could ask for, keeping the list in order. Its name is `stem`
 * followed by `ending`. */
static output *add_output(output_list *list, output_kind kind, size_t id, const char *stem,
                          const char *ending)
{
    output added = {.kind = kind, .field = id};
    snprintf(added.name, sizeof added.name, "%s%s", stem, ending);
    size_t at = list->count++;
    for (; at > 0 && sort_rank(&list->items[at - 1]) > sort_rank(&added); at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = added;
    return &list->items[at];
}

static void add_field_outputs(output_list *list, const field *column, size_t id)
{
    const char *key = column->batch_key ? column->batch_key : column->name;
    if (!(column->traits & (TRAIT_BATCHED | TRAIT_ON_REQUEST)))
        return;
    switch (column->role) {
    case ROLE_MAP: add_output(list, OUTPUT_IMAGE, id, key, ""); break;
    case ROLE_LAYERS: break;
    case ROLE_MASK:
        add_output(list, OUTPUT_MASK, id, key, "");
        add_output(list, OUTPUT_PATCHES, id, "path_patches", "");
        break;
    case ROLE_TOKENS:
        add_output(list, OUTPUT_TOKENS, id, key, "");
        add_output(list, OUTPUT_ATTENTION_MASK, id, "attention_mask", "");
        add_output(list, OUTPUT_ROW_COUNT, id, "length", "");
        break;
    case ROLE_TEXT:
    case ROLE_JSON: add_output(list, OUTPUT_TEXT, id, key, ""); break;
    case ROLE_NAMES:
    case ROLE_WORDS: add_output(list, OUTPUT_WORDS, id, key, ""); break;
    default:
        add_output(list, column->role == ROLE_POINTS ? OUTPUT_POINTS : OUTPUT_NUMBERS, id, key, "");
        if (column->layout != LAYOUT_FIXED && !(column->traits & TRAIT_ALONG_PATH))
            add_output(list, OUTPUT_ROW_COUNT, id, key, "_length");
    }
}

static void add_fieldless_outputs(output_list *list, bool windows)
{
    for (output_kind kind = OUTPUT_INDEX; kind < (windows ? OUTPUT_PATH_INDEX : OUTPUT_FIRST_STEP);
         kind++)
        add_output(list, kind, 0, fieldless_names[kind - OUTPUT_INDEX], "");
}

/* A step field may already have the name of an output that came after the first release. It then
 * keeps that name. */
static bool is_name_taken(const schema *columns, const char *name)
{
    for (size_t id = STANDARD_FIELDS; name && id < columns->count; id++) {
        if (field_in_group(columns->fields[id].name, name))
            return true;
    }
    return false;
}

static void add_unless_name_taken(output_list *list, const schema *columns, output_kind kind)
{
    const char *name = fieldless_names[kind - OUTPUT_INDEX];
    if (!is_name_taken(columns, name))
        add_output(list, kind, 0, name, "");
}

static navpack_status add_step_outputs(output_list *list, const dataset *samples,
                                       const navpack_window *window, navpack_error *error)
{
    const schema *columns = samples->schema;
    const bool windows = window->seq_length > 0;
    bool has_next = false;
    for (size_t id = 0; id < columns->count; id++) {
        const char *name = columns->fields[id].name, *followed = field_followed_name(name);
        if (!columns->fields[id].per_step)
            continue;
        has_next |= followed != NULL;
        if (!followed || !windows || window->next_obs)
            add_output(list, OUTPUT_STEPS, id, name, "");
        if (followed && windows && window->goal)
            add_output(list, OUTPUT_GOAL_STEP, id, GOAL_PREFIX, followed);
    }
    if (windows && (window->next_obs || window->goal) && !has_next)
        return FAIL_USAGE(error, "%s: the pack has no next_obs, which the window asks for",
                          samples->name);
    return NAVPACK_OK;
}

static navpack_status add_feature_outputs(output_list *list, const dataset *samples,
                                          const char *const *pairs, navpack_error *error)
{
    for (size_t table = 0; pairs && pairs[2 * table]; table++) {
        const char *name = pairs[2 * table];
        if (!schema_has(samples->schema, FIELD_NODES))
            return FAIL_USAGE(error,
                              "%s: features are read along a graph's nodes, and its routes have "
                              "none; give each sample's own as \"arrays\"",
                              samples->name);
        if (table == LIMIT_FEATURE_TABLES || !pairs[2 * table + 1])
            return FAIL_USAGE(error, "features must be at most %d pairs of a name and a folder",
                              LIMIT_FEATURE_TABLES);
        bool valid = *name && strlen(name) <= LIMIT_LAYER_NAME && !strchr(name, '/') &&
                     utf8_check(span_of(name), NULL) == NAVPACK_OK;
        for (size_t earlier = 0; earlier < table; earlier++)
            valid &= strcmp(name, pairs[2 * earlier]) != 0;
        if (!valid)
            return FAIL_USAGE(error,
                              "each of the features needs a name of its own, of 1 to %d bytes and "
                              "without a slash; found \"%.80s\"",
                              LIMIT_LAYER_NAME, name);
        add_output(list, OUTPUT_FEATURES, FIELD_NODES, FEATURES_PREFIX, name)->table = table;
    }
    return NAVPACK_OK;
}

/* Chooses the outputs for one entry of `fields`. A step field, an array or a layer matches its own
 * name or its group's. */
static navpack_status choose_named(output_list *list, const dataset *samples, const char *name,
                                   navpack_error *error)
{
    bool found = false;
    FOR_EACH_OUTPUT (tensor, list) {
        if (field_in_group(tensor->name, name))
            found = tensor->chosen = true;
    }
    if (found)
        return NAVPACK_OK;
    error_format(error, NAVPACK_ERROR_USAGE, "%s: no field is named \"%.80s\"; the pack gives",
                 samples->name, name);
    FOR_EACH_OUTPUT (tensor, list)
        error_append(error, "%s %s", tensor == list->items ? "" : ",", tensor->name);
    return NAVPACK_ERROR_USAGE;
}

static bool is_default(const output *tensor, const dataset *samples,
                       const navpack_reader_options *options)
{
    switch (tensor->kind) {
    /* With windows these come only if named, since a megabyte for each window would dwarf its
     * steps. */
    case OUTPUT_IMAGE:
    case OUTPUT_LAYER:
    case OUTPUT_MASK: return options->window.seq_length == 0;
    case OUTPUT_ATTENTION_MASK: return tokenizer_is_foreign(&samples->settings->tokenizer);
    case OUTPUT_PATCHES:
    case OUTPUT_START_VIEW:
    case OUTPUT_PATH_INDEX:
    case OUTPUT_MAP_INDEX:
    case OUTPUT_ROTATION:
    case OUTPUT_FLIPPED: return false;
    default:
        return output_is_steps(tensor) || !output_has_field(tensor) ||
               samples->schema->fields[tensor->field].traits & TRAIT_BATCHED;
    }
}

/* Whether a trainer needs `companion` in order to use `tensor`, for example to tell padding or a
 * missing path from real data. */
static bool explains(const output *companion, const output *tensor, const schema *columns,
                     bool windows)
{
    if (!output_has_field(companion) || !output_has_field(tensor))
        return companion->kind == OUTPUT_SOURCE && tensor->kind == OUTPUT_INDEX;
    if (companion->kind == OUTPUT_ROW_COUNT)
        return (columns->fields[tensor->field].traits & TRAIT_ALONG_PATH
                    ? FIELD_PATH
                    : tensor->field) == companion->field &&
               (tensor->kind == OUTPUT_NUMBERS || tensor->kind == OUTPUT_POINTS ||
                tensor->kind == OUTPUT_FEATURES);
    if (columns->fields[companion->field].role == ROLE_STEP_COUNT)
        return output_is_steps(tensor) && !windows;
    return companion->field == FIELD_HAS_PATH && schema_has(columns, FIELD_HAS_PATH) &&
           columns->fields[tensor->field].traits & (TRAIT_GROUND_TRUTH | TRAIT_ALONG_PATH) &&
           tensor->kind != OUTPUT_ROW_COUNT;
}

/* Chooses the masks and lengths that a batch always has when they are needed, even if `fields`
 * leaves them out. */
static void choose_companions(output_list *list, const schema *columns,
                              const navpack_reader_options *options)
{
    FOR_EACH_OUTPUT (companion, list) {
        if (companion->kind == OUTPUT_VALID)
            companion->chosen |= options->world_size > 1 || options->static_shapes;
        if (companion->kind == OUTPUT_ROTATION || companion->kind == OUTPUT_FLIPPED)
            companion->chosen |= options->augment != 0;
        if (companion->kind == OUTPUT_PATH_INDEX)
            companion->chosen |= options->crop.center == NAVPACK_CENTER_ROUTE;
        FOR_EACH_OUTPUT (tensor, list)
            companion->chosen |= tensor->chosen && explains(companion, tensor, columns,
                                                            options->window.seq_length > 0);
    }
}

navpack_status outputs_choose(output_list *out, const dataset *samples,
                              const navpack_reader_options *options, arena *memory,
                              navpack_error *error)
{
    const schema *columns = samples->schema;
    *out = (output_list){.items = ARENA_NEW(memory, output,
                                            MAX_PER_FIELD * columns->count + columns->layer_count +
                                                LIMIT_FEATURE_TABLES + FIELDLESS)};
    if (!out->items)
        return FAIL_MEMORY(error);
    for (size_t id = 0; id < columns->count; id++) {
        if (schema_can_read(columns, id) && !is_name_taken(columns, columns->fields[id].batch_key))
            add_field_outputs(out, &columns->fields[id], id);
    }
    add_fieldless_outputs(out, options->window.seq_length > 0);
    if (options->crop.extent > 0)
        add_unless_name_taken(out, columns, OUTPUT_PATH_INDEX);
    if (samples->part_count > 0)
        add_unless_name_taken(out, columns, OUTPUT_SOURCE);
    if (schema_has(columns, FIELD_MAP))
        add_unless_name_taken(out, columns, OUTPUT_MAP_INDEX);
    if (samples->settings->has_panoramas)
        add_output(out, OUTPUT_START_VIEW, FIELD_HEADING, "start_view", "");
    for (size_t i = 0; i < columns->layer_count; i++)
        add_output(out, OUTPUT_LAYER, FIELD_LAYERS, LAYERS_KEY "/", columns->layers[i].name)
            ->layer = i;
    TRY(add_step_outputs(out, samples, &options->window, error));
    TRY(add_feature_outputs(out, samples, options->features, error));

    FOR_EACH_OUTPUT (tensor, out)
        tensor->chosen = tensor->kind == OUTPUT_FEATURES ||
                         (!options->fields && is_default(tensor, samples, options));
    for (const char *const *name = options->fields; name && *name; name++)
        TRY(choose_named(out, samples, *name, error));
    if (!options->fields && options->patch_size)
        TRY(choose_named(out, samples, "path_patches", error));
    choose_companions(out, columns, options);
    outputs_keep_chosen(out);
    if (outputs_have(out, OUTPUT_MAP_INDEX) && (options->crop.extent > 0 || options->augment))
        return FAIL_USAGE(error,
                          "the field \"map_index\" numbers whole, unchanged maps, so it cannot go "
                          "with a crop or an augmentation; read \"input_image\" instead");
    if (outputs_have(out, OUTPUT_PATCHES) && !options->patch_size)
        return FAIL_USAGE(error, "the field \"path_patches\" needs a patch_size");
    return NAVPACK_OK;
}

void outputs_keep_chosen(output_list *list)
{
    output_list kept = {.items = list->items};
    FOR_EACH_OUTPUT (tensor, list) {
        if (!tensor->chosen)
            continue;
        kept.has_maps |= tensor->kind == OUTPUT_IMAGE;
        kept.has_layers |= tensor->kind == OUTPUT_LAYER;
        kept.has_masks |= output_is_mask(tensor);
        kept.has_steps |= output_is_steps(tensor);
        kept.has_features |= tensor->kind == OUTPUT_FEATURES;
        kept.items[kept.count++] = *tensor;
    }
    *list = kept;
}

bool outputs_have(const output_list *list, output_kind kind)
{
    FOR_EACH_OUTPUT (tensor, list) {
        if (tensor->kind == kind)
            return true;
    }
    return false;
}

void outputs_reserved_names(string_list *out)
{
    output items[MAX_PER_FIELD * FIRST_RELEASE_FIELDS + FIELDLESS];
    output_list all = {.items = items};
    for (size_t id = 0; id < FIRST_RELEASE_FIELDS; id++) {
        string_list_add(out, span_of(standard_fields[id].name));
        add_field_outputs(&all, &standard_fields[id], id);
    }
    add_fieldless_outputs(&all, true);
    FOR_EACH_OUTPUT (tensor, &all)
        string_list_add(out, span_of(tensor->name));
    string_list_add(out, span_of(GOAL_PREFIX OBSERVATION));
}
