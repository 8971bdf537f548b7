#include "export/record_export.h"

#include "dataset/pack_split.h"
#include "export/record_geometry.h"
#include "source/records/record.h"

navpack_status record_exporter_open(record_exporter *state, const manifest *pack, const char *split,
                                    navpack_error *error)
{
    *state = (record_exporter){.pack = pack, .rasters.pack = pack};
    if (schema_has(&pack->schema, FIELD_STEP_LENGTH))
        return FAIL_USAGE(error,
                          "%s: its samples have steps, which records() cannot carry over; read "
                          "them with a Reader, and write them with a Writer",
                          pack->folder);
    if (pack->settings.scale > 0)
        return FAIL_USAGE(error,
                          "%s: a DRIF workspace's x runs down its maps and a record's runs across, "
                          "so records cannot keep its units; change the workspace, or use --base",
                          pack->folder);
    TRY(pack_split_over(&state->samples, pack, split, error));
    if (schema_has(&pack->schema, FIELD_NODES))
        TRY(dataset_load_graph(state->samples, &state->graph, error));
    return (state->cursor = dataset_new_cursor(state->samples)) ? NAVPACK_OK : FAIL_MEMORY(error);
}

void record_exporter_close(record_exporter *state)
{
    dataset_free_cursor(state->cursor);
    dataset_close(state->samples);
    rasters_free(&state->rasters);
    arena_free(&state->memory);
    buffer_free(&state->text);
}

/* Returns where on the canvas the record's rasters end. A map that the pack has only at the
 * canvas's size is given whole, with any padding, unless it ends at a whole pixel. */
static point record_corner(const record_exporter *state)
{
    const double size = state->pack->settings.mask.size;
    const span stored = state->cells[FIELD_MAP_CORNER];
    const point end = stored.size ? *(const point *)stored.data : (point){size, size};
    const bool is_cut = MIN(end.row, end.column) >= 1 && MAX(end.row, end.column) <= size &&
                        end.row == round(end.row) && end.column == round(end.column);
    const bool only_on_canvas =
        state->cells[FIELD_MAP].size > 0 && state->cells[FIELD_TILES].size == 0;
    return only_on_canvas && !is_cut ? (point){size, size} : end;
}

static navpack_status recover_frame(const record_exporter *state, record_frame *out,
                                    navpack_error *error)
{
    const span *cells = state->cells;
    const point corner = record_corner(state), *stored = cells[FIELD_MAP_CORNER].data;
    if (cells[FIELD_LAYERS].size > 0 && cells[FIELD_MAP_CORNER].size > 0 &&
        (stored->row != corner.row || stored->column != corner.column))
        return FAIL_USAGE(
            error,
            "%s: with --fit pad its map ends within a pixel, so a record's layers "
            "would no longer lie exactly on it; use --base, or build with --fit native",
            state->pack->folder);
    *out = (record_frame){.fit = state->pack->settings.fit,
                          .size = state->pack->settings.mask.size,
                          .corner = corner,
                          .has_layers = cells[FIELD_LAYERS].size > 0};
    const tile_file_ref *whole = cells[cells[FIELD_TILES].size ? FIELD_TILES : FIELD_LAYERS].data;
    if (cells[FIELD_TILES].size > 0)
        frame_set_map(&out->ground, (int)whole->width, (int)whole->height);
    else if (cells[FIELD_MAP].size > 0)
        frame_set_map(&out->ground, (int)corner.column, (int)corner.row);
    else if (cells[FIELD_LAYERS].size > 0)
        TRY(frame_add_layer(&out->ground, (int)whole->width, (int)whole->height, error));
    /* Without a map, layers of several sizes need bounds, even if those change nothing. */
    for (size_t i = 1; !out->ground.has_map && i < cells[FIELD_LAYERS].size / sizeof *whole; i++) {
        out->ground.has_bounds |=
            whole[i].width != whole->width || whole[i].height != whole->height;
        out->ground.bounds = (map_bounds){0, 0, out->ground.width, out->ground.height};
    }
    if (cells[FIELD_TRANSFORM].size > 0)
        record_frame_recover_bounds(out, cells[FIELD_TRANSFORM].data);
    return NAVPACK_OK;
}

static void write_reals(json_writer *json, const char *key, const double *numbers, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_real(json, NULL, numbers[i]);
    json_close(json, ']');
}

/* `at` is in the corpus's units. `heading` is NULL unless the path's points have headings. */
static void write_point(json_writer *json, const char *key, const record_frame *layout, point at,
                        const float *heading)
{
    if (!heading) {
        write_reals(json, key, (double[]){at.row, at.column}, 2);
        return;
    }
    json_open(json, key, '{');
    json_real(json, "x", at.row);
    json_real(json, "y", at.column);
    if (!isnan(*heading))
        json_real(json, "heading", record_frame_recover_heading(layout, *heading));
    json_close(json, '}');
}

static void write_geometry(json_writer *json, const record_frame *layout, const span *cells)
{
    const size_t count = cells[FIELD_PATH].size / sizeof(point);
    const bool has_headings = cells[FIELD_PATH_HEADINGS].size == MAX(count, 1) * sizeof(float);
    const float *headings = cells[FIELD_PATH_HEADINGS].data,
                heading = *(const float *)cells[FIELD_HEADING].data;
    if (count > 0) {
        json_open(json, "path", '[');
        for (size_t i = 0; i < count; i++)
            write_point(
                json, NULL, layout,
                record_frame_recover_point(layout, ((const point *)cells[FIELD_PATH].data)[i]),
                has_headings ? &headings[i] : NULL);
        json_close(json, ']');
    } else if (cells[FIELD_START].size > 0) {
        const span exact = cells[FIELD_START_POINT];
        const point start = exact.size
                                ? record_frame_recover_point(layout, *(const point *)exact.data)
                                : record_frame_recover_pixel(layout, cells[FIELD_START].data);
        write_point(json, "start", layout, start, has_headings ? headings : NULL);
    }
    if (!isnan(heading))
        json_real(json, "heading", record_frame_recover_heading(layout, heading));
    const map_bounds *edges = &layout->ground.bounds;
    if (layout->ground.has_bounds)
        write_reals(json, "bounds",
                    (double[]){edges->left, edges->top, edges->right, edges->bottom}, 4);
}

static void write_nodes(json_writer *json, const char *key, const nav_graph *graph, span cell)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < cell.size / sizeof(int64_t); i++)
        json_text(json, NULL, graph->ids[((const int64_t *)cell.data)[i]]);
    json_close(json, ']');
}

static void write_positions(json_writer *json, const char *key, span cell)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < cell.size / sizeof(double[3]); i++)
        write_reals(json, NULL, (const double *)cell.data + 3 * i, 3);
    json_close(json, ']');
}

/* Writes what only a published corpus has. source/records/record_route.c reads it. */
static void write_route(json_writer *json, const record_exporter *state)
{
    const span *cells = state->cells;
    const scoring *how = cells[FIELD_SCORING].data;
    json_open(json, RECORD_ROUTE_KEY, '{');
    json_integer(json, RECORD_RULE_KEY, how->rule);
    json_bool(json, "is_scored", how->counts);
    if (cells[FIELD_NODES].size > 0) {
        const int64_t scan = graph_scan_of(state->graph, *(const int64_t *)cells[FIELD_NODES].data);
        json_text(json, "scan", state->graph->scans[scan]);
        write_nodes(json, "nodes", state->graph, cells[FIELD_NODES]);
    } else {
        write_positions(json, "positions", cells[FIELD_WORLD]);
    }
    if (state->graph && schema_has(&state->pack->schema, FIELD_GOAL_NODES))
        write_nodes(json, "goals", state->graph, cells[FIELD_GOAL_NODES]);
    if (schema_has(&state->pack->schema, FIELD_DENSE_PATH))
        write_positions(json, "locations", cells[FIELD_DENSE_PATH]);
    json_close(json, '}');
}

static void write_text(json_writer *json, const record_exporter *state)
{
    const span *cells = state->cells;
    const bool has_given_ids = state->pack->settings.tokenizer.kind == TOKENIZER_GIVEN;
    json_text(json, "id", cells[FIELD_ID].data);
    json_text(json, "split", state->samples->split);
    if (schema_has(&state->pack->schema, FIELD_INSTRUCTION))
        json_text(json, "instruction", cells[FIELD_INSTRUCTION].data);
    if (!has_given_ids)
        return;
    json_open(json, "token_ids", '[');
    for (size_t i = 0; i < cells[FIELD_TOKEN_IDS].size / sizeof(int32_t); i++)
        json_integer(json, NULL, ((const int32_t *)cells[FIELD_TOKEN_IDS].data)[i]);
    json_close(json, ']');
}

navpack_status record_exporter_read(record_exporter *state, uint64_t number, navpack_error *error)
{
    const span *cells = state->cells;
    bool wanted[MAX_FIELDS];
    record_frame layout;
    memset(wanted, true, sizeof wanted);
    arena_reset(&state->memory);
    TRY(dataset_read_sample(state->cursor, number, wanted, &state->memory, state->cells, error));
    TRY(recover_frame(state, &layout, error));

    json_writer json = {.out = &state->text};
    buffer_clear(&state->text);
    json_open(&json, NULL, '{');
    write_text(&json, state);
    write_geometry(&json, &layout, cells);
    string_list_write_json(&json, "tags", cells[FIELD_TAGS]);
    json_raw(&json, "meta", cells[FIELD_META].size ? cells[FIELD_META].data : "{}");
    if (cells[FIELD_SCORING].size > 0)
        write_route(&json, state);
    if (cells[FIELD_MAP_NAME].size > 0)
        json_text(&json, "image_name", cells[FIELD_MAP_NAME].data);
    json_close(&json, '}');
    return buffer_status(&state->text, error);
}

navpack_status record_exporter_map(record_exporter *state, image *out, navpack_error *error)
{
    const span *cells = state->cells;
    if (cells[FIELD_TILES].size > 0)
        return rasters_read_tiles(&state->rasters,
                                  tiled_map(&state->pack->settings, cells[FIELD_TILES].data), out,
                                  error);
    image canvas;
    TRY(rasters_read_map(&state->rasters, *(const digest *)cells[FIELD_MAP].data, &canvas, error));
    const point corner = record_corner(state);
    *out = (image){(int)corner.column, (int)corner.row, canvas.channels, canvas.pixels};
    const size_t kept = (size_t)out->width * (size_t)out->channels;
    for (size_t row = 1; row < (size_t)out->height; row++)
        memmove(out->pixels + row * kept,
                canvas.pixels + row * (size_t)canvas.width * (size_t)canvas.channels, kept);
    return NAVPACK_OK;
}

navpack_status record_exporter_layer(record_exporter *state, size_t layer_index, image *out,
                                     navpack_error *error)
{
    const tile_file_ref *files = state->cells[FIELD_LAYERS].data;
    return rasters_read_tiles(
        &state->rasters, tiled_layer(&state->pack->schema.layers[layer_index], &files[layer_index]),
        out, error);
}
