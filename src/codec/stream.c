#include "codec/stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"

#define MIN_WINDOW_BYTES (2 * KIB)
#define MAX_WINDOW_BYTES (64 * KIB)

navpack_status stream_open(stream *in, const char *path, navpack_error *error)
{
    *in = (stream){.fd = -1};
    TRY(file_open(path, &in->fd, &in->size, error));
    in->window = in->storage = malloc(MAX_WINDOW_BYTES);
    return in->storage ? NAVPACK_OK : FAIL_MEMORY(error);
}

stream stream_from_memory(span bytes)
{
    return (stream){.size = bytes.size, .fd = -1, .window = bytes.data, .window_end = bytes.size};
}

void stream_close(stream *in)
{
    file_close(&in->fd);
    free(in->storage);
    *in = (stream){.fd = -1};
}

static navpack_status check_range(const stream *in, uint64_t offset, uint64_t size,
                                  navpack_error *error)
{
    if (offset > in->size || size > in->size - offset)
        return FAIL_DATA(error, "the file is cut short: it ends after %" PRIu64 " bytes", in->size);
    return NAVPACK_OK;
}

/* Refills the window from the current position. The window doubles in size while reading is nearly
 * sequential, and returns to its minimum after a long skip. */
static navpack_status refill_window(stream *in, navpack_error *error)
{
    const bool sequential = in->position - in->window_end < MIN_WINDOW_BYTES;
    const uint64_t wanted = sequential ? 2 * (in->window_end - in->window_start) : 0;
    const size_t size =
        MIN(CLAMP(wanted, MIN_WINDOW_BYTES, MAX_WINDOW_BYTES), stream_remaining(in));
    in->window_start = in->window_end = in->position;
    TRY(file_read_at(in->fd, NULL, in->position, in->storage, size, error));
    in->window_end += size;
    return NAVPACK_OK;
}

navpack_status stream_peek(stream *in, span *next, navpack_error *error)
{
    TRY(check_range(in, in->position, 1, error));
    if (in->position >= in->window_end)
        TRY(refill_window(in, error));
    *next = (span){in->window + (in->position - in->window_start), in->window_end - in->position};
    return NAVPACK_OK;
}

navpack_status stream_read(stream *in, void *out, size_t size, navpack_error *error)
{
    for (size_t done = 0; done < size;) {
        span next;
        TRY(stream_peek(in, &next, error));
        const size_t taken = MIN(next.size, size - done);
        memcpy((char *)out + done, next.data, taken);
        in->position += taken;
        done += taken;
    }
    return NAVPACK_OK;
}

navpack_status stream_skip(stream *in, uint64_t size, navpack_error *error)
{
    TRY(check_range(in, in->position, size, error));
    in->position += size;
    return NAVPACK_OK;
}

navpack_status stream_read_at(const stream *in, uint64_t offset, void *out, size_t size,
                              navpack_error *error)
{
    TRY(check_range(in, offset, size, error));
    if (offset < in->window_start || offset + size > in->window_end)
        return file_read_at(in->fd, NULL, offset, out, size, error);
    if (size > 0)
        memcpy(out, in->window + (offset - in->window_start), size);
    return NAVPACK_OK;
}
