/* A bounded reader of bytes, from a file or from memory. Skipped bytes are never read.
 *
 * Only stream_open names the file in its errors; callers add it to the others. */
#ifndef CODEC_STREAM_H
#define CODEC_STREAM_H

#include "base/error.h"

typedef struct stream {
    uint64_t size;
    uint64_t position;
    int fd;                /* -1 over memory */
    const uint8_t *window; /* holds the bytes from window_start up to window_end */
    uint64_t window_start;
    uint64_t window_end;
    uint8_t *storage;
} stream;

/* The stream may be closed whether or not this succeeds. */
MUST_USE navpack_status stream_open(stream *in, const char *path, navpack_error *error);
stream stream_over(span bytes);
void stream_close(stream *in);

static inline uint64_t stream_remaining(const stream *in)
{
    return in->size - in->position;
}

/* Each fails, as a file cut short, if too few bytes remain. */
MUST_USE navpack_status stream_read(stream *in, void *out, size_t size, navpack_error *error);
MUST_USE navpack_status stream_skip(stream *in, uint64_t size, navpack_error *error);

/* Shows at least one of the next bytes without passing it. Valid until the next call. */
MUST_USE navpack_status stream_peek(stream *in, span *next, navpack_error *error);

/* Reads from anywhere, and leaves the position alone. */
MUST_USE navpack_status stream_read_at(const stream *in, uint64_t offset, void *out, size_t size,
                                       navpack_error *error);

/* Reads an unsigned little-endian number of 0 to 8 bytes. */
MUST_USE static inline navpack_status stream_number(stream *in, size_t size, uint64_t *out,
                                                    navpack_error *error)
{
    uint64_t word = 0;
    if (in->position + sizeof word > in->window_end) {
        *out = 0;
        return stream_read(in, out, size, error);
    }
    memcpy(&word, in->window + (in->position - in->window_start), sizeof word);
    in->position += size;
    /* In two halves, because a shift by all 64 bits is undefined. */
    *out = word & ~(UINT64_MAX << 4 * size << 4 * size);
    return NAVPACK_OK;
}

#endif
