/* Decodes a map, and converts it to a pack's channels and canvas size. */
#ifndef RASTER_FIT_H
#define RASTER_FIT_H

#include "codec/image.h"
#include "codec/png_decode.h"
#include "codec/pnm.h"
#include "raster/map_fit.h"

/* One thread's working memory, which also holds the results' pixels. Zero it to start. */
typedef struct fit_scratch {
    buffer decoder;
    buffer original;
    buffer resized;
    buffer padded;
} fit_scratch;

void fit_scratch_free(fit_scratch *scratch);

/* Like png_file_inspect, but if the file is not a PNG, the error lists the formats that a map may
 * have. */
MUST_USE navpack_status fit_inspect_png(span file, png_file *out, navpack_error *error);

/* These four decode or convert a map without resizing it. Set out->channels before the call; the
 * function sets the other members. The pixels stay valid until one of the four is next called with
 * the same `scratch`, except that fit_channels returns the input's pixels if they need no
 * conversion. fit_decode accepts PNG, JPEG, PGM and PPM. */
MUST_USE navpack_status fit_decode(span file, fit_scratch *scratch, image *out,
                                   navpack_error *error);
MUST_USE navpack_status fit_decode_png(const png_file *file, fit_scratch *scratch, image *out,
                                       navpack_error *error);
MUST_USE navpack_status fit_decode_pnm(const pnm_file *file, fit_scratch *scratch, image *out,
                                       navpack_error *error);
MUST_USE navpack_status fit_channels(const image *in, fit_scratch *scratch, image *out,
                                     navpack_error *error);

/* Resizes a map to a square canvas of `size` pixels, padding with zeros where `fit` keeps its
 * aspect ratio. `out` shares the input's pixels if nothing had to change. Otherwise its pixels stay
 * valid until the next call with the same `scratch`. */
MUST_USE navpack_status fit_canvas(const image *in, map_fit fit, int size, fit_scratch *scratch,
                                   image *out, navpack_error *error);

/* Checks the size and channel count of a caller's pixels, and wraps them in `out` without
 * copying. */
MUST_USE navpack_status fit_wrap_pixels(const uint8_t *pixels, int64_t width, int64_t height,
                                        int64_t channels, image *out, navpack_error *error);

#endif
