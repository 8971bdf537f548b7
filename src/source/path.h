/* Reads a path: a list of pairs, a list of objects such as {"x": 1, "y": 2}, or a NumPy array of
 * shape (N, 2). */
#ifndef SOURCE_PATH_H
#define SOURCE_PATH_H

#include "base/buffer.h"
#include "codec/pickle.h"
#include "raster/point.h"

/* Replaces the contents of `points` with the path's points, multiplied by `scale`. The first number
 * of each pair becomes the point's `row`. A float is multiplied in its own precision, as in NumPy.
 * `file` is the pickle that `list` came from, or NULL if it came from JSON. */
MUST_USE navpack_status path_read(const pickle *file, const value *list, double scale,
                                  buffer *points, navpack_error *error);

#endif
