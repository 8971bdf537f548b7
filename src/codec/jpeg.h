/* JPEG through libjpeg-turbo. Callers add the file's name to errors. */
#ifndef CODEC_JPEG_H
#define CODEC_JPEG_H

#include "base/buffer.h"
#include "codec/image.h"

bool jpeg_file_is(span bytes);

/* Decodes a file as viewers show it, turned by its EXIF orientation. `out` comes with 1, 3 or 4
 * channels, and gets its size, and pixels in `memory`. Whatever libjpeg would paper over with grey
 * or guessed pixels is an error. */
MUST_USE navpack_status jpeg_file_decode(span bytes, image *out, buffer *memory,
                                         navpack_error *error);

#endif
