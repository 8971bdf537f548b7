/* Batches of the samples and poses that the caller chooses. These calls do not move the reader. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "reader/reader_private.h"

static navpack_status fetch(navpack_reader *reader, const fetch_request *request,
                            navpack_batch **batch, navpack_error *error)
{
    TRY(reader_need_prefetcher(reader, error));
    reader->reading = true;
    const navpack_status status =
        prefetcher_fetch(reader->ahead, reader->at.epoch, request, batch, error);
    reader->reading = false;
    return status;
}

navpack_status reader_take_at(navpack_reader *reader, uint64_t position, navpack_batch **batch,
                              navpack_error *error)
{
    *batch = NULL;
    if (position >= reader->index.items)
        return FAIL_USAGE(error, "there is no sample %" PRIu64 ": \"%s\" has %" PRIu64, position,
                          reader->samples->split, reader->index.items);
    return fetch(reader, &(fetch_request){&position, 1, .as_drawn = true}, batch, error);
}

static navpack_status find_item(const navpack_reader *reader, int64_t index, uint64_t *item,
                                navpack_error *error)
{
    const dataset *samples = reader->samples;
    const bool windows = reader->config.window_size > 0;
    const uint64_t count = windows ? reader->index.items : samples->length;
    *item = (uint64_t)index;
    if (*item >= count)
        return FAIL_USAGE(error, "there is no %s %" PRId64 ": \"%s\" has %" PRIu64,
                          windows ? "window" : "sample", index, samples->split, count);
    if (windows || sample_index_find(&reader->index, *item, item))
        return NAVPACK_OK;
    if (reader->config.options.indices.places)
        return FAIL_USAGE(error, "sample %" PRId64 " is not among the reader's indices%s", index,
                          reader->config.options.tags ? ", or has none of its tags" : "");
    return FAIL_USAGE(error, "sample %" PRId64 " of \"%s\" has none of the reader's tags", index,
                      samples->split);
}

static navpack_status check_finite(const char *name, const double *numbers, size_t each,
                                   size_t count, navpack_error *error)
{
    for (size_t i = 0; numbers && i < each * count; i++) {
        if (!isfinite(numbers[i]))
            return FAIL_USAGE(error, "a %s must be finite, but number %zu has %g", name, i / each,
                              numbers[i]);
    }
    return NAVPACK_OK;
}

navpack_status navpack_reader_take(navpack_reader *reader, const int64_t *indices, size_t count,
                                   const double *positions, const double *headings,
                                   navpack_batch **batch, navpack_error *error)
{
    *batch = NULL;
    if ((positions || headings) && !reader->config.crops)
        return FAIL_USAGE(error, "a position or a heading needs a reader with a crop");
    if (count < 1 || count > LIMIT_BATCH_SIZE)
        return FAIL_USAGE(error, "a batch has 1 to %d samples, not %zu", LIMIT_BATCH_SIZE, count);
    TRY(check_finite("position", positions, 2, count, error));
    TRY(check_finite("heading", headings, 1, count, error));

    uint64_t *items = calloc(count, sizeof *items);
    navpack_status status = items ? NAVPACK_OK : FAIL_MEMORY(error);
    for (size_t i = 0; status == NAVPACK_OK && i < count; i++)
        status = find_item(reader, indices[i], &items[i], error);
    if (status == NAVPACK_OK)
        status = fetch(reader,
                       &(fetch_request){items, count, .positions = positions, .headings = headings},
                       batch, error);
    free(items);
    return status;
}
