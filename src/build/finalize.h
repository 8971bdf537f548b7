/* A build's second phase, which progress reports call "finish". */
#ifndef BUILD_FINALIZE_H
#define BUILD_FINALIZE_H

#include "build/ingest.h"

/* Turns what was ingested into a pack, and publishes it. */
MUST_USE navpack_status finalize(build_run *run, const ingest_result *ingested,
                                 navpack_error *error);

#endif
