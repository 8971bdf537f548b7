#include "cli/progress.h"

#include <stdio.h>

#include "base/number.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/terminal.h"

enum { BAR_CELLS = 20 };

progress_bar progress_start(bool quiet)
{
    interrupt_catch();
    return (progress_bar){.wanted = !quiet && terminal_is(stderr)};
}

static void draw(const navpack_progress *progress, double elapsed)
{
    char cells[BAR_CELLS + 1] = "", count[NUMBER_TEXT_SIZE], rate[64] = "", left[32] = "",
                           line[256];
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i < progress->fraction * (double)BAR_CELLS ? '#' : '.';
    if (strcmp(progress->phase, "collect") == 0) {
        char per_second[NUMBER_TEXT_SIZE];
        number_format_count(per_second, (uint64_t)((double)progress->samples / elapsed));
        snprintf(rate, sizeof rate, "%s samples, %s/s",
                 number_format_count(count, progress->samples), per_second);
    }
    if (progress->fraction > 0) {
        const int seconds =
            (int)MIN(elapsed * (1 - progress->fraction) / progress->fraction + 0.5, 1e8);
        snprintf(left, sizeof left, "%d:%02d left", seconds / 60, seconds % 60);
    }
    snprintf(line, sizeof line, "%-7s [%s] %3.0f%%  %s%s%s", progress->phase, cells,
             100 * progress->fraction, rate, *rate && *left ? ", " : "", left);
    fprintf(stderr, "\r%.*s\033[K", terminal_columns(stderr) - 1, line);
}

bool progress_report(const navpack_progress *progress, void *context)
{
    progress_bar *bar = context;
    const double now = monotonic_seconds();
    if (!bar->phase || strcmp(bar->phase, progress->phase) != 0) {
        bar->phase = progress->phase;
        bar->phase_start = now;
    } else if (bar->wanted && now > bar->phase_start) {
        draw(progress, now - bar->phase_start);
        bar->drawn = true;
    }
    return !interrupt_came();
}

void progress_clear(progress_bar *bar)
{
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
}
