/** @file
 * Makes a batch of one sample from new inputs, for inference. The inputs are processed exactly as
 * the pack's own samples were. Part of libnavpack. */
#ifndef NAVPACK_PREPARE_H
#define NAVPACK_PREPARE_H

#include <navpack/pack.h>
#include <navpack/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A raster of labels or measures that covers the same ground as the map. */
typedef struct navpack_layer {
    const char *name;            /**< as in the batch's "layers/NAME" */
    const char *path;            /**< a PNG, PGM, PPM or .npy file; or NULL, */
    const navpack_tensor *array; /**< and then (H, W) or (H, W, C) bools, integers or floats */
} navpack_layer;

/** Initialise this with NAVPACK_INPUT_INIT. A member that stays NULL is left out of the batch.
 * Later releases add members at the end. */
typedef struct navpack_input {
    uint64_t struct_size;        /**< set by the initial value; leave it */
    const char *image_path;      /**< a PNG, JPEG, PGM or PPM file, */
    const uint8_t *pixels;       /**< or `height` rows of `width` pixels, with no gaps */
    int64_t width;               /**< of `pixels` */
    int64_t height;              /**< of `pixels` */
    int64_t channels;            /**< 1, 3 or 4 */
    const char *instruction;     /**< the text */
    const double *start;         /**< two numbers: metres for DRIF, or x and y for records */
    const double *bounds;        /**< left, top, right and bottom, as in a record */
    const double *heading;       /**< degrees clockwise from the image's top */
    const navpack_layer *layers; /**< all of the pack's layers, and then one with a NULL name */
} navpack_input;

/** The initial value of a navpack_input. */
#define NAVPACK_INPUT_INIT                                                                         \
    {                                                                                              \
        sizeof(navpack_input), NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL                   \
    }

/** `options` may be NULL. The options that shape a sample apply, such as `image_dtype` and `crop`,
 * but nothing is random. The batch has no path, mask or goal. The caller releases it. On failure
 * `*batch` is NULL. */
NAVPACK_API navpack_status navpack_pack_prepare(const navpack_pack *pack,
                                                const navpack_input *input,
                                                const navpack_reader_options *options,
                                                navpack_batch **batch, navpack_error *error);

#ifdef __cplusplus
}
#endif

#endif
