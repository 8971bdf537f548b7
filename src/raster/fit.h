/* Brings a map to a pack's size and channels. */
#ifndef RASTER_FIT_H
#define RASTER_FIT_H

#include "codec/image.h"
#include "codec/png_decode.h"

/* Zero it to start. */
typedef struct fit_scratch {
    buffer decoder;
    buffer original;
    buffer resized;
} fit_scratch;

void fit_scratch_free(fit_scratch *scratch);

/* `out` comes with the size and channels wanted, and gets pixels that last until the next call. */
MUST_USE navpack_status fit_png(const png_file *file, fit_scratch *scratch, image *out,
                                navpack_error *error);
MUST_USE navpack_status fit_pixels(const image *in, fit_scratch *scratch, image *out,
                                   navpack_error *error);

/* Checks the size of pixels that a caller gave, and describes them. */
MUST_USE navpack_status fit_describe(const uint8_t *pixels, int64_t width, int64_t height,
                                     int64_t channels, image *out, navpack_error *error);

#endif
