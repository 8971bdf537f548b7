/* Reads a file that may be gzipped. A plain file is passed through unchanged. A gzip file consists
 * of one or more compressed "members", which are read as one stream.
 *
 * zlib's gzread is not used, because it silently ignores unexpected bytes after a member, and so
 * could lose data. Only gzip_open puts the file's name in its errors. */
#ifndef CODEC_GZIP_H
#define CODEC_GZIP_H

#include <zlib.h>

#include "codec/stream.h"

typedef struct gzip_reader {
    stream file;
    bool is_gzipped;
    bool in_member; /* a member has been started and has not ended yet */
    z_stream inflater;
} gzip_reader;

/* Opens the file. `*in` must not be moved or copied afterwards, because zlib points into it. It is
 * safe to call gzip_close even if this fails. */
MUST_USE navpack_status gzip_open(gzip_reader *in, const char *path, navpack_error *error);
void gzip_close(gzip_reader *in);

/* Reads up to `size` bytes, and sets `*got` to the number read, which is lower only at the end of
 * the file. Zero bytes and white space between or after members are skipped. Any other data outside
 * a member is an error. */
MUST_USE navpack_status gzip_read(gzip_reader *in, void *out, size_t size, size_t *got,
                                  navpack_error *error);

#endif
