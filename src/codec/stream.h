/* A buffered, bounds-checked reader of bytes from a file or from memory. Skipping only moves the
 * position, so a large skipped range is not read from the disk.
 *
 * Only stream_open puts the file's name in its errors. Callers add it to the others. */
#ifndef CODEC_STREAM_H
#define CODEC_STREAM_H

#include "base/error.h"

typedef struct stream {
    uint64_t size;
    uint64_t position;
    int fd;                /* -1 when reading from memory */
    const uint8_t *window; /* the buffered bytes, from window_start up to window_end */
    uint64_t window_start;
    uint64_t window_end;
    uint8_t *storage; /* memory for `window`; NULL when reading from memory */
} stream;

/* Opens a file. It is safe to close the stream even if this fails. */
MUST_USE navpack_status stream_open(stream *in, const char *path, navpack_error *error);

/* Returns a stream that reads `bytes`, without copying them. */
stream stream_from_memory(span bytes);
void stream_close(stream *in);

static inline uint64_t stream_remaining(const stream *in)
{
    return in->size - in->position;
}

/* If too few bytes remain, the functions below fail with an error that the file is cut short. */
MUST_USE navpack_status stream_read(stream *in, void *out, size_t size, navpack_error *error);
MUST_USE navpack_status stream_skip(stream *in, uint64_t size, navpack_error *error);

/* Points `*next` at the upcoming bytes, at least one, without consuming them. They are valid until
 * the next call on this stream. */
MUST_USE navpack_status stream_peek(stream *in, span *next, navpack_error *error);

/* Reads `size` bytes at `offset`, without changing the position. */
MUST_USE navpack_status stream_read_at(const stream *in, uint64_t offset, void *out, size_t size,
                                       navpack_error *error);

/* Reads an unsigned little-endian number of `size` bytes, from 0 to 8. */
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
    /* Shift in two steps, because a single shift by 64 bits is undefined. */
    *out = word & ~(UINT64_MAX << 4 * size << 4 * size);
    return NAVPACK_OK;
}

#endif
