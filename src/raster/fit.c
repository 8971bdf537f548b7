#include "raster/fit.h"

#include <inttypes.h>
#include <math.h>

#include "base/limits.h"
#include "codec/jpeg.h"
#include "codec/signature.h"
#include "raster/area.h"
#include "raster/resize.h"

void fit_scratch_free(fit_scratch *scratch)
{
    buffer_free(&scratch->decoder);
    buffer_free(&scratch->original);
    buffer_free(&scratch->resized);
    buffer_free(&scratch->padded);
}

static navpack_status give_pixels(image *picture, buffer *memory, navpack_error *error)
{
    buffer_clear(memory);
    picture->pixels = buffer_extend(memory, image_bytes(picture));
    return picture->pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status fit_decode_png(const png_file *file, fit_scratch *scratch, image *out,
                              navpack_error *error)
{
    *out = (image){file->width, file->height, out->channels, NULL};
    TRY(give_pixels(out, &scratch->original, error));
    return png_file_decode(file, out, &scratch->decoder, error);
}

navpack_status fit_decode_pnm(const pnm_file *file, fit_scratch *scratch, image *out,
                              navpack_error *error)
{
    *out = (image){file->width, file->height, out->channels, NULL};
    TRY(give_pixels(out, &scratch->original, error));
    pnm_file_decode(file, out);
    return NAVPACK_OK;
}

navpack_status fit_inspect_png(span file, png_file *out, navpack_error *error)
{
    const navpack_status status = png_file_inspect(file, out, error);
    const bool is_other = status == NAVPACK_ERROR_DATA && file.size >= 4 &&
                          memcmp(file.data, "\x89PNG", 4) != 0 && !signature_is_pointer(file);
    if (is_other)
        error_append(error,
                     "; a map is PNG or JPEG, or binary PGM or PPM, so " IMAGE_FORMAT_REMEDY);
    return status;
}

navpack_status fit_decode(span file, fit_scratch *scratch, image *out, navpack_error *error)
{
    png_file png;
    pnm_file pnm;
    if (jpeg_file_is(file))
        return jpeg_file_decode(file, out, &scratch->original, error);
    if (pnm_file_is(file)) {
        TRY(pnm_file_inspect(file, &pnm, error));
        return fit_decode_pnm(&pnm, scratch, out, error);
    }
    TRY(fit_inspect_png(file, &png, error));
    return fit_decode_png(&png, scratch, out, error);
}

navpack_status fit_channels(const image *in, fit_scratch *scratch, image *out, navpack_error *error)
{
    *out = (image){in->width, in->height, out->channels, in->pixels};
    if (out->channels == in->channels)
        return NAVPACK_OK;
    TRY(give_pixels(out, &scratch->original, error));
    image_convert_channels(out->pixels, out->channels, in->pixels, in->channels,
                           (size_t)in->width * (size_t)in->height);
    return NAVPACK_OK;
}

navpack_status fit_canvas(const image *in, map_fit fit, int size, fit_scratch *scratch, image *out,
                          navpack_error *error)
{
    const point corner = map_fit_corner(fit, in->width, in->height, size);
    image map = {(int)MAX(lround(corner.column), 1), (int)MAX(lround(corner.row), 1), in->channels,
                 in->pixels};
    if (corner.column != in->width || corner.row != in->height) {
        TRY(give_pixels(&map, &scratch->resized, error));
        TRY(resize_image(in, corner, &map, error));
    }
    *out = (image){size, size, in->channels, map.pixels};
    if (map.width == size && map.height == size)
        return NAVPACK_OK;
    TRY(give_pixels(out, &scratch->padded, error));
    memset(out->pixels, 0, image_bytes(out));
    const region canvas = region_of(out), filled = region_of(&map);
    region_copy(&canvas, &filled);
    return NAVPACK_OK;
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
