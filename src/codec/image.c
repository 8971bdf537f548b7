#include "codec/image.h"

#include <string.h>

#include "base/limits.h"

navpack_status image_check_size(size_t width, size_t height, navpack_error *error)
{
    if (MAX(width, height) > LIMIT_IMAGE_SIDE || width * height > LIMIT_IMAGE_PIXELS)
        return FAIL_DATA(error, "the image is %zux%zu; the limits are %d a side and %zu pixels",
                         width, height, LIMIT_IMAGE_SIDE, LIMIT_IMAGE_PIXELS);
    return NAVPACK_OK;
}

void image_convert_channels(uint8_t *out, int out_channels, const uint8_t *in, int in_channels,
                            size_t count)
{
    if (in_channels == out_channels) {
        memcpy(out, in, count * (size_t)in_channels);
        return;
    }
    const size_t green = in_channels > 1, blue = 2 * green;
    for (size_t i = 0; i < count; i++, in += in_channels, out += out_channels) {
        if (out_channels == 1) {
            /* ITU-R 601 luma in 16-bit fixed point. */
            out[0] =
                (uint8_t)((in[0] * 19595 + in[green] * 38470 + in[blue] * 7471 + 0x8000) >> 16);
            continue;
        }
        out[0] = in[0];
        out[1] = in[green];
        out[2] = in[blue];
        if (out_channels == 4)
            out[3] = UINT8_MAX;
    }
}
