#include "reader/shares.h"

#include <math.h>

#include "text/string_list.h"

/* The first item that is of this part or of a later one. */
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

navpack_status shares_make(sampler *order, const sample_index *index, arena *memory,
                           buffer *warnings, navpack_error *error)
{
    const dataset *samples = index->config->samples;
    if (!samples->weights)
        return NAVPACK_OK;
    share *shares = ARENA_NEW(memory, share, samples->part_count);
    if (!shares)
        return FAIL_MEMORY(error);
    double total = 0, so_far = 0;
    for (size_t i = 0; i < samples->part_count; i++)
        total += samples->weights[i];

    /* Rounding the running sum keeps each share within one, and the whole exact. */
    uint64_t taken = 0;
    for (size_t i = 0; i < samples->part_count; i++) {
        so_far += samples->weights[i];
        const uint64_t first = first_item(index, i),
                       end = (uint64_t)round(so_far / total * (double)index->items);
        shares[i] = (share){first, first_item(index, i + 1) - first, end - taken};
        taken = end;
        if (samples->weights[i] == 0 || index->items == 0)
            continue;
        if (shares[i].items == 0)
            return FAIL_USAGE(error,
                              "part %zu of the mix has a weight, and no samples to give; name "
                              "another split of it, as (pack, split), or give it the weight 0",
                              i);
        navpack_error warning;
        error_format(
            &warning, NAVPACK_OK,
            "part %zu of the mix never comes: its weight is worth less than one sample of an epoch",
            i);
        if (shares[i].draws == 0)
            string_list_add(warnings, span_of(warning.message));
    }
    order->shares = shares;
    return buffer_status(warnings, error);
}
