/* The build options that are also needed to read a pack, or to prepare new samples like its own. */
#ifndef PACK_SETTINGS_H
#define PACK_SETTINGS_H

#include "codec/image.h"
#include "raster/map_fit.h"
#include "raster/mask.h"
#include "text/tokenizer.h"

typedef struct pack_settings {
    tokenizer tokenizer;
    int64_t batch_size;
    int64_t max_len;
    bool pad_to_max;
    int channels;
    map_fit fit;
    mask_style mask;
    bool has_panoramas; /* the pack is of R2R's family */
    double scale;       /* pixels per corpus unit if all samples have the same scale; otherwise 0 */
} pack_settings;

/* Returns an image with the size and channels of the pack's maps, and NULL pixels. */
static inline image settings_map_shape(const pack_settings *settings)
{
    return (image){settings->mask.size, settings->mask.size, settings->channels, NULL};
}

#endif
