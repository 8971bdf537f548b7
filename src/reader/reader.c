#include "reader/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dataset/mix.h"
#include "dataset/pack_split.h"
#include "dataset/selection.h"
#include "os/process.h"
#include "reader/normalize.h"
#include "reader/options.h"
#include "reader/shares.h"
#include "reader/tag_filter.h"
#include "text/words.h"

/* Threads do not survive a fork, and any of them may have held a lock. So in a new process the
 * inherited prefetcher is left untouched, and another takes its place. */
static navpack_status own_prefetcher(navpack_reader *reader, navpack_error *error)
{
    if (reader->ahead && reader->process == process_id())
        return NAVPACK_OK;
    reader->process = process_id();
    return prefetcher_open(&reader->ahead, &reader->config, &reader->index, &reader->order, error);
}

static navpack_status set_up(navpack_reader *reader, const navpack_reader_options *given,
                             navpack_error *error)
{
    const navpack_indices chosen = reader_options_indices(given);
    if (chosen.places)
        TRY(selection_wrap(&reader->samples, chosen.places, chosen.count, error));
    TRY(config_make(&reader->config, reader->samples, given, error));
    TRY(normalize_outputs(&reader->config, error));
    if (reader->config.options.tags)
        TRY(tag_filter_check(reader->samples, reader->config.options.tags, &reader->config.warnings,
                             error));
    TRY(sample_index_make(&reader->index, &reader->config, error));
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
    };
    return shares_make(&reader->order, &reader->index, &reader->config.memory,
                       &reader->config.warnings, error);
}

/* Takes over the dataset. */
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
    TRY(own_prefetcher(reader, error));
    TRY(prefetcher_take(reader->ahead, reader->at, milliseconds, batch, error));
    reader->at.position += step_size;
    return NAVPACK_OK;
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
    const size_t before = words_first(buffer_span(&reader->config.warnings), index).size;
    return before < reader->config.warnings.size ? reader->config.warnings.data + before : NULL;
}

void navpack_reader_set_epoch(navpack_reader *reader, uint64_t epoch)
{
    reader->restored = reader->restored && epoch == reader->at.epoch;
    if (!reader->restored)
        reader->at = (sampler_position){epoch, 0};
    reader->begun = reader->ended = false;
}

navpack_status reader_fetch(navpack_reader *reader, const fetch_request *request,
                            navpack_batch **batch, navpack_error *error)
{
    *batch = NULL;
    TRY(reader_check_batch_size(request->count, error));
    for (const uint64_t *item = request->items; item < request->items + request->count; item++) {
        if (*item >= reader->index.items)
            return FAIL_USAGE(error, "there is no sample %" PRIu64 ": \"%s\" has %" PRIu64, *item,
                              reader->samples->split, reader->index.items);
    }
    TRY(own_prefetcher(reader, error));
    return prefetcher_fetch(reader->ahead, reader->at.epoch, request, batch, error);
}
