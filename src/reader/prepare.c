/* The new inputs become a dataset of one sample, which the reader's own code makes into a batch. */
#include <math.h>
#include <stdlib.h>

#include <navpack/prepare.h>

#include "base/limits.h"
#include "base/number.h"
#include "codec/utf8.h"
#include "dataset/single_sample.h"
#include "pack/pack.h"
#include "raster/fit.h"
#include "raster/map_bounds.h"
#include "reader/batch_job.h"

typedef struct preparation {
    const navpack_pack *pack;
    const navpack_input *input;
    buffer file;
    fit_scratch fitting;
    image map;
    map_bounds image_edges;
    tokenized text;
    affine to_pixels;
    int64_t start[2];
    float heading;
    span cells[MOST_FIELDS];
    single_sample sample;
    reader_config config;
    reader_context context;
    batch_job batch;
} preparation;

static navpack_status prepare_map(preparation *job, navpack_error *error)
{
    const navpack_input *input = job->input;
    png_file png = {.width = job->map.width, .height = job->map.height};
    if (input->image_path) {
        TRY(file_read(input->image_path, &job->file, error));
        TRY_AT(png_file_inspect(buffer_span(&job->file), &png, error), error, "%s",
               input->image_path);
        TRY_AT(fit_png(&png, &job->fitting, &job->map, error), error, "%s", input->image_path);
    } else if (input->pixels) {
        image given;
        TRY(fit_describe(input->pixels, input->width, input->height, input->channels, &given,
                         error));
        TRY(fit_pixels(&given, &job->fitting, &job->map, error));
        png = (png_file){.width = given.width, .height = given.height};
    }
    job->image_edges = map_bounds_of_pixels(png.width, png.height);
    return NAVPACK_OK;
}

static navpack_status prepare_text(preparation *job, navpack_error *error)
{
    const manifest *pack = job->pack->manifest;
    const span text = span_of(job->input->instruction);
    TRY_AT(utf8_check(text, error), error, "the instruction");
    TRY(tokenizer_run(&pack->settings.tokenizer, &job->pack->words, text,
                      (size_t)pack->settings.max_len, &job->text, error));
    job->cells[FIELD_INSTRUCTION] = buffer_span(&job->text.instruction);
    job->cells[FIELD_COMMAND] = buffer_span(&job->text.words);
    job->cells[FIELD_TOKEN_IDS] = buffer_span(&job->text.ids);
    return NAVPACK_OK;
}

static navpack_status prepare_start(preparation *job, navpack_error *error)
{
    const navpack_input *input = job->input;
    const double scale = job->pack->manifest->settings.scale;
    point start = {input->start[0], input->start[1]};
    map_bounds edges = job->image_edges;
    if (!isfinite(start.row) || !isfinite(start.column) ||
        (input->heading && isinf(*input->heading)))
        return FAIL_USAGE(error, "the start and the heading must be finite");
    if (input->bounds && map_bounds_make(input->bounds, &edges, NULL) != NAVPACK_OK)
        return FAIL_USAGE(
            error, "the bounds must be finite and enclose an area: [left, top, right, bottom]");
    if (scale > 0 && !input->bounds) {
        job->to_pixels = (affine){{scale, 0, 0}, {0, scale, 0}};
        start = (point){point_saturate(start.row * scale), point_saturate(start.column * scale)};
    } else {
        job->to_pixels = map_bounds_apply(&edges, job->map.width, &start, 1);
    }
    job->start[0] = number_truncate(start.row);
    job->start[1] = number_truncate(start.column);
    job->heading = map_bounds_heading(&job->image_edges, input->heading ? *input->heading : NAN);
    job->cells[FIELD_START] = (span){job->start, sizeof job->start};
    job->cells[FIELD_HEADING] = (span){&job->heading, sizeof job->heading};
    job->cells[FIELD_HAS_PATH] = (span){"\0", 1};
    job->cells[FIELD_TRANSFORM] = (span){&job->to_pixels, sizeof job->to_pixels};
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
    job->cells[FIELD_MAP] = (span){job->map.pixels, image_bytes(&job->map)};
    dataset *sample =
        single_sample_init(&job->sample, job->pack->manifest, &job->pack->words, job->cells);
    TRY(config_make(&job->config, sample, options, error));
    if (job->config.options.augment)
        return FAIL_USAGE(error, "a prepared batch cannot be augmented");
    job->config.options.cache_bytes = 0;
    drop_missing_outputs(&job->config, job->cells);
    TRY(reader_context_open(&job->context, &job->config, error));
    TRY(batch_job_begin(&job->batch, &job->context, 1, error));
    job->batch.rows[0].valid = true;
    TRY(batch_job_reserve(&job->batch, error));
    return batch_job_run(&job->batch, error);
}

static navpack_status prepare(preparation *job, const navpack_reader_options *options,
                              navpack_error *error)
{
    if (!job->input || job->input->struct_size != sizeof *job->input)
        return FAIL_USAGE(
            error,
            "the input must start as this release's NAVPACK_INPUT_INIT, or an earlier one's");
    job->map = settings_map_shape(&job->pack->manifest->settings);
    TRY(prepare_map(job, error));
    if (job->input->instruction)
        TRY(prepare_text(job, error));
    if (job->input->start)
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
    job->input = input;
    const navpack_status status = prepare(job, options, error);
    if (status == NAVPACK_OK)
        *batch = batch_job_take(&job->batch);
    batch_job_free(&job->batch);
    reader_context_close(&job->context);
    config_free(&job->config);
    tokenized_free(&job->text);
    fit_scratch_free(&job->fitting);
    buffer_free(&job->file);
    free(job);
    return status;
}
