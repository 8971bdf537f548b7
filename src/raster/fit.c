#include "raster/fit.h"

#include <inttypes.h>

#include "base/limits.h"
#include "raster/resize.h"

void fit_scratch_free(fit_scratch *scratch)
{
    buffer_free(&scratch->decoder);
    buffer_free(&scratch->original);
    buffer_free(&scratch->resized);
}

static navpack_status give_pixels(image *picture, buffer *memory, navpack_error *error)
{
    buffer_clear(memory);
    picture->pixels = buffer_extend(memory, image_bytes(picture));
    return picture->pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status fit_size(const image *in, fit_scratch *scratch, image *out,
                               navpack_error *error)
{
    out->pixels = in->pixels;
    if (in->width == out->width && in->height == out->height)
        return NAVPACK_OK;
    TRY(give_pixels(out, &scratch->resized, error));
    return resize_image(in, out, error);
}

navpack_status fit_png(const png_file *file, fit_scratch *scratch, image *out, navpack_error *error)
{
    image original = {file->width, file->height, out->channels, NULL};
    TRY(give_pixels(&original, &scratch->original, error));
    TRY(png_file_decode(file, &original, &scratch->decoder, error));
    return fit_size(&original, scratch, out, error);
}

navpack_status fit_pixels(const image *in, fit_scratch *scratch, image *out, navpack_error *error)
{
    image original = {in->width, in->height, out->channels, NULL};
    TRY(give_pixels(&original, &scratch->original, error));
    image_convert_channels(original.pixels, original.channels, in->pixels, in->channels,
                           (size_t)in->width * (size_t)in->height);
    return fit_size(&original, scratch, out, error);
}

navpack_status fit_describe(const uint8_t *pixels, int64_t width, int64_t height, int64_t channels,
                            image *out, navpack_error *error)
{
    if (MIN(width, height) < 1 || MAX(width, height) > LIMIT_IMAGE_SIDE ||
        (size_t)(width * height) > LIMIT_IMAGE_PIXELS ||
        (channels != 1 && channels != 3 && channels != 4))
        return FAIL_USAGE(error,
                          "an image must have 1, 3 or 4 channels and 1 to %d pixels a side; found "
                          "a height of %" PRId64 ", a width of %" PRId64 " and %" PRId64
                          " channels",
                          LIMIT_IMAGE_SIDE, height, width, channels);
    *out = (image){(int)width, (int)height, (int)channels, (uint8_t *)pixels};
    return NAVPACK_OK;
}
