/* Segments without rollouts: DRIF cuts an environment's curve where each instruction ends. */
#ifndef SOURCE_DRIF_CURVES_H
#define SOURCE_DRIF_CURVES_H

#include "source/drif/workspace.h"

/* Appends the segments that the entry's instructions make of a curve file. */
MUST_USE navpack_status drif_read_curve(environment *env, const char *path, navpack_error *error);

/* Keeps an entry's instructions, cleaned as DRIF does it. */
MUST_USE navpack_status drif_read_instructions(source *corpus, const value *entry, annotation *out,
                                               navpack_error *error);

#endif
