/* How a pack's samples were made, as far as reading them depends on it. */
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
    double scale; /* pixels in a unit of the corpus, if that is the same for all samples; or 0 */
} pack_settings;

/* An image of the maps' size and channels, with no pixels yet. */
static inline image settings_map_shape(const pack_settings *settings)
{
    return (image){settings->mask.size, settings->mask.size, settings->channels, NULL};
}

#endif
