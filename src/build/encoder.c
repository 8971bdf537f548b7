#include "build/encoder.h"

#include "base/number.h"
#include "build/fingerprints.h"
#include "build/step_cell.h"
#include "raster/frame.h"

static navpack_status store_map(sink *to, const char *path, stored_map *out, navpack_error *error)
{
    encoder *own = (encoder *)to;
    return map_store_file(own->maps, &own->map_memory, path, out, error);
}

static navpack_status store_pixels(sink *to, const image *picture, stored_map *out,
                                   navpack_error *error)
{
    encoder *own = (encoder *)to;
    return map_store_pixels(own->maps, &own->map_memory, picture, out, error);
}

static navpack_status store_made(sink *to, const map_maker *maker, stored_map *out,
                                 navpack_error *error)
{
    encoder *own = (encoder *)to;
    return map_store_made(own->maps, &own->map_memory, maker, out, error);
}

static navpack_status store_layer(sink *to, const navpack_layer *given, stored_map *out,
                                  navpack_error *error)
{
    encoder *own = (encoder *)to;
    return map_store_layer(own->maps, &own->map_memory, given, out, error);
}

static void looks_for(sink *to, const char *path)
{
    const encoder *own = (encoder *)to;
    if (own->fingerprints)
        fingerprints_add(own->fingerprints, path, source_relative(own->corpus, path));
}

static spool_entry entry_of(const encoder *own)
{
    return (spool_entry){.input = own->input,

                         .split = own->base.split,
                         .cells = {[CELL_LABEL] = span_of(own->base.label)}};
}

static navpack_status encode_text(encoder *own, const char *instruction, span *cells,
                                  navpack_error *error)
{
    TRY(tokenizer_prepare(own->rules, span_of(instruction), &own->text, error));
    cells[FIELD_INSTRUCTION] = buffer_span(&own->text.instruction);
    cells[FIELD_COMMAND] = buffer_span(&own->text.words);
    /* The sample has these too, but they must wait for the vocabulary. */
    cells[FIELD_TOKEN_IDS] = cells[FIELD_LENGTH] = cells[FIELD_FULL_LENGTH] = span_of("");
    return NAVPACK_OK;
}

static span position_of(point at, int64_t out[2])
{
    out[0] = number_truncate(at.row);
    out[1] = number_truncate(at.column);
    return (span){out, 2 * sizeof *out};
}

/* `ends` is where the start and the goal are kept. */
static navpack_status encode_route(encoder *own, const sample *item, int64_t ends[2][2],
                                   span *cells, navpack_error *error)
{
    static const bool no = false;
    const point *points = item->path.data;
    const point last =
        item->start_only ? (point){-1, -1} : points[item->path.size / sizeof *points - 1];
    cells[FIELD_PATH] = (span){points, item->start_only ? 0 : item->path.size};
    TRY(mask_draw(&own->style, cells[FIELD_PATH], &own->canvas, &own->runs, error));
    cells[FIELD_MASK_RUNS] = buffer_span(&own->runs);
    cells[FIELD_START] = position_of(points[0], ends[0]);
    cells[FIELD_GOAL] = position_of(last, ends[1]);
    cells[FIELD_TRANSFORM] = (span){&item->to_pixels, sizeof item->to_pixels};
    cells[FIELD_HAS_PATH] = (span){item->start_only ? &no : NULL, sizeof no};
    return NAVPACK_OK;
}

/* `losses` is where those are kept. */
static void encode_rasters(const sample *item, map_fit fit, unsigned *losses, span *cells)
{
    const layer_set *layers = &item->layers;
    const tiles_name *shape = item->map ? &item->map->tiles : layers->count ? layers->files : NULL;
    *losses = item->losses;
    if (item->map) {
        cells[FIELD_MAP] = (span){&item->map->name, sizeof item->map->name};
        cells[FIELD_MAP_NAME] = span_of(item->map_name ? item->map_name : "");
        cells[FIELD_TILES] = (span){fit == FIT_NATIVE ? shape : NULL, sizeof *shape};
        *losses |= item->map->loss ? 1U << item->map->loss : 0;
    }
    if (layers->count > 0) {
        cells[FIELD_LAYERS] = (span){layers->files, layers->count * sizeof *layers->files};
        cells[CELL_LAYER_FORMS] = (span){layers->forms, layers->count * sizeof *layers->forms};
    }
    if (shape && fit == FIT_STRETCH &&
        frame_shapes_differ((double)shape->width / (double)shape->height, 1))
        *losses |= 1U << LOSS_SHAPE;
    cells[CELL_MAP_LOSSES] = (span){*losses ? losses : NULL, sizeof *losses};

    /* These two help a crop, but would change the bytes of a pack that is otherwise version 1. */
    if (fit == FIT_STRETCH && layers->count == 0 && !cells[FIELD_SCORING].data)
        return;
    cells[FIELD_MAP_CORNER] = (span){shape ? &item->corner : NULL, sizeof item->corner};
    cells[FIELD_START_POINT] = (span){item->path.size ? item->path.data : NULL, sizeof(point)};
}

static navpack_status add(sink *to, const sample *item, navpack_error *error)
{
    encoder *own = (encoder *)to;
    spool_entry entry = entry_of(own);
    span *cells = entry.cells;
    int64_t ends[2][2];
    unsigned losses;
    memcpy(cells, item->cells, sizeof item->cells);
    entry.numbered = item->numbered;
    cells[CELL_LOCATION] = span_of(own->location);
    cells[CELL_DETAIL] = item->notes.size ? item->notes : (span){0};
    cells[FIELD_ID] = span_of(item->id);
    cells[FIELD_TAGS] = cells[FIELD_TAGS].size ? cells[FIELD_TAGS] : span_of("");
    cells[FIELD_META] = cells[FIELD_META].size ? cells[FIELD_META] : span_of("{}");
    cells[CELL_GIVEN_HEADING] = (span){item->given_heading, sizeof *item->given_heading};
    if (item->instruction)
        TRY(encode_text(own, item->instruction, cells, error));
    if (item->path.size > 0)
        TRY(encode_route(own, item, ends, cells, error));
    encode_rasters(item, (map_fit)own->maps->options->source.fit, &losses, cells);
    if (item->steps.count > 0) {
        TRY(step_cell_write(&item->steps, &own->steps, error));
        cells[CELL_STEPS] = buffer_span(&own->steps);
    }
    for (size_t i = 0; i < item->steps.count; i++) {
        if (!item->steps.arrays[i].is_single)
            cells[FIELD_STEP_LENGTH] = (span){&item->steps.length, sizeof item->steps.length};
    }
    if (own->checker)
        TRY_AT(schema_check_sample(own->checker, &entry, error), error, "%s", own->location);
    spool_put(own->out, &entry);
    own->samples++;
    return buffer_status(own->out, error);
}

static navpack_status skip(sink *to, const char *reason, const char *detail, navpack_error *error)
{
    const encoder *own = (encoder *)to;
    spool_entry entry = entry_of(own);
    entry.cells[CELL_REASON] = span_of(reason);
    entry.cells[CELL_DETAIL] = span_of(own->corpus ? source_relative(own->corpus, detail) : detail);
    spool_put(own->out, &entry);
    return buffer_status(own->out, error);
}

encoder encoder_new(const tokenizer *rules, map_store *maps)
{
    return (encoder){.base = {.skips_bad = maps->options->source.skip_bad,
                              .looks_for = looks_for,
                              .store_pixels = store_pixels,
                              .store_map = store_map,
                              .store_made = store_made,
                              .store_layer = store_layer,
                              .add = add,
                              .skip = skip},
                     .rules = rules,
                     .style = options_mask_style(maps->options),
                     .maps = maps};
}

void encoder_free(encoder *own)
{
    map_workspace_free(&own->map_memory);
    tokenized_free(&own->text);
    buffer_free(&own->canvas);
    buffer_free(&own->runs);
    buffer_free(&own->steps);
}
