#include "source/records/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "codec/utf8.h"
#include "os/file.h"
#include "pack/split_name.h"
#include "raster/map_bounds.h"
#include "source/path.h"
#include "source/records/record_text.h"
#include "source/registry.h"
#include "text/unicode.h"

typedef struct record {
    const source *corpus;
    const source_input *input;
    const value *entry;
    const record_extras *extras;
    sink *to;
    arena *memory;
    sample item;
    const value *instructions; /* a list, where each gives a sample; else NULL */
    const char *image;         /* as written, but with forward slashes; or NULL */
    bool has_route;
    bool has_bounds;
    map_bounds edges;
    double degrees; /* the heading, or NaN */
    buffer points, tags, meta;
    navpack_error *error;
} record;

/* Reads an optional key as a name. `*out` stays as it is if the key is absent. */
static navpack_status read_name(const value *entry, const char *key, arena *memory,
                                const char **out, navpack_error *error)
{
    const value *member;
    TRY(record_optional(entry, key, &member, error));
    if (member)
        TRY_AT(record_name(member, memory, out, error), error, "\"%s\"", key);
    return NAVPACK_OK;
}

navpack_status record_split(const source_input *input, const value *entry, arena *memory,
                            const char **out, navpack_error *error)
{
    const char *written = NULL;
    TRY(read_name(entry, "split", memory, &written, error));
    if (written)
        return split_name_of(written, memory, out, error);
    if (!*source_default_split(input->file))
        return FAIL_DATA(error, "\"split\" is missing, and the file's name cannot be one: use "
                                "letters, digits, _ and -");
    *out = source_default_split(input->file);
    return NAVPACK_OK;
}

static navpack_status read_image_name(record *at)
{
    const value *member;
    const char *text;
    TRY(record_optional(at->entry, "image", &member, at->error));
    if (!member)
        return NAVPACK_OK;
    TRY_AT(value_text(member, &text, at->error), at->error, "\"image\"");
    const span bare = utf8_trim(span_of(text));
    char *name = arena_copy(at->memory, bare.data, bare.size);
    if (!name)
        return FAIL_MEMORY(at->error);
    for (char *slash = name; (slash = strchr(slash, '\\'));)
        *slash = '/';
    while (strncmp(name, "./", 2) == 0)
        name += 2;
    at->image = *name ? name : NULL;
    return NAVPACK_OK;
}

static navpack_status read_labels(record *at)
{
    const value *tags, *meta;
    TRY(record_optional(at->entry, "tags", &tags, at->error));
    TRY(record_optional(at->entry, "meta", &meta, at->error));
    if (tags)
        TRY_AT(record_tags(tags, at->memory, &at->tags, at->error), at->error, "\"tags\"");
    if (meta)
        TRY_AT(record_meta(meta, &at->meta, at->error), at->error, "\"meta\"");
    at->item.cells[FIELD_TAGS] = buffer_span(&at->tags);
    at->item.cells[FIELD_META] = buffer_span(&at->meta);
    return NAVPACK_OK;
}

static navpack_status read_points(record *at)
{
    const value *path, *start;
    TRY(record_optional(at->entry, "path", &path, at->error));
    TRY(record_optional(at->entry, "start", &start, at->error));
    at->has_route = path || start;
    if (!at->has_route && !at->extras) {
        error_format(at->error, NAVPACK_ERROR_DATA,
                     "\"path\" is missing; a record without an answer has \"start\" in its place");
        if (at->instructions)
            registry_advise(at->entry, at->error);
        return NAVPACK_ERROR_DATA;
    }
    if (path)
        TRY_AT(path_read(NULL, path, 1, &at->points, at->error), at->error, "\"path\"");
    at->item.start_only = start && at->points.size == 0;
    if (at->item.start_only) {
        const value lone = {.kind = VALUE_LIST, .count = 1, .items = (value **)&start};
        TRY_AT(path_read(NULL, &lone, 1, &at->points, at->error), at->error, "\"start\"");
    }
    return NAVPACK_OK;
}

static navpack_status read_route(record *at)
{
    const value *bounds, *heading;
    TRY(read_points(at));
    TRY(record_optional(at->entry, "heading", &heading, at->error));
    at->degrees = NAN;
    if (heading)
        TRY_AT(value_finite(heading, &at->degrees, at->error), at->error, "\"heading\"");
    TRY(record_optional(at->entry, "bounds", &bounds, at->error));
    at->has_bounds = bounds != NULL;
    if (bounds)
        TRY_AT(map_bounds_read(bounds, &at->edges, at->error), at->error, "\"bounds\"");
    return NAVPACK_OK;
}

static navpack_status read_instruction(record *at)
{
    const value *one, *several = NULL;
    TRY(value_member(at->entry, "instruction", &one, at->error));
    if (!one || value_is_gap(one))
        TRY(record_optional(at->entry, "instructions", &several, at->error));
    if (several) {
        at->instructions = several;
        TRY_AT(value_expect(several, VALUE_LIST, at->error), at->error, "\"instructions\"");
        return NAVPACK_OK;
    }
    TRY(value_require(at->entry, "instruction", &one, at->error));
    TRY_AT(value_text(one, &at->item.instruction, at->error), at->error, "\"instruction\"");
    return NAVPACK_OK;
}

static navpack_status check_instructions(const record *at)
{
    if (at->instructions && at->instructions->count == 0)
        return FAIL_DATA(at->error, "\"instructions\" is empty");
    for (size_t i = 0; at->instructions && i < at->instructions->count; i++) {
        const char *text;
        TRY_AT(value_text(at->instructions->items[i], &text, at->error), at->error,
               "\"instructions\": item %zu", i + 1);
    }
    return NAVPACK_OK;
}

static navpack_status read_keys(record *at)
{
    sink *to = at->to;
    TRY(record_split(at->input, at->entry, at->memory, &to->split, at->error));
    at->item.id = arena_format(at->memory, "%" PRIu64, at->input->serial);
    TRY(read_name(at->entry, "id", at->memory, &at->item.id, at->error));
    if (!at->item.id || !*at->item.id)
        return at->item.id ? FAIL_DATA(at->error, "\"id\" is empty") : FAIL_MEMORY(at->error);
    to->label = at->item.id;
    if (!at->extras || value_find(at->entry, "instruction"))
        TRY(read_instruction(at));
    TRY(read_route(at));
    TRY(check_instructions(at));
    TRY(read_image_name(at));
    return read_labels(at);
}

/* Whether the image is in `folder`. Accents may be stored in another form than they were typed. */
static bool find_in(const record *at, const char *folder, file_path *out)
{
    void (*const forms[])(buffer *, span) = {NULL, unicode_put_composed, unicode_put_decomposed};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(forms) && !found; i++) {
        buffer name = {0};
        if (forms[i])
            forms[i](&name, span_of(at->image));
        const char *spelled = forms[i] ? buffer_text(&name) : at->image;
        found = *spelled &&
                file_path_join(out, *spelled == '/' ? "" : folder, spelled, NULL) == NAVPACK_OK &&
                sink_finds(at->to, out->text);
        buffer_free(&name);
    }
    return found;
}

/* Looks beside the file of records, in the corpus's folder if that is another, and if the file is a
 * link, beside its target. */
static bool find_image(const record *at, file_path *out)
{
    const char *path = at->input->file->path;
    const char *within = source_relative(at->corpus, path);
    file_path folder;
    if (strchr(within, '/') &&
        file_path_format(&folder, NULL, "%.*s", (int)(file_base_name(path) - path), path) ==
            NAVPACK_OK &&
        find_in(at, folder.text, out))
        return true;
    if (find_in(at, at->corpus->root, out))
        return true;
    if (!*path || file_path_resolve(&folder, path, NULL) != NAVPACK_OK)
        return false;
    folder.text[file_base_name(folder.text) - folder.text] = '\0';
    return find_in(at, folder.text, out);
}

/* The pack records no absolute path, so that it does not depend on where the corpus was. */
static navpack_status name_map(record *at)
{
    const char *name = *at->image == '/' ? file_base_name(at->image) : at->image;
    const value text = {.kind = VALUE_TEXT, .count = strlen(name), .text = name};
    return record_name(&text, at->memory, &at->item.map_name, at->error);
}

static navpack_status add_each(const record *at, sample item)
{
    for (size_t i = 0; i < at->instructions->count; i++) {
        item.instruction = at->instructions->items[i]->text;
        item.id = arena_format(at->memory, "%s_%zu", at->item.id, i);
        TRY(item.id ? at->to->add(at->to, &item, at->error) : FAIL_MEMORY(at->error));
    }
    return NAVPACK_OK;
}

static navpack_status emit(record *at)
{
    sink *to = at->to;
    const int size = (int)at->corpus->options.image_size;
    stored_map map = {.width = size, .height = size};
    const image *pixels = at->extras ? at->extras->pixels : NULL;
    if (at->has_route && at->points.size == 0)
        return to->skip(to, SKIP_EMPTY_PATH, "\"path\" has no points", at->error);
    if (pixels) {
        TRY(to->store_pixels(to, pixels, &map, at->error));
    } else if (at->image) {
        file_path path;
        TRY(name_map(at));
        if (!find_image(at, &path))
            return to->skip(to, SKIP_MISSING_MAP, at->item.map_name, at->error);
        TRY(to->store_map(to, path.text, &map, at->error));
    }

    const map_bounds image_edges = map_bounds_of_pixels(map.width, map.height);
    const float heading = map_bounds_heading(&image_edges, at->degrees);
    const map_bounds edges = at->has_bounds ? at->edges : image_edges;
    sample item = at->item;
    item.cells[FIELD_HEADING] = (span){isnan(heading) ? NULL : &heading, sizeof heading};
    item.given_heading = isnan(heading) ? NULL : &at->degrees;
    item.map = pixels || at->image ? &map : NULL;
    item.steps = at->extras ? at->extras->steps : (step_set){0};
    item.to_pixels = map_bounds_apply(&edges, size, BUFFER_ITEMS(&at->points, point),
                                      BUFFER_COUNT(&at->points, point));
    item.path = buffer_span(&at->points);
    return at->instructions ? add_each(at, item) : to->add(to, &item, at->error);
}

navpack_status record_load(const source *corpus, const source_input *input, const value *entry,
                           const record_extras *extras, arena *memory, sink *to,
                           navpack_error *error)
{
    record at = {.corpus = corpus,
                 .input = input,
                 .entry = entry,
                 .extras = extras,
                 .to = to,
                 .memory = memory,
                 .error = error};
    navpack_status status = read_keys(&at);
    if (status == NAVPACK_OK)
        status = emit(&at);
    else
        error_prefix(error, "%s", input->place);
    buffer_free(&at.meta);
    buffer_free(&at.tags);
    buffer_free(&at.points);
    return status;
}

const value *record_key(const value *entry, const char *key)
{
    const value *member;
    /* A key that is doubled is there all the same. */
    const navpack_status status = value_member(entry, key, &member, NULL);
    (void)status;
    return member;
}

static bool has_text(const value *entry)
{
    return record_key(entry, "instruction") || record_key(entry, "instructions");
}

bool record_is_meant(const value *entry)
{
    return has_text(entry) || value_is(record_key(entry, "path"), VALUE_LIST);
}

bool record_is_whole(const value *entry)
{
    return has_text(entry) && (record_key(entry, "path") || record_key(entry, "start"));
}

void record_advise_on_units(double most, const source_options *common, buffer *out)
{
    (void)most, (void)common;
    buffer_put(out,
               "unless those are pixels, give each record \"bounds\": [left, top, right, bottom]");
}
