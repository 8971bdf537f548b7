/* Detects a map that becomes nearly blank when it is converted to 8-bit channels, so that the build
 * can warn about it. */
#ifndef RASTER_FLATNESS_H
#define RASTER_FLATNESS_H

#include "codec/png_decode.h"
#include "codec/pnm.h"

typedef enum map_loss {
    LOSS_NONE,
    LOSS_ALPHA,     /* the map is drawn only in its alpha channel, which is dropped */
    LOSS_LOW_BYTES, /* the map's 16-bit values are so low that their high bytes are near 0 */
    /* The build detects the last two itself. The map is stretched far from its aspect ratio. */
    LOSS_SHAPE,
    LOSS_LAYER_SHAPE, /* A layer's aspect ratio differs from the map's. */
    LOSSES
} map_loss;

/* Returns what is lost when the picture is converted to `channels` channels. */
map_loss flatness_of_pixels(const image *picture, int channels);

/* Like flatness_of_pixels, for a PNG file. Most files need no decoding, or only that of their top
 * rows. Returns LOSS_NONE for a file that cannot be decoded. `work` is scratch memory. */
map_loss flatness_of_png(const png_file *file, int channels, buffer work[2]);

map_loss flatness_of_pnm(const pnm_file *file);

#endif
