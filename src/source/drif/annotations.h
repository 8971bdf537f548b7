/* The entries of a DRIF workspace's annotation files. One rollout may hold the segments of several
 * entries, so all entries are parsed when the workspace is opened, and the parts that loading needs
 * are kept in memory. */
#ifndef SOURCE_DRIF_ANNOTATIONS_H
#define SOURCE_DRIF_ANNOTATIONS_H

#include "source/drif/workspace.h"

/* Parses all annotation files. Fails only if memory runs out: a faulty entry or a truncated file is
 * reported when the build reaches it. */
MUST_USE navpack_status drif_read_annotations(source *corpus, navpack_error *error);

/* Looks up the parsed entry for an input. */
MUST_USE navpack_status drif_annotation_of(const source *corpus, const source_input *input,
                                           const annotation **out, navpack_error *error);

/* Fails with the entry's saved error, if that error occurred in `part`. */
MUST_USE navpack_status drif_check_annotation(const environment *env, annotation_part part,
                                              navpack_error *error);

#endif
