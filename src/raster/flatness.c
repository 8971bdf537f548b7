#include "raster/flatness.h"

#include "codec/png_chunk.h"
#include "codec/png_libpng.h"

enum { RGBA = 4, ALPHA = 3, TOP_ROWS = 4, FLAT_RANGE = 3, DARKEST_LEVELS = 16 };

typedef struct ranges {
    int colour;    /* the largest max - min among red, green and blue */
    int alpha;     /* max - min of alpha */
    int brightest; /* the largest value of red, green or blue */
} ranges;

static ranges ranges_of(const image *rgba)
{
    uint8_t low[RGBA] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX}, high[RGBA] = {0};
    for (size_t offset = 0; offset < image_bytes(rgba); offset += RGBA) {
        for (size_t c = 0; c < RGBA; c++) {
            low[c] = MIN(low[c], rgba->pixels[offset + c]);
            high[c] = MAX(high[c], rgba->pixels[offset + c]);
        }
    }
    ranges measured = {.alpha = high[ALPHA] - low[ALPHA]};
    for (size_t c = 0; c < ALPHA; c++) {
        measured.colour = MAX(measured.colour, high[c] - low[c]);
        measured.brightest = MAX(measured.brightest, high[c]);
    }
    return measured;
}

static map_loss loss_of(ranges measured, int channels, bool is_16_bit)
{
    if (measured.alpha > FLAT_RANGE && measured.colour <= FLAT_RANGE)
        return channels == RGBA ? LOSS_NONE : LOSS_ALPHA;
    return is_16_bit && measured.brightest < DARKEST_LEVELS ? LOSS_LOW_BYTES : LOSS_NONE;
}

map_loss flatness_of_pixels(const image *picture, int channels)
{
    const bool drops_alpha = picture->channels == RGBA && channels != RGBA;
    return drops_alpha ? loss_of(ranges_of(picture), channels, false) : LOSS_NONE;
}

map_loss flatness_of_pnm(const pnm_file *file)
{
    const ranges measured = {.brightest = (int)(file->brightest >> 8)};
    return loss_of(measured, file->channels, file->white == UINT16_MAX);
}

/* Decodes and measures the top `rows` rows. Returns false if they cannot be decoded. */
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
    const bool is_16_bit = file->bit_depth == 16;
    const bool has_alpha = file->has_transparency || file->colour_type == COLOUR_GREY_ALPHA ||
                           file->colour_type == COLOUR_RGBA;
    ranges measured;
    if (!is_16_bit && (!has_alpha || channels == RGBA))
        return LOSS_NONE;
    /* If the top rows already show enough contrast, the rest need not be decoded. */
    if (!file->interlaced && measure_rows(file, MIN(TOP_ROWS, file->height), work, &measured) &&
        measured.colour > FLAT_RANGE && measured.brightest >= DARKEST_LEVELS)
        return LOSS_NONE;
    return measure_rows(file, file->height, work, &measured)
               ? loss_of(measured, channels, is_16_bit)
               : LOSS_NONE;
}
