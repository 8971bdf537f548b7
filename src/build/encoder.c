#include "build/encoder.h"

#include "base/number.h"
#include "build/fingerprints.h"
#include "raster/frame.h"

static navpack_status store_map(sink *base, const char *path, stored_map *out, navpack_error *error)
{
    encoder *enc = (encoder *)base;
    return map_store_file(enc->maps, &enc->map_memory, path, out, error);
}

static navpack_status store_pixels(sink *base, const image *picture, stored_map *out,
                                   navpack_error *error)
{
    encoder *enc = (encoder *)base;
    return map_store_pixels(enc->maps, &enc->map_memory, picture, out, error);
}

static navpack_status store_made(sink *base, const map_maker *maker, stored_map *out,
                                 navpack_error *error)
{
    encoder *enc = (encoder *)base;
    return map_store_made(enc->maps, &enc->map_memory, maker, out, error);
}

static navpack_status store_layer(sink *base, const navpack_layer *given, stored_map *out,
                                  navpack_error *error)
{
    encoder *enc = (encoder *)base;
    return map_store_layer(enc->maps, &enc->map_memory, given, out, error);
}

static void note_dependency(sink *base, const char *path)
{
    const encoder *enc = (encoder *)base;
    if (enc->fingerprints)
        fingerprints_add(enc->fingerprints, path, source_relative(enc->corpus, path));
}

/* Returns an entry with the members that samples and skipped inputs have in common. */
static spool_entry new_entry(const encoder *enc)
{
    return (spool_entry){.input = enc->input,
                         .split = enc->base.split,
                         .cells = {[CELL_LABEL] = span_of(enc->base.label)}};
}

static navpack_status encode_text(encoder *enc, const char *instruction, span *cells,
                                  navpack_error *error)
{
    TRY(tokenizer_prepare(enc->rules, span_of(instruction), &enc->text, error));
    cells[FIELD_INSTRUCTION] = buffer_span(&enc->text.instruction);
    cells[FIELD_COMMAND] = buffer_span(&enc->text.words);
    /* Mark these fields as present. finalize fills them in once the vocabulary is known. */
    cells[FIELD_TOKEN_IDS] = cells[FIELD_LENGTH] = cells[FIELD_FULL_LENGTH] = span_of("");
    return NAVPACK_OK;
}

/* Files often pad their ids to one length, so any padding at the end is removed. */
static navpack_status take_token_ids(const encoder *enc, span given, span *cells,
                                     navpack_error *error)
{
    const int32_t *ids = given.data, known = enc->rules->given_count;
    size_t count = given.size / sizeof *ids;
    if (!ids)
        return FAIL_DATA(error, "--tokenizer given needs token ids, and the sample has none");
    while (count > 0 && ids[count - 1] == enc->rules->padding_id)
        count--;
    for (size_t i = 0; known > 0 && i < count; i++) {
        if (ids[i] >= known)
            return FAIL_DATA(error, "it has the token id %d, but --vocab lists only %d tokens",
                             ids[i], known);
    }
    cells[FIELD_TOKEN_IDS] = (span){ids, count * sizeof *ids};
    return NAVPACK_OK;
}

static span position_of(point position, int64_t out[2])
{
    out[0] = number_truncate(position.row);
    out[1] = number_truncate(position.column);
    return (span){out, 2 * sizeof *out};
}

/* `ends` is storage for the start and goal positions, and must outlive `cells`. */
static navpack_status encode_route(encoder *enc, const sample *item, int64_t ends[2][2],
                                   span *cells, navpack_error *error)
{
    static const bool no = false;
    const point *points = item->path.data;
    const point last =
        item->start_only ? (point){-1, -1} : points[item->path.size / sizeof *points - 1];
    cells[FIELD_PATH] = (span){points, item->start_only ? 0 : item->path.size};
    if (!item->without_mask) {
        TRY(mask_draw(&enc->style, cells[FIELD_PATH], &enc->canvas, &enc->runs, error));
        cells[FIELD_MASK_RUNS] = buffer_span(&enc->runs);
    }
    cells[FIELD_START] = position_of(points[0], ends[0]);
    cells[FIELD_GOAL] = position_of(last, ends[1]);
    cells[FIELD_TRANSFORM] = (span){&item->to_pixels, sizeof item->to_pixels};
    cells[FIELD_HAS_PATH] = (span){item->start_only ? &no : NULL, sizeof no};
    return NAVPACK_OK;
}

/* Sets the cells for the map and the layers. `losses` is storage for CELL_MAP_LOSSES, and must
 * outlive `cells`. */
static void encode_rasters(const sample *item, map_fit fit, unsigned *losses, span *cells)
{
    const layer_set *layers = &item->layers;
    const tile_file_ref *shape = item->map       ? &item->map->tiles
                                 : layers->count ? layers->files
                                                 : NULL;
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

    /* Crops use the next two fields. Leave them out of a pack that could otherwise be format
     * version 1, because they would change its bytes. */
    if (fit == FIT_STRETCH && layers->count == 0 && !cells[FIELD_SCORING].data)
        return;
    cells[FIELD_MAP_CORNER] = (span){shape ? &item->corner : NULL, sizeof item->corner};
    cells[FIELD_START_POINT] = (span){item->path.size ? item->path.data : NULL, sizeof(point)};
}

static navpack_status add(sink *base, const sample *item, navpack_error *error)
{
    encoder *enc = (encoder *)base;
    spool_entry entry = new_entry(enc);
    span *cells = entry.cells;
    int64_t ends[2][2];
    unsigned losses;
    memcpy(cells, item->cells, sizeof item->cells);
    entry.numbered = item->numbered;
    entry.origin = item->lacks_id ? ENTRY_WITHOUT_ID : ENTRY_NEW;
    cells[CELL_LOCATION] = span_of(enc->location);
    cells[CELL_DETAIL] = item->notes.size ? item->notes : (span){0};
    cells[FIELD_ID] = span_of(item->id);
    cells[FIELD_TAGS] = cells[FIELD_TAGS].size ? cells[FIELD_TAGS] : span_of("");
    cells[FIELD_META] = cells[FIELD_META].size ? cells[FIELD_META] : span_of("{}");
    cells[CELL_GIVEN_HEADING] = (span){item->given_heading, sizeof *item->given_heading};
    const bool given_ids = enc->rules->kind == TOKENIZER_GIVEN;
    if (item->instruction || given_ids)
        TRY(encode_text(enc, item->instruction ? item->instruction : "", cells, error));
    if (given_ids)
        TRY_AT(take_token_ids(enc, item->token_ids, cells, error), error, "%s", enc->location);
    if (item->path.size > 0)
        TRY(encode_route(enc, item, ends, cells, error));
    encode_rasters(item, (map_fit)enc->maps->options->source.fit, &losses, cells);
    if (item->steps.count > 0) {
        TRY(spool_pack_arrays(&item->steps, &enc->steps, error));
        cells[CELL_STEPS] = buffer_span(&enc->steps);
    }
    for (size_t i = 0; i < item->steps.count; i++) {
        if (!item->steps.arrays[i].is_single)
            cells[FIELD_STEP_LENGTH] = (span){&item->steps.length, sizeof item->steps.length};
    }
    if (enc->checker)
        TRY_AT(schema_check_sample(enc->checker, &entry, error), error, "%s", enc->location);
    spool_put(enc->out, &entry);
    enc->samples++;
    return buffer_status(enc->out, error);
}

static navpack_status skip(sink *base, const char *reason, const char *detail, navpack_error *error)
{
    const encoder *enc = (encoder *)base;
    spool_entry entry = new_entry(enc);
    entry.cells[CELL_REASON] = span_of(reason);
    entry.cells[CELL_DETAIL] = span_of(enc->corpus ? source_relative(enc->corpus, detail) : detail);
    spool_put(enc->out, &entry);
    return buffer_status(enc->out, error);
}

encoder encoder_new(const tokenizer *rules, map_store *maps)
{
    return (encoder){.base = {.skips_bad = maps->options->source.skip_bad,
                              .note_dependency = note_dependency,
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

void encoder_free(encoder *enc)
{
    map_workspace_free(&enc->map_memory);
    tokenized_free(&enc->text);
    buffer_free(&enc->canvas);
    buffer_free(&enc->runs);
    buffer_free(&enc->steps);
}
