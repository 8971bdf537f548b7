/* Shared by the benchmark's programs, each of which ends by printing one line of JSON. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <err.h>
#include <stdlib.h>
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

#endif
