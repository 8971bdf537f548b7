/* The new inputs become a dataset of one sample, which the reader's own code makes into a batch. */
#include <math.h>
#include <stdlib.h>

#include <navpack/prepare.h>

#include "base/limits.h"
#include "base/number.h"
#include "codec/utf8.h"
#include "dataset/single_sample.h"
#include "pack/pack.h"
#include "reader/batch_job.h"
#include "reader/new_rasters.h"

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

/* For a corpus that has one scale, whose maps cover the square that it scales to. */
static void place_by_scale(preparation *job, point given, int size)
{
    const double rows = job->pack->manifest->settings.scale * (job->placed.corner.row / size);
    const double columns = job->pack->manifest->settings.scale * (job->placed.corner.column / size);
    job->placed.to_pixels = affine_scaling(rows, columns);
    job->start_point =
        (point){point_saturate(given.row * rows), point_saturate(given.column * columns)};
}

static navpack_status prepare_place(preparation *job, navpack_error *error)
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
        place_by_scale(job, given, pack->mask.size);

    job->start[0] = number_truncate(job->start_point.row);
    job->start[1] = number_truncate(job->start_point.column);
    job->cells[FIELD_START] = (span){job->start, sizeof job->start};
    job->cells[FIELD_START_POINT] = (span){&job->start_point, sizeof job->start_point};
    job->cells[FIELD_HEADING] = (span){&job->placed.heading, sizeof job->placed.heading};
    job->cells[FIELD_HAS_PATH] = (span){"\0", 1};
    job->cells[FIELD_TRANSFORM] = (span){&job->placed.to_pixels, sizeof job->placed.to_pixels};
    return NAVPACK_OK;
}

/* A trainer may pass on its options whole, so what the input cannot give is left out, not refused.
 */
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
    job->batch.rows[0].valid = true;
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
    TRY(prepare_place(job, error));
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
