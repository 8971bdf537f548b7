/* Decodes Netpbm's binary PGM and PPM files, in which ROS saves its maps. Callers add the file's
 * name to errors. */
#ifndef CODEC_PNM_H
#define CODEC_PNM_H

#include "codec/image.h"

typedef struct pnm_file {
    int width;
    int height;
    int channels;           /* 1 or 3 */
    unsigned white;         /* the header's "maxval" */
    size_t sample_bytes;    /* 1, or 2 if `white` is over 255 */
    unsigned brightest;     /* the largest sample */
    const uint8_t *samples; /* points into the file; big-endian */
} pnm_file;

/* Returns whether the bytes start with the signature of a binary PGM or PPM. */
bool pnm_file_is(span bytes);

/* Validates a file for which pnm_file_is is true. It checks every sample, so that the functions
 * below cannot fail. */
MUST_USE navpack_status pnm_file_inspect(span bytes, pnm_file *out, navpack_error *error);

/* Decodes into `out`, which must have the file's size and 1, 3 or 4 channels. Samples are scaled so
 * that `white` becomes 255. */
void pnm_file_decode(const pnm_file *file, const image *out);

/* Writes the samples to `out` without scaling, in the machine's byte order. */
void pnm_file_decode_values(const pnm_file *file, void *out);

#endif
