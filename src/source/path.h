/* Reads a path: a list of pairs, or a NumPy array of shape (N, 2). */
#ifndef SOURCE_PATH_H
#define SOURCE_PATH_H

#include "codec/pickle.h"
#include "raster/mask.h"

/* Replaces `points` with each pair times `scale`, its first number as the row. A float is
 * multiplied in its own type, as NumPy does it. `file` is NULL for a tree that came from JSON. */
MUST_USE navpack_status path_read(const pickle *file, const value *list, double scale,
                                  buffer *points, navpack_error *error);

/* Keeps a coordinate within float32, which is what batches give. */
double path_saturate(long double coordinate);

#endif
