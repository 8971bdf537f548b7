#include "codec/layer.h"

#include <inttypes.h>

#include "base/dtype.h"
#include "base/limits.h"
#include "codec/npy.h"
#include "codec/png_chunk.h"
#include "codec/png_libpng.h"
#include "codec/pnm.h"
#include "codec/signature.h"

static navpack_status check_shape(const navpack_tensor *array, navpack_error *error)
{
    if (array->ndim != 2 && array->ndim != 3)
        return FAIL_DATA(error, "a layer has the shape (H, W) or (H, W, C); found %d dimension%s",
                         array->ndim, array->ndim == 1 ? "" : "s");
    const int64_t height = array->shape[0], width = array->shape[1];
    const int64_t depth = array->ndim == 3 ? array->shape[2] : 1;
    if (MIN(MIN(height, width), depth) < 1)
        return FAIL_DATA(error, "the array is empty");
    /* An array of this shape almost certainly has its channels first, as in (3, H, W). */
    if (height <= 4 && MIN(width, depth) > 4)
        return FAIL_DATA(error,
                         "a layer has its channels last; found the shape (%" PRId64 ", %" PRId64
                         ", %" PRId64 "), so use .transpose(1, 2, 0)",
                         height, width, depth);
    TRY(image_check_size((size_t)width, (size_t)height, error));
    if (depth > LIMIT_LAYER_DEPTH ||
        (size_t)(height * width * depth) * dtype_size(array->dtype) > LIMIT_FILE_BYTES)
        return FAIL_DATA(error, "a layer has at most %d channels and %zu bytes", LIMIT_LAYER_DEPTH,
                         LIMIT_FILE_BYTES);
    return NAVPACK_OK;
}

navpack_status layer_of_array(const navpack_tensor *array, layer *out, navpack_error *error)
{
    const navpack_dtype dtype = array->dtype;
    if ((unsigned)dtype >= NAVPACK_STRING)
        return FAIL_DATA(
            error, "a layer holds bools, integers, float16, float32 or float64; found another "
                   "type, so convert it, as with .astype(\"float32\")");
    TRY(check_shape(array, error));
    const int depth = array->ndim == 3 ? (int)array->shape[2] : 0;
    *out = (layer){dtype,
                   depth,
                   {(int)array->shape[1], (int)array->shape[0],
                    MAX(depth, 1) * (int)dtype_size(dtype), array->data}};
    return NAVPACK_OK;
}

static navpack_status decode_npy(span file, arena *memory, layer *out, navpack_error *error)
{
    ndarray stored;
    TRY(npy_file_read(file, &stored, error));
    navpack_tensor array = {.ndim = stored.ndim};
    /* layer_of_array rejects NAVPACK_STRING, with the same message as for a caller's array. */
    if (!ndarray_dtype(&stored, &array.dtype))
        array.dtype = NAVPACK_STRING;
    for (int axis = 0; axis < stored.ndim; axis++)
        array.shape[axis] = (int64_t)MIN(stored.shape[axis], INT32_MAX);
    TRY(layer_of_array(&array, out, error));
    out->values.pixels = (uint8_t *)ndarray_in_c_order(&stored, memory);
    return out->values.pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Initializes `*out` for an image and allocates its values. One channel gives the shape (H, W). */
static navpack_status allocate_layer(navpack_dtype dtype, int width, int height, int channels,
                                     arena *memory, layer *out, navpack_error *error)
{
    *out = (layer){dtype,
                   channels > 1 ? channels : 0,
                   {width, height, channels * (int)dtype_size(dtype), NULL}};
    out->values.pixels = arena_alloc(memory, image_bytes(&out->values), 1);
    return out->values.pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status decode_pnm(span file, arena *memory, layer *out, navpack_error *error)
{
    pnm_file pnm;
    TRY(pnm_file_inspect(file, &pnm, error));
    TRY(allocate_layer(pnm.sample_bytes == 2 ? NAVPACK_UINT16 : NAVPACK_UINT8, pnm.width,
                       pnm.height, pnm.channels, memory, out, error));
    pnm_file_decode_values(&pnm, out->values.pixels);
    return NAVPACK_OK;
}

static navpack_status decode_png(span file, arena *memory, layer *out, navpack_error *error)
{
    static const int channels[] = {[COLOUR_GREY] = 1,
                                   [COLOUR_PALETTE] = 1,
                                   [COLOUR_GREY_ALPHA] = 2,
                                   [COLOUR_RGB] = 3,
                                   [COLOUR_RGBA] = 4};
    png_file png;
    TRY(png_file_inspect(file, &png, error));
    const bool grey = png.colour_type == COLOUR_GREY;
    /* Programs disagree on whether a 2-bit or 4-bit grey level is used as it is or scaled to 8
     * bits, so such a file is ambiguous. */
    if (grey && (png.bit_depth == 2 || png.bit_depth == 4))
        return FAIL_DATA(error, "the PNG has %d bits of grey; save it with 8", png.bit_depth);
    const navpack_dtype dtype = png.bit_depth == 16          ? NAVPACK_UINT16
                                : grey && png.bit_depth == 1 ? NAVPACK_BOOL
                                                             : NAVPACK_UINT8;
    TRY(allocate_layer(dtype, png.width, png.height, channels[png.colour_type], memory, out,
                       error));
    return png_file_decode_values(&png, &out->values, error);
}

navpack_status layer_decode(span file, arena *memory, layer *out, navpack_error *error)
{
    if (npy_file_is(file))
        return decode_npy(file, memory, out, error);
    if (file.size >= 4 && memcmp(file.data, "\x89PNG", 4) == 0)
        return decode_png(file, memory, out, error);
    if (pnm_file_is(file))
        return decode_pnm(file, memory, out, error);
    const char *description = file.size ? signature_describe(file) : "an empty file";
    return FAIL_DATA(error, "a layer is a PNG, binary PGM or PPM, or .npy file; found %s%s",
                     description ? description : "other data",
                     file.size && !signature_is_pointer(file) ? "; " IMAGE_FORMAT_REMEDY : "");
}
