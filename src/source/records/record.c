#include "source/records/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "pack/split_name.h"
#include "source/path.h"
#include "source/record_text.h"
#include "source/records/record_arrays.h"
#include "source/records/record_layers.h"
#include "source/records/record_route.h"
#include "source/records/unread.h"
#include "source/registry.h"
#include "source/token_ids.h"

/* The state of loading one record. */
typedef struct record {
    const source *corpus;
    const source_input *input;
    const value *entry;
    const record_extras *extras;
    ignored_keys ignored;
    sink *to;
    arena *memory;
    sample item;
    const value *instructions; /* the list "instructions", each of which gives a sample; or NULL */
    span *token_ids;           /* for each instruction */
    const char *image;         /* as written, but with forward slashes; or NULL */
    const navpack_layer *layers; /* or NULL */
    stored_map map;
    bool has_route;
    frame ground;
    double degrees;       /* the heading, or NaN if there is none */
    buffer point_degrees; /* a double for each point, or empty if none has a heading */
    buffer points, meta;
    string_list tags, notes;
    navpack_error *error;
} record;

/* Returns true if the record may lack its instruction and its route. */
static bool may_be_partial(const record *current)
{
    return current->extras && !current->extras->is_row;
}

/* Reads an optional key as a name. Leaves `*out` unchanged if the key is absent. */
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
        return split_name_normalize(written, memory, out, error);
    if (!*source_default_split(input->file))
        return FAIL_DATA(error, "\"split\" is missing, and the file's name cannot be one: use "
                                "letters, digits, _ and -");
    *out = source_default_split(input->file);
    return NAVPACK_OK;
}

/* Returns the value of "layers" or "arrays". If the corpus uses that key for another purpose (see
 * optional_keys.h), adds a warning and returns NULL. */
static const value *optional_member(record *current, optional_key key)
{
    static const char *const names[] = {[KEY_LAYERS] = "layers", [KEY_ARRAYS] = ARRAYS_KEY};
    const value *member = value_peek(current->entry, names[key]);
    const char *cause = current->ignored.cause[key];
    if (!cause || !(key == KEY_LAYERS ? record_layers_are_given : record_arrays_are_given)(member))
        return member;
    unread_note(&current->notes,
                "\"%s\" is ignored in every record, and the pack has none; if they are "
                "meant to be packed, fix this: %s",
                names[key], cause);
    return NULL;
}

static navpack_status read_rasters(record *current)
{
    const value *member;
    TRY(record_optional(current->entry, "image", &member, current->error));
    if (member)
        TRY_AT(record_file_name(member, current->memory, &current->image, current->error),
               current->error, "\"image\"");
    TRY_AT(record_layers_read(optional_member(current, KEY_LAYERS), current->memory,
                              &current->layers, current->error),
           current->error, "\"layers\"");
    if (current->extras && current->extras->layers)
        current->layers = current->extras->layers;
    return NAVPACK_OK;
}

static navpack_status read_labels(record *current)
{
    const value *tags, *meta;
    TRY(record_optional(current->entry, "tags", &tags, current->error));
    TRY(record_optional(current->entry, "meta", &meta, current->error));
    if (tags)
        TRY_AT(record_tags(tags, current->memory, &current->tags, current->error), current->error,
               "\"tags\"");
    if (meta)
        TRY_AT(record_meta(meta, &current->meta, current->error), current->error, "\"meta\"");
    current->item.cells[FIELD_TAGS] = buffer_span(&current->tags);
    current->item.cells[FIELD_META] = buffer_span(&current->meta);
    return NAVPACK_OK;
}

/* Reads the headings of points such as {"x": 1, "y": 2, "heading": 90}. Earlier releases ignored
 * this key, so a value that is not a number gets only a warning. */
static navpack_status read_point_headings(record *current, const value *points)
{
    bool has_any = false;
    for (size_t i = 0; value_is(points, VALUE_LIST) && i < points->count; i++) {
        const value *heading = value_peek(points->items[i], "heading");
        double degrees = NAN;
        if (heading && !value_is_null_or_nan(heading) &&
            value_finite(heading, &degrees, NULL) != NAVPACK_OK) {
            unread_note(&current->notes, "the points' \"heading\" is ignored, since it is not "
                                         "always a number of degrees");
            has_any = false;
            break;
        }
        has_any |= !isnan(degrees);
        buffer_append(&current->point_degrees, &degrees, sizeof degrees);
    }
    if (!has_any)
        buffer_truncate(&current->point_degrees, 0);
    return buffer_status(&current->point_degrees, current->error);
}

static navpack_status read_points(record *current)
{
    const value *path, *start;
    TRY(record_optional(current->entry, "path", &path, current->error));
    TRY(record_optional(current->entry, "start", &start, current->error));
    current->has_route = path || start;
    if (!current->has_route && !may_be_partial(current)) {
        error_format(current->error, NAVPACK_ERROR_DATA,
                     "\"path\" is missing; a record without a known route needs \"start\" instead");
        if (current->instructions)
            registry_advise(current->entry, current->error);
        return NAVPACK_ERROR_DATA;
    }
    if (path)
        TRY_AT(path_read(NULL, path, 1, &current->points, current->error), current->error,
               "\"path\"");
    current->item.start_only = start && current->points.size == 0;
    if (current->item.start_only) {
        const value one_point = {.kind = VALUE_LIST, .count = 1, .items = (value **)&start};
        TRY_AT(path_read(NULL, &one_point, 1, &current->points, current->error), current->error,
               "\"start\"");
        return read_point_headings(current, &one_point);
    }
    return read_point_headings(current, path);
}

static navpack_status read_route(record *current)
{
    const value *bounds, *heading;
    TRY(read_points(current));
    TRY(record_optional(current->entry, "heading", &heading, current->error));
    current->degrees =
        current->point_degrees.size ? *BUFFER_ITEMS(&current->point_degrees, double) : NAN;
    if (heading)
        TRY_AT(value_finite(heading, &current->degrees, current->error), current->error,
               "\"heading\"");
    TRY(record_optional(current->entry, "bounds", &bounds, current->error));
    current->ground.has_bounds = bounds != NULL;
    if (bounds)
        TRY_AT(map_bounds_read(bounds, &current->ground.bounds, current->error), current->error,
               "\"bounds\"");
    return NAVPACK_OK;
}

static navpack_status read_official_route(record *current)
{
    const source_options *options = &current->corpus->options;
    const value *route = value_peek(current->entry, RECORD_ROUTE_KEY);
    if (!value_peek(route, RECORD_RULE_KEY))
        return NAVPACK_OK;
    if (!options->like_graph) {
        unread_note(
            &current->notes,
            "\"route\" is left out, so the pack has no nodes and no official scores; to keep "
            "them, give --like the pack that the records came from");
        return NAVPACK_OK;
    }
    current->item.without_mask = options->like_lacks_masks;
    TRY_AT(record_route_read(route, options->like_graph, &current->points, current->memory,
                             &current->item, current->error),
           current->error, "\"route\"");
    return NAVPACK_OK;
}

static navpack_status read_instruction(record *current)
{
    const value *single, *list = NULL;
    TRY(value_member(current->entry, "instruction", &single, current->error));
    if (!single || value_is_null_or_nan(single))
        TRY(record_optional(current->entry, "instructions", &list, current->error));
    if (list) {
        current->instructions = list;
        TRY_AT(value_expect(list, VALUE_LIST, current->error), current->error, "\"instructions\"");
        return NAVPACK_OK;
    }
    TRY(token_ids_find_text(current->corpus, current->entry, "instruction", &single,
                            current->error));
    if (single)
        TRY_AT(value_text(single, &current->item.instruction, current->error), current->error,
               "\"instruction\"");
    return NAVPACK_OK;
}

static navpack_status check_instructions(const record *current)
{
    if (current->instructions && current->instructions->count == 0)
        return FAIL_DATA(current->error, "\"instructions\" is empty");
    for (size_t i = 0; current->instructions && i < current->instructions->count; i++) {
        const char *text;
        TRY_AT(value_text(current->instructions->items[i], &text, current->error), current->error,
               "\"instructions\": item %zu", i + 1);
    }
    return NAVPACK_OK;
}

/* Reads the ids of every instruction now, so that a fault in any of them adds no sample. */
static navpack_status read_token_ids(record *current)
{
    const size_t count = current->instructions ? current->instructions->count : 1;
    if (!(current->token_ids = ARENA_NEW(current->memory, span, count)))
        return FAIL_MEMORY(current->error);
    for (size_t i = 0; i < count; i++) {
        TRY(token_ids_read(current->corpus, current->entry, i, count, current->memory,
                           &current->item, current->error));
        current->token_ids[i] = current->item.token_ids;
    }
    return NAVPACK_OK;
}

static navpack_status read_keys(record *current)
{
    sink *to = current->to;
    TRY(record_split(current->input, current->entry, current->memory, &to->split, current->error));
    TRY(read_name(current->entry, "id", current->memory, &current->item.id, current->error));
    if ((current->item.lacks_id = !current->item.id))
        current->item.id = arena_format(current->memory, "%" PRIu64, current->input->serial);
    if (!current->item.id || !*current->item.id)
        return current->item.id ? FAIL_DATA(current->error, "\"id\" is empty")
                                : FAIL_MEMORY(current->error);
    to->label = current->item.id;
    if (current->extras && current->extras->refusal)
        return FAIL_DATA(current->error, "%s", current->extras->refusal);
    if (!may_be_partial(current) || value_peek(current->entry, "instruction") ||
        value_peek(current->entry, "instructions"))
        TRY(read_instruction(current));
    TRY(read_route(current));
    TRY(read_official_route(current));
    TRY(check_instructions(current));
    TRY(read_token_ids(current));
    TRY(read_rasters(current));
    current->item.steps = current->extras ? current->extras->steps : (step_set){0};
    TRY(record_arrays_read(optional_member(current, KEY_ARRAYS), current->memory,
                           &current->item.steps, current->error));
    return read_labels(current);
}

static navpack_status add_each(const record *current, sample item)
{
    for (size_t i = 0; i < current->instructions->count; i++) {
        item.instruction = current->instructions->items[i]->text;
        item.token_ids = current->token_ids[i];
        item.id = arena_format(current->memory, "%s_%zu", current->item.id, i);
        TRY(item.id ? current->to->add(current->to, &item, current->error)
                    : FAIL_MEMORY(current->error));
    }
    return NAVPACK_OK;
}

/* Stores the map and the layers. If a file does not exist, sets `*missing` to its name and
 * succeeds. */
static navpack_status store_rasters(record *current, const char **missing)
{
    sink *to = current->to;
    const file_search search = {current->corpus, current->input->file, to};
    const image *pixels = current->extras ? current->extras->pixels : NULL;
    if (pixels) {
        const value *name = value_peek(current->entry, "image_name");
        if (value_is(name, VALUE_TEXT) &&
            value_text(name, &current->item.map_name, NULL) != NAVPACK_OK)
            current->item.map_name = NULL;
        TRY(to->store_pixels(to, pixels, &current->map, current->error));
    } else if (current->image) {
        file_path path;
        TRY(record_file_label(current->image, current->memory, &current->item.map_name,
                              current->error));
        if (!record_file_find(&search, current->image, &path)) {
            *missing = current->item.map_name;
            return NAVPACK_OK;
        }
        TRY(to->store_map(to, path.text, &current->map, current->error));
    }
    if (pixels || current->image) {
        current->item.map = &current->map;
        frame_set_map(&current->ground, (int)current->map.tiles.width,
                      (int)current->map.tiles.height);
    }
    if (current->layers)
        TRY_AT(record_layers_store(&search, current->layers, current->memory, &current->ground,
                                   &current->item.layers, missing, current->error),
               current->error, "%s", current->input->location);
    return NAVPACK_OK;
}

static bool is_within(const map_bounds *edges, double x, double y)
{
    return (x - edges->left) * (x - edges->right) <= 0 &&
           (y - edges->top) * (y - edges->bottom) <= 0;
}

/* Collects the sample's warnings and hints. Call this before the points are converted for the
 * canvas. */
static navpack_status collect_warnings(record *current)
{
    const point *points = BUFFER_ITEMS(&current->points, point);
    const size_t count = BUFFER_COUNT(&current->points, point);
    const map_bounds *edges = &current->ground.bounds;
    const record_reading taken = {
        .has_map = current->item.map != NULL,
        .has_layers = record_layers_are_given(value_peek(current->entry, "layers")),
        .has_arrays = record_arrays_are_given(value_peek(current->entry, ARRAYS_KEY)),
        .goal = count > 0 && !current->item.start_only ? &points[count - 1] : NULL};
    const value *split = value_peek(current->entry, "split");
    if (!split || value_is_null_or_nan(split))
        unread_note_file_name(current->input->file, &current->notes);
    unread_note_keys(current->entry, &taken, &current->notes);
    current->item.notes = buffer_span(&current->notes);

    current->item.losses |= (unsigned)current->ground.has_skewed_layer << LOSS_LAYER_SHAPE;
    if (current->ground.has_bounds && count > 0) {
        const bool swapped = !is_within(edges, points->row, points->column) &&
                             is_within(edges, points->column, points->row);
        current->item.losses |= HINT_HAS_BOUNDS | (swapped ? HINT_AXES_SWAPPED : 0);
    }
    return buffer_status(&current->notes, current->error);
}

static navpack_status convert_point_headings(record *current)
{
    const source_options *options = &current->corpus->options;
    const size_t count = BUFFER_COUNT(&current->point_degrees, double);
    if (count == 0)
        return NAVPACK_OK;
    float *headings = arena_alloc(current->memory, count, sizeof *headings);
    if (!headings)
        return FAIL_MEMORY(current->error);
    for (size_t i = 0; i < count; i++)
        headings[i] =
            frame_to_canvas(&current->ground, (map_fit)options->fit, (int)options->image_size, NULL,
                            0, BUFFER_ITEMS(&current->point_degrees, double)[i])
                .heading;
    current->item.cells[FIELD_PATH_HEADINGS] = (span){headings, count * sizeof *headings};
    return NAVPACK_OK;
}

static navpack_status emit(record *current)
{
    sink *to = current->to;
    const source_options *options = &current->corpus->options;
    const char *missing = NULL;
    if (current->has_route && current->points.size == 0)
        return to->skip(to, SKIP_EMPTY_PATH, "\"path\" has no points", current->error);
    TRY(store_rasters(current, &missing));
    if (missing)
        return to->skip(to, SKIP_MISSING_MAP, missing, current->error);
    TRY(collect_warnings(current));
    TRY(convert_point_headings(current));

    const placement on_canvas =
        frame_to_canvas(&current->ground, (map_fit)options->fit, (int)options->image_size,
                        BUFFER_ITEMS(&current->points, point),
                        BUFFER_COUNT(&current->points, point), current->degrees);
    const bool has_heading = !isnan(on_canvas.heading);
    sample item = current->item;
    item.cells[FIELD_HEADING] =
        (span){has_heading ? &on_canvas.heading : NULL, sizeof on_canvas.heading};
    item.given_heading = has_heading ? &current->degrees : NULL;
    if (item.without_mask && item.cells[FIELD_NODES].data)
        item.cells[FIELD_CANVAS_BOUNDS] = (span){&on_canvas.bounds, sizeof on_canvas.bounds};
    item.to_pixels = on_canvas.to_pixels;
    item.corner = on_canvas.corner;
    item.path = buffer_span(&current->points);
    return current->instructions ? add_each(current, item) : to->add(to, &item, current->error);
}

navpack_status record_load(const source *corpus, const source_input *input, const value *entry,
                           const record_extras *extras, const ignored_keys *ignored, arena *memory,
                           sink *to, navpack_error *error)
{
    record current = {.corpus = corpus,
                      .input = input,
                      .entry = entry,
                      .extras = extras,
                      .ignored = ignored ? *ignored : (ignored_keys){{NULL}},
                      .to = to,
                      .memory = memory,
                      .error = error};
    navpack_status status = read_keys(&current);
    if (status == NAVPACK_OK)
        status = emit(&current);
    else
        error_prefix(error, "%s", input->location);
    buffer_free(&current.notes);
    buffer_free(&current.meta);
    buffer_free(&current.tags);
    buffer_free(&current.points);
    buffer_free(&current.point_degrees);
    return status;
}

static bool has_instruction(const value *entry)
{
    return value_peek(entry, "instruction") || value_peek(entry, "instructions");
}

bool record_is_likely(const value *entry)
{
    return has_instruction(entry) || value_is(value_peek(entry, "path"), VALUE_LIST);
}

bool record_is_whole(const value *entry)
{
    return (has_instruction(entry) || token_ids_count(entry) > 0) &&
           (value_peek(entry, "path") || value_peek(entry, "start"));
}

void record_advise_on_units(double max_coordinate, const source_options *common, buffer *out)
{
    (void)max_coordinate, (void)common;
    buffer_put(out,
               "unless those are pixels, give each record \"bounds\": [left, top, right, bottom]");
}
