/** @file
 * Builds a pack from a program's own samples. Part of libnavpack. */
#ifndef NAVPACK_WRITER_H
#define NAVPACK_WRITER_H

#include <navpack/build.h>
#include <navpack/prepare.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Only one thread may use a writer at a time, and only in the process that opened it. */
typedef struct navpack_writer navpack_writer;

/** One sample, with the same members as a JSON record. Initialise it with NAVPACK_SAMPLE_INIT; a
 * member that stays NULL is absent. Text is UTF-8. Later releases add members at the end. */
typedef struct navpack_sample {
    uint64_t struct_size;        /**< set by the initial value; leave it */
    const char *split;           /**< "train" if NULL */
    const char *id;              /**< the sample's number if NULL */
    const char *instruction;     /**< the text */
    const char *image_path;      /**< a PNG, JPEG, PGM or PPM file, */
    const navpack_tensor *image; /**< or (H, W) or (H, W, 1, 3 or 4) NAVPACK_UINT8 */
    const navpack_layer *layers; /**< ending in a layer whose name is NULL */
    const double *path;          /**< x and y of each point, in the image's pixels or in `bounds` */
    size_t path_length;          /**< in points */
    const double *start;         /**< x and y, for a sample whose path is not known */
    const double *bounds;        /**< left, top, right and bottom */
    const double *heading;       /**< degrees clockwise from the image's top */
    const char *const *tags;     /**< ending in NULL */
    const char *meta;            /**< a JSON object */
    /** Each of these two lists ends in a tensor whose name is NULL. */
    const navpack_tensor *steps; /**< each has one row for each step of the episode */
    /** one value for the whole sample, such as a precomputed feature */
    const navpack_tensor *arrays;
    const int64_t *token_ids; /**< for the tokenizer "given" */
    size_t token_count;       /**< the number of `token_ids` */
} navpack_sample;

/** The initial value of a navpack_sample. */
#define NAVPACK_SAMPLE_INIT                                                                        \
    {                                                                                              \
        sizeof(navpack_sample), NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL,     \
            NULL, NULL, NULL, NULL, NULL, 0                                                        \
    }

/** Starts a pack in the folder `out`. It uses the builder's options, except those about reading a
 * corpus. The builder must outlive the writer, and must not be used for anything else until then.
 * On failure `*writer` is NULL. */
NAVPACK_API navpack_status navpack_writer_open(navpack_writer **writer, navpack_builder *builder,
                                               const char *out, navpack_error *error);

/** Writes a sample. The writer keeps no pointer into it. Every sample must have the same members as
 * the first, with the same types and row shapes. If a sample is refused, the writer can still be
 * used. */
NAVPACK_API navpack_status navpack_writer_add(navpack_writer *writer, const navpack_sample *sample,
                                              navpack_error *error);

/** Publishes the pack, and frees the writer whether or not that succeeds. navpack_builder_summary
 * then returns the pack's summary. */
NAVPACK_API navpack_status navpack_writer_finish(navpack_writer *writer, navpack_error *error);

/** Frees the writer and publishes nothing, so an earlier pack stays whole. Accepts NULL. */
NAVPACK_API void navpack_writer_discard(navpack_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
