#include "raster/flatness.h"

#include "codec/png_chunk.h"
#include "codec/png_libpng.h"

enum { RGBA = 4, ALPHA = 3, TOP_ROWS = 4, FLAT_RANGE = 3, DARKEST_LEVELS = 16 };

typedef struct ranges {
    int colour; /* the widest among red, green and blue */
    int alpha;
    int brightest;
} ranges;

static ranges ranges_of(const image *rgba)
{
    uint8_t low[RGBA] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX}, high[RGBA] = {0};
    for (size_t at = 0; at < image_bytes(rgba); at += RGBA) {
        for (size_t c = 0; c < RGBA; c++) {
            low[c] = MIN(low[c], rgba->pixels[at + c]);
            high[c] = MAX(high[c], rgba->pixels[at + c]);
        }
    }
    ranges found = {.alpha = high[ALPHA] - low[ALPHA]};
    for (size_t c = 0; c < ALPHA; c++) {
        found.colour = MAX(found.colour, high[c] - low[c]);
        found.brightest = MAX(found.brightest, high[c]);
    }
    return found;
}

static map_loss loss_of(ranges found, int channels, bool deep)
{
    if (found.alpha > FLAT_RANGE && found.colour <= FLAT_RANGE)
        return channels == RGBA ? LOSS_NONE : LOSS_ALPHA;
    return deep && found.brightest < DARKEST_LEVELS ? LOSS_LOW_BYTES : LOSS_NONE;
}

map_loss flatness_of_pixels(const image *picture, int channels)
{
    const bool drops_alpha = picture->channels == RGBA && channels != RGBA;
    return drops_alpha ? loss_of(ranges_of(picture), channels, false) : LOSS_NONE;
}

map_loss flatness_of_pnm(const pnm_file *file)
{
    const ranges found = {.brightest = (int)(file->brightest >> 8)};
    return loss_of(found, file->channels, file->white == UINT16_MAX);
}

static bool measure_rows(const png_file *file, int rows, buffer work[2], ranges *out)
{
    image rgba = {file->width, rows, RGBA, NULL};
    buffer_clear(&work[0]);
    rgba.pixels = buffer_extend(&work[0], image_bytes(&rgba));
    if (!rgba.pixels || (rows < file->height ? png_file_decode_any : png_file_decode)(
                            file, &rgba, &work[1], NULL) != NAVPACK_OK)
        return false;
    *out = ranges_of(&rgba);
    return true;
}

map_loss flatness_of_png(const png_file *file, int channels, buffer work[2])
{
    const bool deep = file->bit_depth == 16;
    const bool has_alpha = file->has_transparency || file->colour_type == COLOUR_GREY_ALPHA ||
                           file->colour_type == COLOUR_RGBA;
    ranges found;
    if (!deep && (!has_alpha || channels == RGBA))
        return LOSS_NONE;
    if (!file->interlaced && measure_rows(file, MIN(TOP_ROWS, file->height), work, &found) &&
        found.colour > FLAT_RANGE && found.brightest >= DARKEST_LEVELS)
        return LOSS_NONE;
    return measure_rows(file, file->height, work, &found) ? loss_of(found, channels, deep)
                                                          : LOSS_NONE;
}
