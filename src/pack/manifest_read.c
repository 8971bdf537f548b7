/* Parses manifest.json, and checks every value that the readers rely on. */
#include "pack/manifest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "base/limits.h"
#include "codec/json.h"

#define LARGEST_COUNT ((int64_t)1 << 48)

/* Records the first member that is missing or invalid. After a failure the getters below return a
 * harmless value, so parsing continues and the error is reported once, at the end. */
typedef struct checker {
    const char *first_bad_key;
} checker;

static void require_valid(checker *check, bool condition, const char *key)
{
    if (!condition && !check->first_bad_key)
        check->first_bad_key = key;
}

static const value *get_member(checker *check, const value *dict, const char *key, value_kind kind)
{
    static const value placeholder = {.text = ""};
    const value *member = value_find(dict, key);
    require_valid(check, value_is(member, kind), key);
    return value_is(member, kind) ? member : &placeholder;
}

static int64_t in_range(checker *check, const value *item, const char *key, int64_t low,
                        int64_t high)
{
    const bool valid = value_is(item, VALUE_NUMBER) && item->whole && item->integer >= low &&
                       item->integer <= high;
    require_valid(check, valid, key);
    return valid ? item->integer : low;
}

static int64_t get_integer(checker *check, const value *dict, const char *key, int64_t low,
                           int64_t high)
{
    return in_range(check, value_find(dict, key), key, low, high);
}

static uint64_t get_count(checker *check, const value *dict, const char *key)
{
    return (uint64_t)get_integer(check, dict, key, 0, LARGEST_COUNT);
}

/* Returns the index of the member's text in `names`, which ends with NULL. */
static int get_choice(checker *check, const value *dict, const char *key, const char *const *names)
{
    const char *text = get_member(check, dict, key, VALUE_TEXT)->text;
    for (int i = 0; names[i]; i++) {
        if (strcmp(text, names[i]) == 0)
            return i;
    }
    require_valid(check, false, key);
    return 0;
}

/* An absent flag is false, so that a later release can add one. */
static bool get_flag(const value *dict, const char *key)
{
    const value *member = value_find(dict, key);
    return value_is(member, VALUE_BOOL) && member->integer;
}

static void read_options(checker *check, manifest *pack)
{
    const value *options = pack->options;
    pack->settings.batch_size = get_integer(check, options, "batch_size", 1, LIMIT_BATCH_SIZE);
    pack->settings.max_len = get_integer(check, options, "max_len", 1, LIMIT_MAX_LEN);
    pack->settings.pad_to_max =
        get_choice(check, options, "pad", (const char *[]){"longest", "max", NULL});
    pack->settings.channels = (int)get_integer(check, options, "channels", 1, 4);
    require_valid(check, pack->settings.channels != 2, "channels");
    pack->settings.mask = (mask_style){
        .size = (int)get_integer(check, options, "image_size", 1, LIMIT_CANVAS_SIDE),
        .width = (int)get_integer(check, options, "path_width", 1, LIMIT_CANVAS_SIDE),
        .compat = get_flag(options, "compat"),
        .connect = get_flag(options, "connect"),
    };
    if (value_find(options, "fit"))
        pack->settings.fit = (map_fit)get_choice(check, options, "fit", MAP_FIT_NAMES);
    const value *source = value_find(options, "source");
    pack->settings.has_panoramas = value_is(source, VALUE_TEXT) && strcmp(source->text, "r2r") == 0;
    const value *scale = value_find(options, "scale");
    pack->settings.scale = value_is(scale, VALUE_NUMBER) ? scale->real : 0;
}

static void read_tokenizer(checker *check, const value *entry, tokenizer *out)
{
    *out = (tokenizer){
        .kind = (tokenizer_kind)get_choice(check, entry, "kind", tokenizer_names),
        .unknown_id = (int32_t)get_integer(check, entry, "unknown_id", -1, INT32_MAX),
        .padding_id = (int32_t)get_integer(check, entry, "padding_id", 0, INT32_MAX),
        .first_word_id = (int32_t)get_integer(check, entry, "first_word_id", 0, 2),
        .cased = get_flag(entry, "cased"),
        .special_tokens = value_find(entry, "start_id") != NULL,
    };
    if (out->kind == TOKENIZER_GIVEN)
        out->given_count = (int32_t)get_integer(check, entry, "token_count", 1, INT32_MAX);
    require_valid(check, out->unknown_id >= 0 || out->kind == TOKENIZER_GIVEN, "unknown_id");
    if (out->special_tokens) {
        out->start_id = (int32_t)get_integer(check, entry, "start_id", 0, INT32_MAX);
        out->end_id = (int32_t)get_integer(check, entry, "end_id", 0, INT32_MAX);
    }
    require_valid(check,
                  out->first_word_id == 0 ||
                      (out->first_word_id == 2 && out->unknown_id == 0 && out->padding_id == 1),
                  "first_word_id");
}

static void read_field(checker *check, const char *name, const value *entry, field *out)
{
    const value *shape = get_member(check, entry, "shape", VALUE_LIST);
    *out = (field){
        .layout = (field_layout)get_choice(check, entry, "layout", manifest_layout_names),
        .per_step = get_choice(check, entry, "per", (const char *[]){"sample", "step", NULL}),
        .ndim = (int32_t)MIN(shape->count, FIELD_MAX_DIMS),
    };
    require_valid(check, snprintf(out->name, sizeof out->name, "%s", name) < FIELD_NAME_SIZE, name);
    require_valid(check,
                  dtype_from_name(get_member(check, entry, "dtype", VALUE_TEXT)->text, &out->dtype),
                  name);
    require_valid(check, shape->count <= FIELD_MAX_DIMS && out->dtype != NAVPACK_STRING, name);
    int64_t max_extent = (int64_t)LIMIT_FILE_BYTES;
    for (int i = 0; i < out->ndim; i++) {
        out->shape[i] = in_range(check, shape->items[i], name, 1, max_extent);
        max_extent /= out->shape[i];
    }
}

/* Adds the step fields and the "arrays/" fields, and links each "next_obs" field to its "obs"
 * field. */
static void read_custom_fields(checker *check, const value *fields, schema *out)
{
    for (size_t i = 0; i < fields->count; i += 2) {
        const char *name = fields->items[i]->text;
        const value *per = value_find(fields->items[i + 1], "per");
        const bool per_step = value_is(per, VALUE_TEXT) && strcmp(per->text, "step") == 0;
        if (per_step ? !schema_has(out, FIELD_STEP_LENGTH) : !field_in_group(name, ARRAYS_KEY))
            continue;
        require_valid(check, out->count < MAX_FIELDS, "fields");
        if (out->count == MAX_FIELDS)
            break;
        field column;
        read_field(check, name, fields->items[i + 1], &column);
        require_valid(check, *name && column.layout == (per_step ? LAYOUT_ROWS : LAYOUT_FIXED),
                      name);
        column.traits = per_step ? 0 : TRAIT_BATCHED;
        schema_add(out, &column);
    }
    for (field *next = out->fields + STANDARD_FIELDS; next < out->fields + out->count; next++) {
        const char *followed = field_followed_name(next->name);
        size_t id;
        if (followed && schema_find(out, followed, &id) && field_same_form(&out->fields[id], next))
            next->follows = (uint16_t)id;
    }
}

/* Ignores fields that this release does not know. */
static void read_schema(checker *check, const value *fields, bool is_compact, schema *out)
{
    schema_init(out);
    if (is_compact)
        out->fields[FIELD_TOKEN_IDS].layout = LAYOUT_ROWS;
    for (field *known = out->fields; known < out->fields + STANDARD_FIELDS; known++) {
        const value *entry = value_find(fields, known->name);
        if (!entry)
            continue;
        field declared;
        read_field(check, known->name, entry, &declared);
        require_valid(check, field_same_form(&declared, known), known->name);
        known->stored = true;
    }
    if (is_compact)
        schema_make_compact(out);
    read_custom_fields(check, fields, out);
}

static void read_layer(checker *check, const char *name, const value *entry, layer_form *out)
{
    const value *shape = get_member(check, entry, "shape", VALUE_LIST);
    *out = (layer_form){0};
    require_valid(check, snprintf(out->name, sizeof out->name, "%s", name) <= LIMIT_LAYER_NAME,
                  name);
    require_valid(check,
                  dtype_from_name(get_member(check, entry, "dtype", VALUE_TEXT)->text, &out->dtype),
                  name);
    require_valid(check, shape->count <= 1 && out->dtype != NAVPACK_STRING, name);
    if (shape->count > 0)
        out->depth = (int32_t)in_range(check, shape->items[0], name, 1, LIMIT_LAYER_DEPTH);
}

static void read_version_2_members(checker *check, const value *root, manifest *pack)
{
    schema *columns = &pack->schema;
    const value *layers = get_member(check, root, "layers", VALUE_DICT);
    const value *tiles = get_member(check, root, "tiles", VALUE_DICT);
    require_valid(check, layers->count / 2 <= LIMIT_LAYERS, "layers");
    require_valid(check, (layers->count > 0) == schema_has(columns, FIELD_LAYERS), "layers");
    columns->layer_count = MIN(layers->count / 2, LIMIT_LAYERS);
    for (size_t i = 0; i < columns->layer_count; i++)
        read_layer(check, layers->items[2 * i]->text, layers->items[2 * i + 1],
                   &columns->layers[i]);
    pack->tile_file_count = get_count(check, tiles, "count");
    pack->tile_bytes = get_count(check, tiles, "bytes");
}

static pack_file read_file_entry(checker *check, const char *name, const value *entry)
{
    pack_file file = {.name = name, .bytes = get_count(check, entry, "bytes")};
    require_valid(
        check, digest_parse(get_member(check, entry, "checksum", VALUE_TEXT)->text, &file.checksum),
        name);
    /* The name must not lead out of the data folder. */
    require_valid(check, !strchr(name, '/') && name[strspn(name, ".")] != '\0', name);
    return file;
}

static void read_split_files(checker *check, const value *files, manifest *pack, pack_split *split)
{
    uint64_t samples = 0;
    split->first_file = pack->file_count;
    for (size_t i = 0; i < files->count && pack->file_count < files->count / 2; i += 2) {
        const value *entry = files->items[i + 1], *owner = value_find(entry, "split");
        if (!value_is(owner, VALUE_TEXT) || strcmp(owner->text, split->name) != 0)
            continue;
        pack_file *file = &pack->files[pack->file_count++];
        *file = read_file_entry(check, files->items[i]->text, entry);
        file->head_bytes = (uint64_t)get_integer(check, entry, "head_bytes", 0,
                                                 (int64_t)MIN(file->bytes, LIMIT_FILE_BYTES));
        file->samples = (uint64_t)get_integer(check, entry, "samples", 1, INT32_MAX);
        file->first_sample = samples;
        samples += file->samples;
        split->file_count++;
    }
    require_valid(check, samples == split->samples, split->name);
}

static navpack_status read_contents(checker *check, const value *root, manifest *pack,
                                    navpack_error *error)
{
    const value *splits = get_member(check, root, "splits", VALUE_DICT);
    const value *files = get_member(check, root, "files", VALUE_DICT);
    const value *maps = get_member(check, root, "maps", VALUE_DICT);
    pack->png_maps = get_choice(check, maps, "store", (const char *[]){"raw", "png", NULL});
    pack->map_count = get_count(check, maps, "count");
    pack->map_bytes = get_count(check, maps, "bytes");
    const bool has_graph = value_find(files, side_file_names[SIDE_GRAPH]) != NULL;
    pack->node_count = has_graph ? get_count(check, root, "nodes") : 0;
    for (size_t i = 0; i < (has_graph ? SIDE_FILES : SIDE_GRAPH); i++)
        pack->side_files[i] = read_file_entry(
            check, side_file_names[i], get_member(check, files, side_file_names[i], VALUE_DICT));

    require_valid(check, splits->count / 2 <= LIMIT_SPLITS, "splits");
    pack->split_count = MIN(splits->count / 2, LIMIT_SPLITS);
    pack->splits = ARENA_NEW(&pack->memory, pack_split, pack->split_count);
    pack->files = ARENA_NEW(&pack->memory, pack_file, files->count / 2);
    if (!pack->splits || !pack->files)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < pack->split_count; i++) {
        pack_split *split = &pack->splits[i];
        split->name = splits->items[2 * i]->text;
        split->samples = get_count(check, splits, split->name);
        const value *alias = value_find(value_find(root, "split_aliases"), split->name);
        split->alias = value_is(alias, VALUE_TEXT) ? alias->text : NULL;
        read_split_files(check, files, pack, split);
    }
    return NAVPACK_OK;
}

static navpack_status read_members(const value *root, manifest *pack, navpack_error *error)
{
    checker check = {0};
    const int64_t version = value_find(root, "version")->integer;
    read_schema(&check, get_member(&check, root, "fields", VALUE_DICT), version >= 3,
                &pack->schema);
    const value *required = get_member(&check, root, "requires", VALUE_LIST);
    for (size_t i = 0; i < required->count; i++) {
        const value *name = required->items[i];
        size_t id;
        if (!value_is(name, VALUE_TEXT) || !schema_find(&pack->schema, name->text, &id))
            return FAIL_DATA(
                error,
                "the pack requires \"%.80s\", which navpack %s does not know; upgrade navpack",
                value_is(name, VALUE_TEXT) ? name->text : "", navpack_version());
    }
    pack->options = get_member(&check, root, "options", VALUE_DICT);
    pack->counts = get_member(&check, root, "counts", VALUE_DICT);
    read_options(&check, pack);
    read_tokenizer(&check, get_member(&check, root, "tokenizer", VALUE_DICT),
                   &pack->settings.tokenizer);
    pack->settings.tokenizer.compat = pack->settings.mask.compat;
    TRY(read_contents(&check, root, pack, error));
    if (version >= 2)
        read_version_2_members(&check, root, pack);
    if (check.first_bad_key)
        return FAIL_DATA(error, "\"%.80s\" is missing or has a value that this release cannot use",
                         check.first_bad_key);
    return NAVPACK_OK;
}

static navpack_status parse(span text, manifest *pack, navpack_error *error)
{
    const value *root;
    if (!manifest_has_signature(text))
        return FAIL_DATA(error, "this is not a navpack manifest, or its start is damaged");
    TRY(json_parse(text, JSON_START, &pack->memory, &root, error));
    const value *version = value_find(root, "version");
    if (!value_is(version, VALUE_NUMBER) || version->integer < 1)
        return FAIL_DATA(error, "the manifest is damaged: it has no format version");
    if (version->integer > LATEST_FORMAT_VERSION)
        return FAIL_DATA(error,
                         "the pack has format version %" PRId64
                         ", and navpack %s reads up to %d; upgrade navpack",
                         version->integer, navpack_version(), LATEST_FORMAT_VERSION);
    const size_t tail = DIGEST_TEXT_SIZE - 1 + strlen(MANIFEST_AFTER_ID);
    if (!manifest_claimed_id(text, &pack->id) ||
        !digest_matches(digest_of(text.data, text.size - tail), pack->id))
        return FAIL_DATA(error, "the manifest is damaged or was edited: it fails its checksum");
    pack->text = arena_copy(&pack->memory, text.data, text.size);
    return pack->text ? read_members(root, pack, error) : FAIL_MEMORY(error);
}

static navpack_status load(manifest *pack, const char *folder, buffer *text, navpack_error *error)
{
    file_path path, absolute;
    TRY(file_path_join(&path, folder, MANIFEST_NAME, error));
    if (file_is_url(folder))
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: this takes a folder, and no URL; in Python, navpack.Pack(URL).path is "
                    "the folder of a local copy",
                    folder);
    if (file_kind_of(path.text) == FILE_ABSENT)
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: no such file; a pack is the folder that `navpack build` wrote", path.text);
    TRY(file_read(path.text, text, error));
    TRY_AT(parse(buffer_span(text), pack, error), error, "%s", path.text);

    /* Later reads must not depend on the working directory. */
    TRY(file_path_resolve(&absolute, folder, error));
    TRY(manifest_data_folder(&path, absolute.text, pack->id, error));
    pack->folder = arena_string(&pack->memory, absolute.text);
    pack->data_folder = arena_string(&pack->memory, path.text);
    return pack->folder && pack->data_folder ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status manifest_load(manifest **out, const char *folder, navpack_error *error)
{
    buffer text = {0};
    *out = calloc(1, sizeof **out);
    const navpack_status status = *out ? load(*out, folder, &text, error) : FAIL_MEMORY(error);
    buffer_free(&text);
    if (status != NAVPACK_OK) {
        manifest_free(*out);
        *out = NULL;
    }
    return status;
}
