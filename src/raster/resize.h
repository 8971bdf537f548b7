/* Stretches a map to the canvas. */
#ifndef RASTER_RESIZE_H
#define RASTER_RESIZE_H

#include "base/error.h"
#include "codec/image.h"

/* Fills `out`, which has as many channels as `in`, by a bilinear filter that widens when it
 * shrinks. Channels are resized apart, alpha too. The result is the same on every processor. */
MUST_USE navpack_status resize_image(const image *in, const image *out, navpack_error *error);

#endif
