/* Decodes a PNG file to pixels. Callers add the file's name to errors. */
#ifndef CODEC_PNG_DECODE_H
#define CODEC_PNG_DECODE_H

#include "base/buffer.h"
#include "codec/image.h"
#include "codec/png_file.h"

/* Decodes into `out`, which must have the file's size and 1, 3 or 4 channels. With 1 or 3 channels,
 * alpha is dropped, not composited. Gamma is ignored, and 16-bit samples keep their high byte. */
MUST_USE navpack_status png_file_decode(const png_file *file, const image *out, buffer *scratch,
                                        navpack_error *error);

#endif
