/* The entries of the annotation files. A rollout may hold the segments of several entries, so all
 * are parsed when the workspace opens, and what loading needs is kept. */
#ifndef SOURCE_DRIF_ANNOTATIONS_H
#define SOURCE_DRIF_ANNOTATIONS_H

#include "source/drif/workspace.h"

MUST_USE navpack_status drif_read_annotations(source *corpus, navpack_error *error);

MUST_USE navpack_status drif_annotation_of(const source *corpus, const source_input *input,
                                           const annotation **out, navpack_error *error);

/* Fails if the fault of the environment's entry lies in that part of it. */
MUST_USE navpack_status drif_check_annotation(const environment *env, annotation_part part,
                                              navpack_error *error);

#endif
