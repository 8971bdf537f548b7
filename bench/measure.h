/* Shared by the benchmark's programs. harness/session.py says how they are spoken to. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BATCH_SIZE 64

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double number_argument(const char *text)
{
    char *end;
    const double number = strtod(text, &end);
    if (end == text || *end || !(number >= 0))
        errx(2, "\"%s\" is not a number from 0 up", text);
    return number;
}

typedef struct request {
    bool check;
    double seconds; /* of a turn, unless `check` */
} request;

/* Sends what was printed, and waits for the harness. False once it has no more to ask. */
static inline bool next_request(request *next)
{
    char line[64];
    fflush(stdout);
    if (!fgets(line, sizeof line, stdin))
        return false;
    line[strcspn(line, "\n")] = '\0';
    next->check = strcmp(line, "check") == 0;
    next->seconds = next->check ? 0 : number_argument(line);
    return true;
}

#endif
