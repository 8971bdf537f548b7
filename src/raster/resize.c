#include "raster/resize.h"

#include <stdlib.h>
#include <zimg.h>

enum { ALIGNMENT = 64 };

/* zimg works on one channel at a time, in aligned rows. */
typedef struct plane {
    uint8_t *data;
    size_t stride;
} plane;

static plane plane_for(const image *picture)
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
    format.pixel_range = ZIMG_RANGE_LIMITED; /* widens to 16 bits by a shift, so in integers */
    return format;
}

static zimg_filter_graph *build_graph(const image *in, point corner, const image *out)
{
    zimg_image_format from = format_of(in);
    const zimg_image_format to = format_of(out);
    /* A map thinner than a pixel of `out` just fills one. */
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
    const plane from = plane_for(in), to = plane_for(out);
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

navpack_status resize_image(const image *in, point corner, const image *out, navpack_error *error)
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
