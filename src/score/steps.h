/* A prediction's list of steps, to a walk. A step that stays in place is a turn, and is left out.
 */
#ifndef SCORE_STEPS_H
#define SCORE_STEPS_H

#include "codec/value.h"
#include "route/metrics.h"

/* A step is a node's id, a list that starts with one, or a list of them. The walk must begin at
 * `start`, and follow the links. */
MUST_USE navpack_status steps_read_nodes(const value *steps, const nav_graph *net, int64_t start,
                                         arena *memory, walk *out, navpack_error *error);

/* A step is a list of `axes` numbers, or an object whose "position" is. The walk must begin within
 * `slack` of `start`. */
MUST_USE navpack_status steps_read_points(const value *steps, size_t axes, const double start[3],
                                          double slack, arena *memory, walk *out,
                                          navpack_error *error);

#endif
