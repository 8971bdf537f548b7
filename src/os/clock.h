/* Clocks, and waiting. */
#ifndef OS_CLOCK_H
#define OS_CLOCK_H

#include "base/common.h"

#define NANOSECONDS_PER_SECOND ((int64_t)1000000000)

/* Seconds on a clock that only goes forward. */
double monotonic_seconds(void);

/* Since 1970, on the clock that gives files their times. */
int64_t wall_nanoseconds(void);

/* A signal may end the wait early. */
void sleep_microseconds(int64_t microseconds);

#endif
