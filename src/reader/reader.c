#include "reader/reader_private.h"

#include <math.h>
#include <stdlib.h>

#include "dataset/mix.h"
#include "dataset/pack_split.h"
#include "os/process.h"
#include "reader/feature_tensors.h"
#include "reader/normalize.h"
#include "reader/warnings.h"
#include "text/string_list.h"

/* Threads do not survive a fork, and any of them may have held a lock. So a forked child leaves
 * the inherited prefetcher untouched, and opens one of its own. */
navpack_status reader_need_prefetcher(navpack_reader *reader, navpack_error *error)
{
    if (reader->reading && reader->process == process_id())
        return FAIL_USAGE(error, "an allocator cannot use the reader that it allocates for");
    reader->reading = false;
    if (reader->ahead && reader->process == process_id())
        return NAVPACK_OK;
    reader->process = process_id();
    return prefetcher_open(&reader->ahead, &reader->config, &reader->index, &reader->order, error);
}

/* Returns the first item that belongs to this part of a mix, or to a later part. Items are sorted
 * by part. */
static uint64_t first_item(const sample_index *index, size_t part)
{
    uint64_t low = 0, high = index->items;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (dataset_origin(index->config->samples, sample_index_item(index, middle).sample).part <
            part)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Divides each epoch among the parts of a mix, in proportion to their weights. */
static navpack_status assign_quotas(navpack_reader *reader, navpack_error *error)
{
    const sample_index *index = &reader->index;
    const dataset *samples = index->config->samples;
    if (!samples->weights)
        return NAVPACK_OK;
    part_quota *quotas = ARENA_NEW(&reader->config.memory, part_quota, samples->part_count);
    if (!quotas)
        return FAIL_MEMORY(error);
    double total = 0, so_far = 0;
    for (size_t i = 0; i < samples->part_count; i++)
        total += samples->weights[i];

    /* Rounding the running sum keeps each quota within one sample of its weight, and makes the
     * quotas add up to exactly one epoch. */
    uint64_t taken = 0;
    for (size_t i = 0; i < samples->part_count; i++) {
        so_far += samples->weights[i];
        const uint64_t first = first_item(index, i),
                       end = (uint64_t)round(so_far / total * (double)index->items);
        quotas[i] = (part_quota){first, first_item(index, i + 1) - first, end - taken};
        taken = end;
        if (samples->weights[i] == 0 || index->items == 0)
            continue;
        if (quotas[i].items == 0)
            return FAIL_USAGE(error,
                              "part %zu of the mix has a weight, and no samples to give; name "
                              "another split of it, as (pack, split), or give it the weight 0",
                              i);
        if (quotas[i].draws == 0)
            config_warn(&reader->config,
                        "part %zu of the mix never comes: its weight is worth less than one sample "
                        "of an epoch",
                        i);
    }
    reader->order.quotas = quotas;
    return buffer_status(&reader->config.warnings, error);
}

static navpack_status set_up(navpack_reader *reader, const navpack_reader_options *given,
                             navpack_error *error)
{
    TRY(config_make(&reader->config, reader->samples, given, error));
    TRY(normalize_outputs(&reader->config, error));
    TRY(feature_tensors_open(&reader->config, error));
    TRY(sample_index_make(&reader->index, &reader->config, error));
    TRY(warnings_check_samples(&reader->config, error));
    TRY(warnings_check_cache(&reader->config, error));
    if (outputs_have(&reader->config.outputs, OUTPUT_MAP_INDEX))
        TRY(map_table_scan(&reader->config.map_numbers, reader->samples, NULL, error));
    const navpack_reader_options *options = &reader->config.options;
    reader->order = (sampler){
        .items = reader->index.items,
        .batch_size = (uint64_t)options->batch_size,
        .world_size = (uint64_t)options->world_size,
        .rank = (uint64_t)options->rank,
        .seed = options->seed,
        .limit = options->limit,
        .shuffle = options->shuffle,
        .drop_last = options->drop_last,
        .even_batches = options->even_batches,
        .full_batches = options->static_shapes,
    };
    return assign_quotas(reader, error);
}

/* The new reader owns the dataset. On failure the dataset is closed. */
static navpack_status open_over(navpack_reader **reader, dataset *samples,
                                const navpack_reader_options *options, navpack_error *error)
{
    navpack_reader *opened = calloc(1, sizeof *opened);
    if (!opened) {
        dataset_close(samples);
        return FAIL_MEMORY(error);
    }
    opened->samples = samples;
    const navpack_status status = set_up(opened, options, error);
    if (status == NAVPACK_OK)
        *reader = opened;
    else
        navpack_reader_close(opened);
    return status;
}

navpack_status navpack_reader_open(navpack_reader **reader, const char *pack, const char *split,
                                   const navpack_reader_options *options, navpack_error *error)
{
    *reader = NULL;
    if (!pack || !split)
        return FAIL_USAGE(error, "a reader needs a pack's folder and the name of a split");
    dataset *samples;
    TRY(pack_split_open(&samples, pack, split, error));
    return open_over(reader, samples, options, error);
}

navpack_status navpack_reader_open_mix(navpack_reader **reader, const char *const *packs,
                                       const char *const *splits, const double *weights,
                                       size_t count, const navpack_reader_options *options,
                                       navpack_error *error)
{
    dataset *samples;
    *reader = NULL;
    TRY(mix_open(&samples, packs, splits, weights, count, error));
    return open_over(reader, samples, options, error);
}

void navpack_reader_close(navpack_reader *reader)
{
    if (!reader)
        return;
    if (reader->process == process_id())
        prefetcher_close(reader->ahead);
    buffer_free(&reader->state);
    sample_index_free(&reader->index);
    config_free(&reader->config);
    dataset_close(reader->samples);
    free(reader);
}

void reader_begin_pass(navpack_reader *reader)
{
    if (reader->begun && !reader->restored)
        reader->at = (sampler_position){reader->at.epoch + 1, 0};
    reader->begun = true;
    reader->ended = false;
}

navpack_status navpack_reader_next_within(navpack_reader *reader, navpack_batch **batch,
                                          int milliseconds, navpack_error *error)
{
    *batch = NULL;
    if (!reader->begun || reader->ended)
        reader_begin_pass(reader);
    reader->restored = false;
    const uint64_t step_size = sampler_step_size(&reader->order, reader->at.position);
    if (step_size == 0) {
        reader->ended = true;
        return NAVPACK_END;
    }
    TRY(reader_need_prefetcher(reader, error));
    const sampler_position at = reader->at;
    reader->reading = true;
    const navpack_status status = prefetcher_take(reader->ahead, at, milliseconds, batch, error);
    reader->reading = false;
    if (status == NAVPACK_OK)
        reader->at = (sampler_position){at.epoch, at.position + step_size};
    return status;
}

navpack_status navpack_reader_next(navpack_reader *reader, navpack_batch **batch,
                                   navpack_error *error)
{
    return navpack_reader_next_within(reader, batch, -1, error);
}

int64_t navpack_reader_length(const navpack_reader *reader)
{
    return (int64_t)sampler_steps_in_epoch(&reader->order);
}

int64_t navpack_reader_too_short(const navpack_reader *reader)
{
    return (int64_t)reader->index.too_short;
}

const char *navpack_reader_warning(const navpack_reader *reader, size_t index)
{
    const span warnings = buffer_span(&reader->config.warnings);
    const size_t count = string_list_count(warnings);
    if (index < count)
        return (const char *)warnings.data + string_list_first(warnings, index).size;
    const char *last = reader->restore_warning.message;
    return index == count && *last ? last : NULL;
}

void navpack_reader_set_epoch(navpack_reader *reader, uint64_t epoch)
{
    reader->restored = reader->restored && epoch == reader->at.epoch;
    if (!reader->restored)
        reader->at = (sampler_position){epoch, 0};
    reader->begun = reader->ended = false;
}

void reader_skip_to(navpack_reader *reader, uint64_t position)
{
    reader->at.position = CLAMP(position, reader->at.position, reader->index.items);
}

void reader_copy_position(navpack_reader *reader, const navpack_reader *other)
{
    reader->at = other->at;
    reader->begun = other->begun;
    reader->ended = other->ended;
    reader->restored = other->restored;
}

void reader_set_workers(navpack_reader *reader, int workers)
{
    reader->config.workers = MAX(workers, 1);
}

reader_sizes reader_get_sizes(const navpack_reader *reader)
{
    return (reader_sizes){reader->index.items, reader->order.batch_size,
                          sampler_step_size(&reader->order, reader->at.position)};
}
