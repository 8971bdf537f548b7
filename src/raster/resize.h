/* Brings a map to another size. */
#ifndef RASTER_RESIZE_H
#define RASTER_RESIZE_H

#include "base/error.h"
#include "codec/image.h"
#include "raster/point.h"

/* Fills `out`, which has as many channels as `in`, by a bilinear filter that widens when it
 * shrinks. Channels are resized apart, alpha too. The result is the same on every processor.
 * `corner` is where the bottom right corner of `in` goes: within half a pixel of that of `out`. */
MUST_USE navpack_status resize_image(const image *in, point corner, const image *out,
                                     navpack_error *error);

#endif
