#include "raster/fit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <zimg.h>

#include "base/limits.h"
#include "codec/jpeg.h"
#include "codec/signature.h"
#include "raster/area.h"

void fit_scratch_free(fit_scratch *scratch)
{
    buffer_free(&scratch->decoder);
    buffer_free(&scratch->original);
    buffer_free(&scratch->resized);
    buffer_free(&scratch->padded);
}

static navpack_status allocate_pixels(image *picture, buffer *memory, navpack_error *error)
{
    buffer_clear(memory);
    picture->pixels = buffer_extend(memory, image_bytes(picture));
    return picture->pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status fit_decode_png(const png_file *file, fit_scratch *scratch, image *out,
                              navpack_error *error)
{
    *out = (image){file->width, file->height, out->channels, NULL};
    TRY(allocate_pixels(out, &scratch->original, error));
    return png_file_decode(file, out, &scratch->decoder, error);
}

navpack_status fit_decode_pnm(const pnm_file *file, fit_scratch *scratch, image *out,
                              navpack_error *error)
{
    *out = (image){file->width, file->height, out->channels, NULL};
    TRY(allocate_pixels(out, &scratch->original, error));
    pnm_file_decode(file, out);
    return NAVPACK_OK;
}

navpack_status fit_inspect_png(span file, png_file *out, navpack_error *error)
{
    const navpack_status status = png_file_inspect(file, out, error);
    const bool is_other_format = status == NAVPACK_ERROR_DATA && file.size >= 4 &&
                                 memcmp(file.data, "\x89PNG", 4) != 0 &&
                                 !signature_is_pointer(file);
    if (is_other_format)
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
    TRY(allocate_pixels(out, &scratch->original, error));
    image_convert_channels(out->pixels, out->channels, in->pixels, in->channels,
                           (size_t)in->width * (size_t)in->height);
    return NAVPACK_OK;
}

enum { ALIGNMENT = 64 };

/* zimg works on one channel at a time, in aligned rows. */
typedef struct plane {
    uint8_t *data;
    size_t stride;
} plane;

static plane allocate_plane(const image *picture)
{
    const size_t stride = ROUND_UP((size_t)picture->width, ALIGNMENT);
    return (plane){aligned_alloc(ALIGNMENT, stride * (size_t)picture->height), stride};
}

static void copy_channel(const image *picture, int channel, plane single, bool into_plane)
{
    uint8_t *sample = picture->pixels + channel;
    for (size_t y = 0; y < (size_t)picture->height; y++) {
        uint8_t *row = single.data + y * single.stride;
        for (int x = 0; x < picture->width; x++, sample += picture->channels) {
            if (into_plane)
                row[x] = *sample;
            else
                *sample = row[x];
        }
    }
}

static zimg_image_format format_of(const image *picture)
{
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = (unsigned)picture->width;
    format.height = (unsigned)picture->height;
    format.pixel_type = ZIMG_PIXEL_BYTE;
    format.color_family = ZIMG_COLOR_GREY;
    /* Limited range makes zimg widen to 16 bits with an integer shift. */
    format.pixel_range = ZIMG_RANGE_LIMITED;
    return format;
}

static zimg_filter_graph *build_graph(const image *in, point corner, const image *out)
{
    zimg_image_format from = format_of(in);
    const zimg_image_format to = format_of(out);
    /* A map that would be thinner than one pixel is stretched to fill one. */
    if (corner.column != out->width && corner.column > 1)
        from.active_region.width = in->width * (out->width / corner.column);
    if (corner.row != out->height && corner.row > 1)
        from.active_region.height = in->height * (out->height / corner.row);
    zimg_graph_builder_params settings;
    zimg_graph_builder_params_default(&settings, ZIMG_API_VERSION);
    settings.resample_filter = ZIMG_RESIZE_BILINEAR;
    settings.cpu_type = ZIMG_CPU_NONE; /* a pack's bytes must not depend on the machine */
    return zimg_filter_graph_build(&from, &to, &settings);
}

static bool resize_channels(const zimg_filter_graph *graph, const image *in, const image *out)
{
    size_t work_bytes = 0;
    bool resized = zimg_filter_graph_get_tmp_size(graph, &work_bytes) == ZIMG_ERROR_SUCCESS;
    void *work = aligned_alloc(ALIGNMENT, ROUND_UP(work_bytes + 1, ALIGNMENT));
    const plane from = allocate_plane(in), to = allocate_plane(out);
    const zimg_image_buffer_const source = {ZIMG_API_VERSION,
                                            {{from.data, (ptrdiff_t)from.stride, ZIMG_BUFFER_MAX}}};
    const zimg_image_buffer target = {ZIMG_API_VERSION,
                                      {{to.data, (ptrdiff_t)to.stride, ZIMG_BUFFER_MAX}}};
    resized = resized && work && from.data && to.data;
    for (int channel = 0; resized && channel < in->channels; channel++) {
        copy_channel(in, channel, from, true);
        resized = zimg_filter_graph_process(graph, &source, &target, work, NULL, NULL, NULL,
                                            NULL) == ZIMG_ERROR_SUCCESS;
        copy_channel(out, channel, to, false);
    }
    free(to.data);
    free(from.data);
    free(work);
    return resized;
}

/* Resizes `in` into `out`, which has the same number of channels. The filter is bilinear, and
 * widens when shrinking so as to antialias. Each channel, including alpha, is resized separately.
 * The result is the same on every processor.
 *
 * `corner` is the exact position in `out` of the bottom right corner of `in`. It must be within
 * half a pixel of the corner of `out`. */
static navpack_status resize_image(const image *in, point corner, const image *out,
                                   navpack_error *error)
{
    zimg_clear_last_error();
    zimg_filter_graph *graph = build_graph(in, corner, out);
    const bool resized = graph && resize_channels(graph, in, out);
    zimg_filter_graph_free(graph);
    if (resized)
        return NAVPACK_OK;
    char cause[200];
    if (zimg_get_last_error(cause, sizeof cause) <= ZIMG_ERROR_OUT_OF_MEMORY)
        return FAIL_MEMORY(error);
    return FAIL_DATA(error, "cannot resize %dx%d pixels to %dx%d: %s", in->width, in->height,
                     out->width, out->height, cause);
}

navpack_status fit_canvas(const image *in, map_fit fit, int size, fit_scratch *scratch, image *out,
                          navpack_error *error)
{
    const point corner = map_fit_corner(fit, in->width, in->height, size);
    image map = {(int)MAX(lround(corner.column), 1), (int)MAX(lround(corner.row), 1), in->channels,
                 in->pixels};
    if (corner.column != in->width || corner.row != in->height) {
        TRY(allocate_pixels(&map, &scratch->resized, error));
        TRY(resize_image(in, corner, &map, error));
    }
    *out = (image){size, size, in->channels, map.pixels};
    if (map.width == size && map.height == size)
        return NAVPACK_OK;
    TRY(allocate_pixels(out, &scratch->padded, error));
    memset(out->pixels, 0, image_bytes(out));
    const region canvas = region_of(out), filled = region_of(&map);
    region_copy(&canvas, &filled);
    return NAVPACK_OK;
}

navpack_status fit_wrap_pixels(const uint8_t *pixels, int64_t width, int64_t height,
                               int64_t channels, image *out, navpack_error *error)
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
