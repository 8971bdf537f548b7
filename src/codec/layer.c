#include "codec/layer.h"

#include <inttypes.h>

#include "base/dtype.h"
#include "base/limits.h"
#include "codec/npy.h"
#include "codec/png_chunk.h"
#include "codec/png_libpng.h"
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
    if (dtype > NAVPACK_INT64 && dtype != NAVPACK_FLOAT32 && dtype != NAVPACK_BOOL)
        return FAIL_DATA(error,
                         "a layer holds bools, integers or float32; found %s, so convert it, "
                         "as with .astype(\"float32\")",
                         dtype < NAVPACK_STRING ? dtype_name(dtype) : "another type");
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
    if (!ndarray_dtype(&stored, &array.dtype))
        array.dtype = NAVPACK_STRING;
    for (int axis = 0; axis < stored.ndim; axis++)
        array.shape[axis] = (int64_t)MIN(stored.shape[axis], INT32_MAX);
    TRY(layer_of_array(&array, out, error));
    out->values.pixels = (uint8_t *)ndarray_in_c_order(&stored, memory);
    return out->values.pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status decode_png(span file, arena *memory, layer *out, navpack_error *error)
{
    png_file png;
    TRY(png_file_inspect(file, &png, error));
    const bool grey = png.colour_type == COLOUR_GREY;
    if (!grey && png.colour_type != COLOUR_PALETTE)
        return FAIL_DATA(error, "a layer's PNG is grey or has a palette, but this one has colours "
                                "or alpha; save its labels so, or as a .npy array");
    /* Programs disagree on whether such a level of 3 is 3, or is scaled up. */
    if (grey && (png.bit_depth == 2 || png.bit_depth == 4))
        return FAIL_DATA(error, "the PNG has %d bits of grey; save it with 8", png.bit_depth);
    const navpack_dtype dtype = png.bit_depth == 16          ? NAVPACK_UINT16
                                : grey && png.bit_depth == 1 ? NAVPACK_BOOL
                                                             : NAVPACK_UINT8;
    *out = (layer){dtype, 0, {png.width, png.height, (int)dtype_size(dtype), NULL}};
    out->values.pixels = arena_alloc(memory, image_bytes(&out->values), 1);
    return out->values.pixels ? png_file_decode_values(&png, &out->values, error)
                              : FAIL_MEMORY(error);
}

navpack_status layer_decode(span file, arena *memory, layer *out, navpack_error *error)
{
    if (npy_file_is(file))
        return decode_npy(file, memory, out, error);
    if (file.size >= 4 && memcmp(file.data, "\x89PNG", 4) == 0)
        return decode_png(file, memory, out, error);
    const char *other = file.size ? signature_describe(file) : "an empty file";
    return FAIL_DATA(error, "a layer is a PNG image or a .npy array; found %s",
                     other ? other : "other data");
}
