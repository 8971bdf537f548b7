/* PNG through libpng. Callers add the file's name to errors. */
#ifndef CODEC_PNG_LIBPNG_H
#define CODEC_PNG_LIBPNG_H

#include "base/buffer.h"
#include "codec/image.h"
#include "codec/png_file.h"

/* As png_file_decode, but through libpng alone: the path for unusual files, and the fast path's
 * oracle. Of a file
 * that is not interlaced, `out` may take only the top rows. */
MUST_USE navpack_status png_file_decode_any(const png_file *file, const image *out, buffer *scratch,
                                            navpack_error *error);

/* The numbers that a file stores, unscaled: 2 bytes each if it has 16 bits, else 1.
 */
MUST_USE navpack_status png_file_decode_values(const png_file *file, const image *out,
                                               navpack_error *error);

/* Appends a PNG file to `out`. */
MUST_USE navpack_status png_file_encode(const image *picture, buffer *out, navpack_error *error);

#endif
