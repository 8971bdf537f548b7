/* Batches of a caller's own choice of samples and poses. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "reader/reader.h"

static navpack_status find_item(const navpack_reader *reader, int64_t index, uint64_t *item,
                                navpack_error *error)
{
    const dataset *samples = reader->samples;
    const bool windows = reader->config.window_size > 0;
    *item = (uint64_t)index;
    if (windows ? *item >= reader->index.items : !dataset_find(samples, *item, item)) {
        if (!windows && samples->type->find)
            return FAIL_USAGE(error, "sample %" PRId64 " is not among the reader's indices", index);
        return FAIL_USAGE(error, "there is no %s %" PRId64 ": \"%s\" has %" PRIu64,
                          windows ? "window" : "sample", index, samples->split,
                          windows ? reader->index.items : samples->length);
    }
    if (!windows && !sample_index_find(&reader->index, *item, item))
        return FAIL_USAGE(error, "sample %" PRId64 " of \"%s\" has none of the reader's tags",
                          index, samples->split);
    return NAVPACK_OK;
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
    TRY(reader_check_batch_size(count, error));
    TRY(check_finite("position", positions, 2, count, error));
    TRY(check_finite("heading", headings, 1, count, error));

    uint64_t *items = calloc(count, sizeof *items);
    navpack_status status = items ? NAVPACK_OK : FAIL_MEMORY(error);
    for (size_t i = 0; status == NAVPACK_OK && i < count; i++)
        status = find_item(reader, indices[i], &items[i], error);
    if (status == NAVPACK_OK)
        status = reader_fetch(
            reader, &(fetch_request){items, count, .positions = positions, .headings = headings},
            batch, error);
    free(items);
    return status;
}
