/* Reads a path: a list of pairs or of objects such as {"x": 1, "y": 2}, or a NumPy array of shape
 * (N, 2). */
#ifndef SOURCE_PATH_H
#define SOURCE_PATH_H

#include "base/buffer.h"
#include "codec/pickle.h"
#include "raster/point.h"

/* Replaces `points` with each pair times `scale`, its first number as the row. A float is
 * multiplied in its own type, as NumPy does it. `file` is NULL for a tree that came from JSON. */
MUST_USE navpack_status path_read(const pickle *file, const value *list, double scale,
                                  buffer *points, navpack_error *error);

#endif
