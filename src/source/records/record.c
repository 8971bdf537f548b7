#include "source/records/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "pack/split_name.h"
#include "source/path.h"
#include "source/record_text.h"
#include "source/records/record_arrays.h"
#include "source/records/record_layers.h"
#include "source/records/unread.h"
#include "source/registry.h"

typedef struct record {
    const source *corpus;
    const source_input *input;
    const value *entry;
    const record_extras *extras;
    ignored_keys ignored;
    sink *to;
    arena *memory;
    sample item;
    const value *instructions;   /* a list, where each gives a sample; else NULL */
    const char *image;           /* as written, but with forward slashes; or NULL */
    const navpack_layer *layers; /* or NULL */
    stored_map map;
    bool has_route;
    frame ground;
    double degrees; /* the heading, or NaN */
    buffer points, tags, meta, notes;
    navpack_error *error;
} record;

/* Whether the record may lack its text or its route. */
static bool is_optional(const record *at)
{
    return at->extras && !at->extras->is_row;
}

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

/* The value of "layers" or "arrays", unless the corpus has it for something of its own. */
static const value *optional_member(record *at, optional_key key)
{
    static const char *const names[] = {[KEY_LAYERS] = "layers", [KEY_ARRAYS] = ARRAYS_KEY};
    const value *member = value_peek(at->entry, names[key]);
    const char *cause = at->ignored.cause[key];
    if (!cause || !(key == KEY_LAYERS ? record_layers_are_given : record_arrays_are_given)(member))
        return member;
    unread_note(&at->notes,
                "\"%s\" is ignored in every record, and the pack has none; if they are "
                "meant for it, mend this: %s",
                names[key], cause);
    return NULL;
}

static navpack_status read_rasters(record *at)
{
    const value *member;
    TRY(record_optional(at->entry, "image", &member, at->error));
    if (member)
        TRY_AT(record_file_name(member, at->memory, &at->image, at->error), at->error, "\"image\"");
    TRY_AT(record_layers_read(optional_member(at, KEY_LAYERS), at->memory, &at->layers, at->error),
           at->error, "\"layers\"");
    if (at->extras && at->extras->layers)
        at->layers = at->extras->layers;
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
    if (!at->has_route && !is_optional(at)) {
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
    at->ground.has_bounds = bounds != NULL;
    if (bounds)
        TRY_AT(map_bounds_read(bounds, &at->ground.bounds, at->error), at->error, "\"bounds\"");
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
    if (at->extras && at->extras->refusal)
        return FAIL_DATA(at->error, "%s", at->extras->refusal);
    if (!is_optional(at) || value_peek(at->entry, "instruction") ||
        value_peek(at->entry, "instructions"))
        TRY(read_instruction(at));
    TRY(read_route(at));
    TRY(check_instructions(at));
    TRY(read_rasters(at));
    at->item.steps = at->extras ? at->extras->steps : (step_set){0};
    TRY(record_arrays_read(optional_member(at, KEY_ARRAYS), at->memory, &at->item.steps,
                           at->error));
    return read_labels(at);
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

/* `*missing` becomes the name of a file that is not there. */
static navpack_status store_rasters(record *at, const char **missing)
{
    sink *to = at->to;
    const file_search search = {at->corpus, at->input->file, to};
    const image *pixels = at->extras ? at->extras->pixels : NULL;
    if (pixels) {
        TRY(to->store_pixels(to, pixels, &at->map, at->error));
    } else if (at->image) {
        file_path path;
        TRY(record_file_label(at->image, at->memory, &at->item.map_name, at->error));
        if (!record_file_find(&search, at->image, &path)) {
            *missing = at->item.map_name;
            return NAVPACK_OK;
        }
        TRY(to->store_map(to, path.text, &at->map, at->error));
    }
    if (pixels || at->image) {
        at->item.map = &at->map;
        frame_set_map(&at->ground, (int)at->map.tiles.width, (int)at->map.tiles.height);
    }
    if (at->layers)
        TRY_AT(record_layers_store(&search, at->layers, at->memory, &at->ground, &at->item.layers,
                                   missing, at->error),
               at->error, "%s", at->input->location);
    return NAVPACK_OK;
}

static bool is_within(const map_bounds *edges, double x, double y)
{
    return (x - edges->left) * (x - edges->right) <= 0 &&
           (y - edges->top) * (y - edges->bottom) <= 0;
}

/* While the points are still as they were written. */
static navpack_status take_notes(record *at)
{
    const point *points = BUFFER_ITEMS(&at->points, point);
    const size_t count = BUFFER_COUNT(&at->points, point);
    const map_bounds *edges = &at->ground.bounds;
    const record_reading taken = {
        .has_map = at->item.map != NULL,
        .has_layers = record_layers_are_given(value_peek(at->entry, "layers")),
        .has_arrays = record_arrays_are_given(value_peek(at->entry, ARRAYS_KEY)),
        .goal = count > 0 && !at->item.start_only ? &points[count - 1] : NULL};
    const value *split = value_peek(at->entry, "split");
    if (!split || value_is_gap(split))
        unread_note_file_name(at->input->file, &at->notes);
    unread_note_keys(at->entry, &taken, &at->notes);
    at->item.notes = buffer_span(&at->notes);

    at->item.losses = (unsigned)at->ground.has_skewed_layer << LOSS_LAYER_SHAPE;
    if (at->ground.has_bounds && count > 0) {
        const bool swapped = !is_within(edges, points->row, points->column) &&
                             is_within(edges, points->column, points->row);
        at->item.losses |= HINT_HAS_BOUNDS | (swapped ? HINT_AXES_SWAPPED : 0);
    }
    return buffer_status(&at->notes, at->error);
}

static navpack_status emit(record *at)
{
    sink *to = at->to;
    const source_options *options = &at->corpus->options;
    const char *missing = NULL;
    if (at->has_route && at->points.size == 0)
        return to->skip(to, SKIP_EMPTY_PATH, "\"path\" has no points", at->error);
    TRY(store_rasters(at, &missing));
    if (missing)
        return to->skip(to, SKIP_MISSING_MAP, missing, at->error);
    TRY(take_notes(at));

    const placement placed = frame_to_canvas(
        &at->ground, (map_fit)options->fit, (int)options->image_size,
        BUFFER_ITEMS(&at->points, point), BUFFER_COUNT(&at->points, point), at->degrees);
    const bool has_heading = !isnan(placed.heading);
    sample item = at->item;
    item.cells[FIELD_HEADING] = (span){has_heading ? &placed.heading : NULL, sizeof placed.heading};
    item.given_heading = has_heading ? &at->degrees : NULL;
    item.to_pixels = placed.to_pixels;
    item.corner = placed.corner;
    item.path = buffer_span(&at->points);
    return at->instructions ? add_each(at, item) : to->add(to, &item, at->error);
}

navpack_status record_load(const source *corpus, const source_input *input, const value *entry,
                           const record_extras *extras, const ignored_keys *ignored, arena *memory,
                           sink *to, navpack_error *error)
{
    record at = {.corpus = corpus,
                 .input = input,
                 .entry = entry,
                 .extras = extras,
                 .ignored = ignored ? *ignored : (ignored_keys){{NULL}},
                 .to = to,
                 .memory = memory,
                 .error = error};
    navpack_status status = read_keys(&at);
    if (status == NAVPACK_OK)
        status = emit(&at);
    else
        error_prefix(error, "%s", input->location);
    buffer_free(&at.notes);
    buffer_free(&at.meta);
    buffer_free(&at.tags);
    buffer_free(&at.points);
    return status;
}

static bool has_text(const value *entry)
{
    return value_peek(entry, "instruction") || value_peek(entry, "instructions");
}

bool record_is_meant(const value *entry)
{
    return has_text(entry) || value_is(value_peek(entry, "path"), VALUE_LIST);
}

bool record_is_whole(const value *entry)
{
    return has_text(entry) && (value_peek(entry, "path") || value_peek(entry, "start"));
}

void record_advise_on_units(double most, const source_options *common, buffer *out)
{
    (void)most, (void)common;
    buffer_put(out,
               "unless those are pixels, give each record \"bounds\": [left, top, right, bottom]");
}
