/* Makes segments without rollouts, for --curves. As in DRIF, an environment's curve is cut at the
 * point where each instruction ends. */
#ifndef SOURCE_DRIF_CURVES_H
#define SOURCE_DRIF_CURVES_H

#include "source/drif/workspace.h"

/* Reads a curve file, cuts the curve by the entry's instructions, and appends the segments to
 * `env`. */
MUST_USE navpack_status drif_read_curve(environment *env, const char *path, navpack_error *error);

/* Reads an entry's instructions and their end points into `out`. As in DRIF, ASCII punctuation
 * becomes spaces, and the text is trimmed and put in lower case. */
MUST_USE navpack_status drif_read_instructions(source *corpus, const value *entry, annotation *out,
                                               navpack_error *error);

#endif
