/* Reading the system's clocks, and sleeping. */
#ifndef OS_CLOCK_H
#define OS_CLOCK_H

#include "base/common.h"

#define NANOSECONDS_PER_SECOND ((int64_t)1000000000)

/* Returns seconds on a clock that never goes backward. Use it to measure durations. */
double monotonic_seconds(void);

/* Returns nanoseconds since 1970, on the clock that is used for file timestamps. */
int64_t wall_nanoseconds(void);

/* Sleeps for the given time. A signal may end the sleep early. */
void sleep_microseconds(int64_t microseconds);

#endif
