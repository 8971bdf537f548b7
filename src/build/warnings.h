/* Warnings about a corpus that packed without error, but probably not as its user meant. */
#ifndef BUILD_WARNINGS_H
#define BUILD_WARNINGS_H

#include "build/ingest.h"
#include "build/observations.h"

/* Adds them to the run's summary, once every sample has been observed. */
MUST_USE navpack_status warn_of_mistakes(observations *seen, build_run *run,
                                         const ingest_result *ingested, navpack_error *error);

#endif
