/* navpack_pack_prepare. The new inputs become a dataset of one sample, and the reader's own code
 * makes that into a batch. So inference gets exactly what training got. */
#include <math.h>
#include <stdlib.h>

#include <navpack/prepare.h>

#include "base/limits.h"
#include "base/number.h"
#include "codec/layer.h"
#include "codec/utf8.h"
#include "dataset/single_sample.h"
#include "pack/pack.h"
#include "raster/fit.h"
#include "raster/frame.h"
#include "raster/pyramid.h"
#include "reader/batch_job.h"

/* The input's map and layers, decoded. In each array, slot 0 is for the map and the following slots
 * are for the layers. */
typedef struct new_rasters {
    frame ground;
    pyramid pyramids[1 + LIMIT_LAYERS];
    tile_file_ref names[1 + LIMIT_LAYERS];
    buffer files[1 + LIMIT_LAYERS];
    fit_scratch fitting;
    arena memory;
} new_rasters;

/* A raster's tile name is its slot number, which is how single_sample finds it. */
static void set_raster(new_rasters *rasters, size_t slot, const image *full)
{
    rasters->pyramids[slot].levels[0] = *full;
    rasters->names[slot] = (tile_file_ref){{{(uint8_t)slot}}, full->height, full->width};
}

static navpack_status load_map(new_rasters *rasters, const pack_settings *pack,
                               const navpack_input *input, span *cells, navpack_error *error)
{
    image given, original = {.channels = pack->channels}, fitted;
    if (input->image_path) {
        TRY(file_read(input->image_path, rasters->files, error));
        TRY_AT(fit_decode(buffer_span(rasters->files), &rasters->fitting, &original, error), error,
               "%s", input->image_path);
    } else {
        TRY(fit_wrap_pixels(input->pixels, input->width, input->height, input->channels, &given,
                            error));
        TRY(fit_channels(&given, &rasters->fitting, &original, error));
    }
    TRY(fit_canvas(&original, pack->fit, pack->mask.size, &rasters->fitting, &fitted, error));
    frame_set_map(&rasters->ground, original.width, original.height);
    set_raster(rasters, 0, &original);
    cells[FIELD_MAP] = (span){fitted.pixels, image_bytes(&fitted)};
    cells[FIELD_TILES] = (span){rasters->names, sizeof *rasters->names};
    return NAVPACK_OK;
}

static navpack_status load_layer(new_rasters *rasters, const navpack_layer *given,
                                 const layer_form *wanted, size_t slot, navpack_error *error)
{
    layer found;
    if (given->path) {
        TRY(file_read(given->path, &rasters->files[slot], error));
        TRY_AT(layer_decode(buffer_span(&rasters->files[slot]), &rasters->memory, &found, error),
               error, "%s", given->path);
    } else {
        TRY(given->array ? layer_of_array(given->array, &found, error)
                         : FAIL_USAGE(error, "it has neither a path nor an array"));
    }
    if (found.dtype != wanted->dtype || found.depth != wanted->depth) {
        error_format(error, NAVPACK_ERROR_USAGE, "it is ");
        layer_form_describe(&(layer_form){.dtype = found.dtype, found.depth}, error);
        error_append(error, ", but in the pack ");
        layer_form_describe(wanted, error);
        error_append(error, "; convert it to that");
        return NAVPACK_ERROR_USAGE;
    }
    set_raster(rasters, slot, &found.values);
    return frame_add_layer(&rasters->ground, found.values.width, found.values.height, error);
}

static navpack_status load_layers(new_rasters *rasters, const schema *columns,
                                  const navpack_layer *layers, navpack_error *error)
{
    for (const navpack_layer *given = layers; given->name; given++) {
        size_t i;
        if (!schema_find_layer(columns, given->name, &i))
            return FAIL_USAGE(error, "the pack has no layer \"%.80s\"", given->name);
        TRY_AT(load_layer(rasters, given, &columns->layers[i], 1 + i, error), error,
               "the layer \"%s\"", given->name);
    }
    for (size_t i = 0; i < columns->layer_count; i++) {
        if (rasters->names[1 + i].width == 0)
            return FAIL_USAGE(error, "the layer \"%s\" is missing; give all of the pack's, or none",
                              columns->layers[i].name);
    }
    return NAVPACK_OK;
}

/* Sets the cells of the map and of the layers, if the input has them. */
static navpack_status new_rasters_load(new_rasters *rasters, const manifest *pack,
                                       const navpack_input *input, span *cells,
                                       navpack_error *error)
{
    if (input->image_path || input->pixels)
        TRY(load_map(rasters, &pack->settings, input, cells, error));
    if (!input->layers || !input->layers->name)
        return NAVPACK_OK;
    cells[FIELD_LAYERS] =
        (span){rasters->names + 1, pack->schema.layer_count * sizeof *rasters->names};
    return load_layers(rasters, &pack->schema, input->layers, error);
}

/* Makes the map's smaller levels, which only a crop needs. */
static navpack_status new_rasters_complete_map(new_rasters *rasters, navpack_error *error)
{
    const image full = rasters->pyramids->levels[0];
    return pyramid_make(rasters->pyramids, &full, pyramid_level_count(&full), error);
}

static void new_rasters_free(new_rasters *rasters)
{
    for (size_t i = 0; i < COUNT_OF(rasters->files); i++)
        buffer_free(&rasters->files[i]);
    buffer_free(&rasters->pyramids->smaller);
    fit_scratch_free(&rasters->fitting);
    arena_free(&rasters->memory);
}

typedef struct preparation {
    const navpack_pack *pack;
    navpack_input input;
    new_rasters rasters;
    tokenized text;
    placement placed;
    point start_point;
    int64_t start[2];
    span cells[MAX_FIELDS];
    single_sample sample;
    reader_config config;
    reader_context context;
    batch_job batch;
} preparation;

static navpack_status prepare_text(preparation *job, navpack_error *error)
{
    const manifest *pack = job->pack->manifest;
    const span text = span_of(job->input.instruction);
    TRY_AT(utf8_check(text, error), error, "the instruction");
    TRY(tokenizer_run(&pack->settings.tokenizer, &job->pack->words, text,
                      (size_t)pack->settings.max_len, &job->text, error));
    job->cells[FIELD_INSTRUCTION] = buffer_span(&job->text.instruction);
    job->cells[FIELD_COMMAND] = buffer_span(&job->text.words);
    job->cells[FIELD_TOKEN_IDS] = buffer_span(&job->text.ids);
    return NAVPACK_OK;
}

/* For a corpus with a fixed number of pixels in a unit, such as DRIF's. Its maps all cover the same
 * square. */
static void apply_fixed_scale(preparation *job, point given, int size)
{
    const double rows = job->pack->manifest->settings.scale * (job->placed.corner.row / size);
    const double columns = job->pack->manifest->settings.scale * (job->placed.corner.column / size);
    job->placed.to_pixels = affine_scaling(rows, columns);
    job->start_point =
        (point){point_saturate(given.row * rows), point_saturate(given.column * columns)};
}

static navpack_status prepare_start(preparation *job, navpack_error *error)
{
    const navpack_input *input = &job->input;
    const pack_settings *pack = &job->pack->manifest->settings;
    const point given = input->start ? (point){input->start[0], input->start[1]} : (point){0, 0};
    job->start_point = given;
    job->placed = frame_to_canvas(&job->rasters.ground, pack->fit, pack->mask.size,
                                  &job->start_point, 1, input->heading ? *input->heading : NAN);
    job->cells[FIELD_MAP_CORNER] = (span){&job->placed.corner, sizeof job->placed.corner};
    if (!input->start)
        return NAVPACK_OK;
    if (!isfinite(given.row) || !isfinite(given.column) ||
        (input->heading && isinf(*input->heading)))
        return FAIL_USAGE(error, "the start and the heading must be finite");
    if (pack->scale > 0 && !input->bounds)
        apply_fixed_scale(job, given, pack->mask.size);

    job->start[0] = number_truncate(job->start_point.row);
    job->start[1] = number_truncate(job->start_point.column);
    job->cells[FIELD_START] = (span){job->start, sizeof job->start};
    job->cells[FIELD_START_POINT] = (span){&job->start_point, sizeof job->start_point};
    job->cells[FIELD_HEADING] = (span){&job->placed.heading, sizeof job->placed.heading};
    job->cells[FIELD_HAS_PATH] = (span){"\0", 1};
    job->cells[FIELD_TRANSFORM] = (span){&job->placed.to_pixels, sizeof job->placed.to_pixels};
    return NAVPACK_OK;
}

/* A program may pass its training options unchanged. So an output that the input cannot give, such
 * as the mask, is left out and is not an error. */
static void drop_missing_outputs(reader_config *config, const span *cells)
{
    FOR_EACH_OUTPUT (tensor, &config->outputs)
        tensor->chosen = output_has_field(tensor) ? cells[tensor->field].data != NULL
                                                  : tensor->kind == OUTPUT_VALID;
    outputs_keep_chosen(&config->outputs);
    config_choose_reads(config);
}

static navpack_status make_batch(preparation *job, const navpack_reader_options *options,
                                 navpack_error *error)
{
    dataset *sample =
        single_sample_init(&job->sample, job->pack->manifest, &job->pack->words, job->cells);
    job->sample.rasters = job->rasters.pyramids;
    TRY(config_make(&job->config, sample, options, error));
    if (job->config.crops && !job->input.start)
        return FAIL_USAGE(error, "a crop needs a start");
    if (job->config.options.augment)
        return FAIL_USAGE(error, "a prepared batch cannot be augmented");
    job->config.options.cache_bytes = 0;
    drop_missing_outputs(&job->config, job->cells);
    if (job->config.tiled_maps)
        TRY(new_rasters_complete_map(&job->rasters, error));
    TRY(reader_context_open(&job->context, &job->config, error));
    TRY(batch_job_begin(&job->batch, &job->context, 1, error));
    job->batch.draft.rows[0].valid = true;
    TRY(batch_job_reserve(&job->batch, error));
    return batch_job_run(&job->batch, error);
}

static navpack_status prepare(preparation *job, const navpack_input *given,
                              const navpack_reader_options *options, navpack_error *error)
{
    navpack_input *input = &job->input;
    frame *ground = &job->rasters.ground;
    if (!given || (given->struct_size != sizeof *input &&
                   given->struct_size != offsetof(navpack_input, layers)))
        return FAIL_USAGE(
            error,
            "the input must start as this release's NAVPACK_INPUT_INIT, or an earlier one's");
    memcpy(input, given, given->struct_size);
    ground->has_bounds = input->bounds && (input->start || input->layers);
    if (ground->has_bounds && map_bounds_make(input->bounds, &ground->bounds, NULL) != NAVPACK_OK)
        return FAIL_USAGE(
            error, "the bounds must be finite and enclose an area: [left, top, right, bottom]");
    TRY(new_rasters_load(&job->rasters, job->pack->manifest, input, job->cells, error));
    if (input->instruction)
        TRY(prepare_text(job, error));
    TRY(prepare_start(job, error));
    return make_batch(job, options, error);
}

navpack_status navpack_pack_prepare(const navpack_pack *pack, const navpack_input *input,
                                    const navpack_reader_options *options, navpack_batch **batch,
                                    navpack_error *error)
{
    preparation *job = calloc(1, sizeof *job);
    *batch = NULL;
    if (!job)
        return FAIL_MEMORY(error);
    job->pack = pack;

    const navpack_status status = prepare(job, input, options, error);
    if (status == NAVPACK_OK)
        *batch = batch_job_take(&job->batch);
    batch_job_free(&job->batch);
    reader_context_close(&job->context);
    config_free(&job->config);
    tokenized_free(&job->text);
    new_rasters_free(&job->rasters);
    free(job);
    return status;
}
