/* With --skip-bad, the samples that differ from most others are the ones to go, even where one of
 * them comes first. */
#ifndef BUILD_USUAL_SAMPLE_H
#define BUILD_USUAL_SAMPLE_H

#include "build/ingest.h"
#include "build/schema_check.h"

/* Gives the checker the commonest fields, unless the first sample has them anyway. */
MUST_USE navpack_status usual_sample_adopt(schema_check *checker, build_run *run,
                                           const ingest_result *ingested, navpack_error *error);

#endif
