/* Decodes JPEG files with libjpeg-turbo. Callers add the file's name to errors. */
#ifndef CODEC_JPEG_H
#define CODEC_JPEG_H

#include "base/buffer.h"
#include "codec/image.h"

/* Returns whether the bytes start with the JPEG signature. */
bool jpeg_file_is(span bytes);

/* Decodes a file and applies its EXIF orientation, as image viewers do. The caller sets
 * `out->channels` to 1, 3 or 4. This function sets the size, and points `out->pixels` into
 * `memory`. Damage that libjpeg would hide with grey or guessed pixels is an error. */
MUST_USE navpack_status jpeg_file_decode(span bytes, image *out, buffer *memory,
                                         navpack_error *error);

#endif
