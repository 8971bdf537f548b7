#include "cli/progress.h"

#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/number.h"

enum { BAR_CELLS = 20, USUAL_COLUMNS = 80, GRACE_MICROSECONDS = 700000 };

static volatile sig_atomic_t caught_signal;

static void on_grace_over(int number)
{
    (void)number;
    raise(caught_signal);
}

/* A call to slow storage may keep the build from noticing. It is safe to die at any point, so the
 * command gets only a moment. */
static void on_signal(int number)
{
    caught_signal = number;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_grace_over}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = GRACE_MICROSECONDS}, NULL);
}

/* A signal that the parent ignores, as a shell does for background jobs, stays ignored. */
static void catch_signal(int number)
{
    struct sigaction previous,
        action = {.sa_handler = on_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    if (sigaction(number, NULL, &previous) == 0 && previous.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

progress_bar progress_start(bool quiet)
{
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    return (progress_bar){.wanted = !quiet && isatty(STDERR_FILENO)};
}

void progress_raise_caught_signal(void)
{
    if (caught_signal)
        raise(caught_signal);
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                           : USUAL_COLUMNS;
}

static void draw(const navpack_progress *progress, double elapsed)
{
    char cells[BAR_CELLS + 1] = "", count[NUMBER_TEXT_SIZE], rate[64] = "", left[32] = "",
                           line[256];
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i < progress->fraction * BAR_CELLS ? '#' : '.';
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
    fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line);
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
    return !caught_signal;
}

void progress_clear(progress_bar *bar)
{
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
}
