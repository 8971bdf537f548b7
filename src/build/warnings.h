/* Warnings about a corpus that was packed without error, but probably not as the user intended. */
#ifndef BUILD_WARNINGS_H
#define BUILD_WARNINGS_H

#include "build/ingest.h"
#include "build/observations.h"

/* Adds the warnings to the run's summary. Call it after every sample has been observed. */
MUST_USE navpack_status warn_of_mistakes(observations *seen, build_run *run,
                                         const ingest_result *ingested, navpack_error *error);

#endif
