/* The progress bar, and stopping on Ctrl-C or SIGTERM. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <navpack/build.h>

typedef struct progress_bar {
    bool wanted; /* and stderr is a terminal */
    bool drawn;
    const char *phase;
    double phase_start;
} progress_bar;

/* From here on, a first signal stops the work at its next report, and a second ends the program. */
progress_bar progress_start(bool quiet);

/* A navpack_progress_callback whose context is the bar. */
bool progress_report(const navpack_progress *progress, void *bar);

/* Clears the bar's line. */
void progress_clear(progress_bar *bar);

#endif
