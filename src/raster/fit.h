/* Brings a map to a pack's size and channels. */
#ifndef RASTER_FIT_H
#define RASTER_FIT_H

#include "codec/image.h"
#include "codec/png_decode.h"
#include "codec/pnm.h"
#include "raster/map_fit.h"

/* Zero it to start. */
typedef struct fit_scratch {
    buffer decoder;
    buffer original;
    buffer resized;
    buffer padded;
} fit_scratch;

void fit_scratch_free(fit_scratch *scratch);

/* As png_file_inspect, but the error for another format says what a map may be. */
MUST_USE navpack_status fit_inspect_png(span file, png_file *out, navpack_error *error);

/* In these four, `out` comes with the channels wanted. It gets the map's own size, and pixels that
 * last until one of them is called again. A file is PNG, JPEG, PGM or PPM. */
MUST_USE navpack_status fit_decode(span file, fit_scratch *scratch, image *out,
                                   navpack_error *error);
MUST_USE navpack_status fit_decode_png(const png_file *file, fit_scratch *scratch, image *out,
                                       navpack_error *error);
MUST_USE navpack_status fit_decode_pnm(const pnm_file *file, fit_scratch *scratch, image *out,
                                       navpack_error *error);
MUST_USE navpack_status fit_channels(const image *in, fit_scratch *scratch, image *out,
                                     navpack_error *error);

/* Lays a map on the canvas. The result may share its pixels, or lasts until the next call. */
MUST_USE navpack_status fit_canvas(const image *in, map_fit fit, int size, fit_scratch *scratch,
                                   image *out, navpack_error *error);

/* Checks the size of pixels that a caller gave, and describes them. */
MUST_USE navpack_status fit_describe(const uint8_t *pixels, int64_t width, int64_t height,
                                     int64_t channels, image *out, navpack_error *error);

#endif
