/* Decodes and encodes PNG files with libpng. Callers add the file's name to errors. */
#ifndef CODEC_PNG_LIBPNG_H
#define CODEC_PNG_LIBPNG_H

#include "base/buffer.h"
#include "codec/image.h"
#include "codec/png_file.h"

/* Like png_file_decode, but always uses libpng. This handles the files that the fast path cannot,
 * and tests compare the fast path with it. If the file is not interlaced, `out` may have fewer rows
 * than the file, and then only the top rows are decoded. */
MUST_USE navpack_status png_file_decode_any(const png_file *file, const image *out, buffer *scratch,
                                            navpack_error *error);

/* Decodes the samples or palette indices exactly as the file stores them, without scaling. Each
 * takes 2 bytes, in the machine's order, if the bit depth is 16, and otherwise 1 byte. */
MUST_USE navpack_status png_file_decode_values(const png_file *file, const image *out,
                                               navpack_error *error);

/* Encodes `picture` as a PNG file, and appends that to `out`. */
MUST_USE navpack_status png_file_encode(const image *picture, buffer *out, navpack_error *error);

#endif
