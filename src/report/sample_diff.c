#include "report/sample_diff.h"

enum { TILES_DIFFER = 1, TILES_ARE_SAME };

/* The name under which a field's change is listed, which is a record's key where there is one. A
 * field without a name follows from others, or is compared by a function of its own. */
static const char *const labels[STANDARD_FIELDS] = {
    [FIELD_INSTRUCTION] = "instruction",
    [FIELD_PATH] = "path",
    [FIELD_START] = "path",
    [FIELD_START_POINT] = "path",
    [FIELD_WORLD] = "path",
    [FIELD_TRANSFORM] = "bounds",
    [FIELD_MAP_NAME] = "image_name",
    [FIELD_TAGS] = "tags",
    [FIELD_META] = "meta",
    [FIELD_PATH_HEADINGS] = "path_headings",
    [FIELD_STEP_LENGTH] = "step_length",
    [FIELD_SCORING] = "scoring",
    [FIELD_DENSE_PATH] = "scoring",
};

static bool is_listed(const sample_differ *state, const char *name)
{
    const string_list_view changed = buffer_span(&state->changed);
    FOR_EACH_STRING (listed, changed) {
        if (strcmp(listed, name) == 0)
            return true;
    }
    return false;
}

static void list_change(sample_differ *state, const char *name)
{
    if (!is_listed(state, name))
        string_list_add(&state->changed, span_of(name));
}

static bool same_cells(const sample_differ *state, size_t id)
{
    return spans_equal(state->sides[0].cells[id], state->sides[1].cells[id]);
}

static bool both_have(const sample_differ *state, size_t id)
{
    return state->sides[0].cells[id].size > 0 && state->sides[1].cells[id].size > 0;
}

static bool same_nodes(const sample_differ *state, size_t id)
{
    const diff_side *a = &state->sides[0], *b = &state->sides[1];
    if (a->graph.node_count == 0 || a->cells[id].size != b->cells[id].size)
        return same_cells(state, id);
    const int64_t *in_a = a->cells[id].data, *in_b = b->cells[id].data;
    bool same = true;
    for (size_t i = 0; same && i < a->cells[id].size / sizeof *in_a; i++)
        same = strcmp(a->graph.ids[in_a[i]], b->graph.ids[in_b[i]]) == 0;
    return same;
}

static void compare_standard_fields(sample_differ *state)
{
    for (size_t id = 0; id < STANDARD_FIELDS; id++) {
        /* Only some packs store the exact start. */
        if (labels[id] && !same_cells(state, id) &&
            (id != FIELD_START_POINT || both_have(state, id)))
            list_change(state, labels[id]);
    }
    if (!angles_are_same(*(const float *)state->sides[0].cells[FIELD_HEADING].data,
                         *(const float *)state->sides[1].cells[FIELD_HEADING].data))
        list_change(state, "heading");
    if (!same_nodes(state, FIELD_NODES))
        list_change(state, "path");
    if (!same_nodes(state, FIELD_GOAL_NODES))
        list_change(state, "scoring");
    /* Words and masks are listed only if they changed by themselves, as another option does. */
    if (!is_listed(state, "instruction") && !same_cells(state, FIELD_COMMAND))
        list_change(state, "words");
    if (!is_listed(state, "path") && !same_cells(state, FIELD_MASK_RUNS))
        list_change(state, "mask");
    const bool has_given_ids = state->sides[0].pack->settings.tokenizer.kind == TOKENIZER_GIVEN ||
                               state->sides[1].pack->settings.tokenizer.kind == TOKENIZER_GIVEN;
    if (has_given_ids && !same_cells(state, FIELD_TOKEN_IDS))
        list_change(state, "token_ids");
}

/* A tile file's name is a checksum of its pixels and of whether it is compressed. So the pixels
 * need to be read only if one pack compresses and the other does not. */
static navpack_status compare_tiles(sample_differ *state, const tiled rasters[2], const char *label,
                                    navpack_error *error)
{
    const digest names[] = {rasters[0].name, rasters[1].name};
    if (memcmp(&names[0], &names[1], sizeof *names) == 0)
        return NAVPACK_OK;
    uint32_t *verdict = hash_map_put(&state->tile_verdicts, names, sizeof names);
    if (!verdict)
        return FAIL_MEMORY(error);
    if (*verdict == 0 && state->sides[0].pack->png_maps != state->sides[1].pack->png_maps) {
        image a, b;
        TRY(rasters_read_tiles(&state->sides[0].rasters, rasters[0], &a, error));
        TRY(rasters_read_tiles(&state->sides[1].rasters, rasters[1], &b, error));
        const bool same =
            a.width == b.width && a.height == b.height &&
            spans_equal((span){a.pixels, image_bytes(&a)}, (span){b.pixels, image_bytes(&b)});
        *verdict = same ? TILES_ARE_SAME : TILES_DIFFER;
    }
    if (*verdict != TILES_ARE_SAME)
        list_change(state, label);
    return NAVPACK_OK;
}

static navpack_status compare_maps(sample_differ *state, navpack_error *error)
{
    digest checksums[2];
    tiled rasters[2];
    if (!same_cells(state, FIELD_MAP)) {
        for (size_t i = 0; i < 2 && both_have(state, FIELD_MAP); i++)
            TRY(rasters_map_checksum(&state->sides[i].rasters,
                                     *(const digest *)state->sides[i].cells[FIELD_MAP].data,
                                     &checksums[i], error));
        if (!both_have(state, FIELD_MAP) ||
            memcmp(&checksums[0], &checksums[1], sizeof(digest)) != 0)
            list_change(state, "image");
    }
    if (!both_have(state, FIELD_TILES))
        return NAVPACK_OK;
    for (size_t i = 0; i < 2; i++)
        rasters[i] =
            tiled_map(&state->sides[i].pack->settings, state->sides[i].cells[FIELD_TILES].data);
    return compare_tiles(state, rasters, "image", error);
}

/* This function and the next go through the names that one side has. Those that both have are
 * compared only for side 0. */
static navpack_status compare_layers(sample_differ *state, size_t side, navpack_error *error)
{
    diff_side *own = &state->sides[side], *other = &state->sides[!side];
    for (size_t i = 0; i < own->pack->schema.layer_count; i++) {
        const layer_form *form = &own->pack->schema.layers[i];
        size_t match;
        const char *label = arena_format(&own->memory, LAYERS_KEY "/%s", form->name);
        if (!label)
            return FAIL_MEMORY(error);
        if (!schema_find_layer(&other->pack->schema, form->name, &match) ||
            memcmp(form, &other->pack->schema.layers[match], sizeof *form) != 0) {
            list_change(state, label);
        } else if (side == 0) {
            const tiled rasters[] = {
                tiled_layer(form, (const tile_file_ref *)own->cells[FIELD_LAYERS].data + i),
                tiled_layer(form, (const tile_file_ref *)other->cells[FIELD_LAYERS].data + match)};
            TRY(compare_tiles(state, rasters, label, error));
        }
    }
    return NAVPACK_OK;
}

/* Compares a step field about a mebibyte at a time. Both episodes have the same length. */
static navpack_status same_steps(sample_differ *state, const size_t ids[2], bool *same,
                                 navpack_error *error)
{
    const size_t row_bytes = field_row_bytes(&state->sides[0].pack->schema.fields[ids[0]]);
    step_range steps = {*(const uint64_t *)state->sides[0].cells[FIELD_STEP_LENGTH].data, 0, 0};
    for (*same = true; *same && steps.first < steps.length; steps.first += steps.count) {
        steps.count = MIN(steps.length - steps.first, MAX(MIB / row_bytes, 1));
        for (size_t i = 0; i < 2; i++) {
            diff_side *side = &state->sides[i];
            buffer_clear(&side->steps);
            void *rows = buffer_extend(&side->steps, steps.count * row_bytes);
            TRY(rows ? dataset_read_steps(side->cursor, side->number, ids[i], steps, rows, error)
                     : FAIL_MEMORY(error));
        }
        *same =
            spans_equal(buffer_span(&state->sides[0].steps), buffer_span(&state->sides[1].steps));
    }
    return NAVPACK_OK;
}

static navpack_status compare_arrays_and_steps(sample_differ *state, size_t side,
                                               navpack_error *error)
{
    const schema *own = &state->sides[side].pack->schema,
                 *other = &state->sides[!side].pack->schema;
    for (size_t ids[2] = {STANDARD_FIELDS}; ids[0] < own->count; ids[0]++) {
        const field *column = &own->fields[ids[0]];
        bool same = schema_find(other, column->name, &ids[1]) &&
                    field_same_form(column, &other->fields[ids[1]]) &&
                    (!column->per_step || same_cells(state, FIELD_STEP_LENGTH));
        if (same && side == 0 && column->per_step)
            TRY(same_steps(state, ids, &same, error));
        else if (same && side == 0)
            same = spans_equal(state->sides[0].cells[ids[0]], state->sides[1].cells[ids[1]]);
        if (!same)
            list_change(state, column->name);
    }
    return NAVPACK_OK;
}

navpack_status sample_diff(sample_differ *state, navpack_error *error)
{
    buffer_clear(&state->changed);
    for (diff_side *side = state->sides; side < state->sides + 2; side++) {
        bool wanted[MAX_FIELDS];
        for (size_t id = 0; id < side->pack->schema.count; id++)
            wanted[id] = !side->pack->schema.fields[id].per_step;
        arena_reset(&side->memory);
        TRY(dataset_read_sample(side->cursor, side->number, wanted, &side->memory, side->cells,
                                error));
    }
    compare_standard_fields(state);
    TRY(compare_maps(state, error));
    for (size_t side = 0; side < 2; side++) {
        TRY(compare_layers(state, side, error));
        TRY(compare_arrays_and_steps(state, side, error));
    }
    return buffer_status(&state->changed, error);
}
