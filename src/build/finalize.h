/* The second phase of a build, which turns the spool into a pack. Progress reports call this phase
 * "finish". */
#ifndef BUILD_FINALIZE_H
#define BUILD_FINALIZE_H

#include "build/ingest.h"

/* Writes a pack from the ingested samples and maps, and publishes it. */
MUST_USE navpack_status finalize(build_run *run, const ingest_result *ingested,
                                 navpack_error *error);

#endif
