/* The input is a JPEG map, or else a layer's file. A PGM or PPM is read as both. */
#include "codec/jpeg.h"
#include "codec/layer.h"
#include "harness.h"
#include "raster/fit.h"

/* Larger images are valid, but only slow. */
enum { MAX_PIXELS = 1 << 20 };

static bool may_claim_too_much(span input)
{
    const uint8_t *at = input.data;
    for (size_t i = 0; i + 9 < input.size; i++) {
        const bool frame =
            at[i] == 0xff && at[i + 1] >= 0xc0 && at[i + 1] <= 0xca && at[i + 1] != 0xc4;
        if (frame && (size_t)(at[i + 5] << 8 | at[i + 6]) * (size_t)(at[i + 7] << 8 | at[i + 8]) >
                         MAX_PIXELS)
            return true;
    }
    return false;
}

static navpack_status read_map(span input, navpack_error *error)
{
    static const int channels[] = {1, 3, 4};
    fit_scratch memory = {0};
    image map = {.channels = channels[input.size % COUNT_OF(channels)]};
    if (jpeg_file_is(input) && may_claim_too_much(input))
        return FAIL_DATA(error, "the image may be large");
    const navpack_status status = fit_decode(input, &memory, &map, error);
    if (status == NAVPACK_OK)
        fuzz_touch((span){map.pixels, image_bytes(&map)});
    fit_scratch_free(&memory);
    return status;
}

navpack_status fuzz_one(span input, navpack_error *error)
{
    if (jpeg_file_is(input))
        return read_map(input, error);
    if (pnm_file_is(input))
        TRY(read_map(input, error));
    arena memory = {0};
    layer found;
    const navpack_status status = layer_decode(input, &memory, &found, error);
    if (status == NAVPACK_OK) {
        fuzz_expect(found.values.width > 0 && found.values.height > 0, "a layer has pixels");
        fuzz_touch((span){found.values.pixels, image_bytes(&found.values)});
    }
    arena_free(&memory);
    return status;
}
