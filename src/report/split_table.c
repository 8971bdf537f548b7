#include "report/split_table.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"

/* Adds a cell that holds `heading`. Returns the cell for the caller to overwrite with a value, or
 * NULL if `is_heading`, in which case put_count and put_percent do nothing. */
static char *next_cell(table_row *row, bool is_heading, const char *heading)
{
    char *cell = row->cells[row->count++];
    snprintf(cell, sizeof row->cells[0], "%s", heading);
    return is_heading ? NULL : cell;
}

static void put_count(char *cell, uint64_t count)
{
    if (cell)
        number_format_count(cell, count);
}

static void put_percent(char *cell, double fraction)
{
    const int hundredths = isnan(fraction) ? 0 : (int)(fraction * 10000 + 0.5);
    if (cell && isnan(fraction))
        snprintf(cell, NUMBER_TEXT_SIZE, "-");
    else if (cell)
        snprintf(cell, NUMBER_TEXT_SIZE, "%d.%02d%%", hundredths / 100, hundredths % 100);
}

bool split_table_row(const pack_statistics *stats, size_t number, table_row *out)
{
    const manifest *pack = stats->pack->manifest;
    const bool heading = number == 0, is_split = !heading && number <= pack->split_count;
    const split_statistics *split = is_split ? &stats->splits[number - 1] : &stats->total;
    out->count = 0;
    next_cell(out, true, heading ? "split" : is_split ? pack->splits[number - 1].name : "(all)");
    put_count(next_cell(out, heading, "samples"), split->samples);
    put_count(next_cell(out, heading, "truncated"), split->truncated);
    put_percent(next_cell(out, heading, "unknown words"), statistics_unknown_rate(split));
    put_count(next_cell(out, heading, "empty masks"), split->empty_masks);
    put_percent(next_cell(out, heading, "path pixels"), statistics_pixel_fraction(stats, split));
    if (stats->patch_size)
        put_percent(next_cell(out, heading, "path patches"),
                    statistics_patch_fraction(stats, split));
    return number <= pack->split_count + 1;
}
