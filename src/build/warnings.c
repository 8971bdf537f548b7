#include "build/warnings.h"

/* Paths that all fit in this fraction of the canvas's side are crowded. */
enum { CROWDED_DIVISOR = 32 };

/* Masks in pieces are worth a word once they are this fraction of all. */
enum { PIECES_DIVISOR = 5 };

static void warn_of_splits(summary *result)
{
    for (const split_summary *split = result->splits; split < result->splits + result->split_count;
         split++) {
        if (split->samples == 0)
            summary_warn(result, "the %s split is missing or has no samples, and is left empty",
                         split->name);
    }
}

static void warn_of_units(const corpus_scan *found, build_run *run)
{
    const extent *range = &found->range;
    const double spread =
        MAX(range->most.row - range->least.row, range->most.column - range->least.column);
    const bool empty = 2 * run->result->odd[ODD_EMPTY_MASK] > found->paths;
    const bool crowded =
        spread > 0 && spread * CROWDED_DIVISOR < (double)run->options.source.image_size;
    if (!empty && !crowded)
        return;
    summary_warn(
        run->result, "the units look wrong: %s; the points run from (%g, %g) to (%g, %g); %s",
        empty ? "most masks are empty" : "all points crowd into a few pixels", range->low[0],
        range->low[1], range->high[0], range->high[1], run->kind->units_remedy);
}

void warn_of_mistakes(const corpus_scan *found, build_run *run)
{
    if (run->kind->promises_splits)
        warn_of_splits(run->result);
    if (found->paths == 0)
        return;
    warn_of_units(found, run);
    const uint64_t in_pieces = run->result->odd[ODD_IN_PIECES];
    run->result->wants_lines =
        !run->options.source.compat && in_pieces * PIECES_DIVISOR >= found->paths;
}
