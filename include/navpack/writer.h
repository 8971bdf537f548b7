/* Builds a pack from a program's own samples. Part of libnavpack. */
#ifndef NAVPACK_WRITER_H
#define NAVPACK_WRITER_H

#include <navpack/build.h>
#include <navpack/prepare.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For one thread at a time, in the process that opened it. */
typedef struct navpack_writer navpack_writer;

/* A record's keys. Start from NAVPACK_SAMPLE_INIT; what stays NULL is absent. Text is UTF-8. Later
 * releases add members at the end. */
typedef struct navpack_sample {
    uint64_t struct_size;
    const char *split; /* "train" if NULL */
    const char *id;    /* the sample's number if NULL */
    const char *instruction;
    const char *image_path;      /* a PNG, JPEG, PGM or PPM file, */
    const navpack_tensor *image; /* or (H, W) or (H, W, 1, 3 or 4) NAVPACK_UINT8 */
    const navpack_layer *layers; /* ending in one with no name */
    const double *path;          /* x and y of each point, in the image's pixels or in `bounds` */
    size_t path_length;          /* in points */
    const double *start;         /* x and y, in place of a path that is not known */
    const double *bounds;        /* left, top, right and bottom */
    const double *heading;       /* degrees clockwise from the image's top */
    const char *const *tags;     /* ending in NULL */
    const char *meta;            /* a JSON object */
    /* Each of these ends in a tensor with no name. */
    const navpack_tensor *steps;  /* with a row for each step */
    const navpack_tensor *arrays; /* the sample's own, such as a precomputed feature */
} navpack_sample;

#define NAVPACK_SAMPLE_INIT                                                                        \
    {                                                                                              \
        sizeof(navpack_sample), NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL,     \
            NULL, NULL, NULL, NULL                                                                 \
    }

/* Starts a pack in the folder `out`, with the builder's options, less those about reading a corpus.
 * The builder must outlive the writer, and do nothing else meanwhile. On failure `*writer` is
 * NULL. */
NAVPACK_API navpack_status navpack_writer_open(navpack_writer **writer, navpack_builder *builder,
                                               const char *out, navpack_error *error);

/* Writes a sample, and keeps nothing that it points to. Every sample must have the parts that the
 * first has, with the same types and row shapes. One that is refused leaves the writer usable. */
NAVPACK_API navpack_status navpack_writer_add(navpack_writer *writer, const navpack_sample *sample,
                                              navpack_error *error);

/* Publishes the pack, whose summary the builder then has. Frees the writer, whatever the result. */
NAVPACK_API navpack_status navpack_writer_finish(navpack_writer *writer, navpack_error *error);

/* Frees the writer and publishes nothing, so an earlier pack stays whole. Accepts NULL. */
NAVPACK_API void navpack_writer_discard(navpack_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
