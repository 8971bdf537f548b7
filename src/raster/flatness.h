/* Notices a map whose content does not survive its conversion to 8-bit channels. */
#ifndef RASTER_FLATNESS_H
#define RASTER_FLATNESS_H

#include "codec/png_decode.h"
#include "codec/pnm.h"

typedef enum map_loss {
    LOSS_NONE,
    LOSS_ALPHA,       /* it is drawn in alpha alone, which is dropped */
    LOSS_LOW_BYTES,   /* its 16-bit values are so low that next to nothing is in their high bytes */
    LOSS_SHAPE,       /* it is stretched far out of its shape; the build itself notices this, */
    LOSS_LAYER_SHAPE, /* and a layer of another shape than the map's */
    LOSSES
} map_loss;

/* What converting to that many channels loses. */
map_loss flatness_of_pixels(const image *picture, int channels);

/* The same. Most files are not decoded for this, or only their top rows. A file that cannot be
 * decoded loses nothing. `work` is two buffers. */
map_loss flatness_of_png(const png_file *file, int channels, buffer work[2]);

map_loss flatness_of_pnm(const pnm_file *file);

#endif
