/* Converts a prediction's list of episode steps to a walk. A step that does not move is a turn, and
 * is left out of the walk. */
#ifndef SCORE_STEPS_H
#define SCORE_STEPS_H

#include "codec/value.h"
#include "route/metrics.h"

/* Reads a walk on a graph. Each step is a node id, a list that starts with a node id, or a list of
 * node ids. The walk must begin at `start` and follow the links. With `accepts_jumps` it may also
 * jump, and repeated nodes are kept. */
MUST_USE navpack_status steps_read_nodes(const value *steps, const nav_graph *graph, int64_t start,
                                         bool accepts_jumps, arena *memory, walk *out,
                                         navpack_error *error);

/* Reads a walk of points. Each step is a list of `axes` numbers, or an object with such a list as
 * its "position". The walk must begin within `tolerance` of `start`. */
MUST_USE navpack_status steps_read_points(const value *steps, size_t axes, const double start[3],
                                          double tolerance, arena *memory, walk *out,
                                          navpack_error *error);

#endif
