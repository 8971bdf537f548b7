/* Reads a file that may be gzipped. A plain file is passed through as it is.
 *
 * zlib's gzread cannot do this job: it takes any bytes after a gzip member for the end of the file,
 * and reports no error. Only gzip_open names the file in its errors. */
#ifndef CODEC_GZIP_H
#define CODEC_GZIP_H

#include <zlib.h>

#include "codec/stream.h"

typedef struct gzip_reader {
    stream file;
    bool is_gzipped;
    bool in_member;
    z_stream inflater;
} gzip_reader;

/* The reader must not move afterwards. It may be closed whether or not this succeeds. */
MUST_USE navpack_status gzip_open(gzip_reader *in, const char *path, navpack_error *error);
void gzip_close(gzip_reader *in);

/* Reads `size` bytes, or fewer at the end. Zeros and white space may follow each member; anything
 * else but another member is an error. */
MUST_USE navpack_status gzip_read(gzip_reader *in, void *out, size_t size, size_t *got,
                                  navpack_error *error);

#endif
