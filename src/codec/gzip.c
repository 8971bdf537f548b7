#include "codec/gzip.h"

#include <inttypes.h>

/* Adding 16 to the window bits tells zlib to expect a gzip header and trailer. */
enum { GZIP_WINDOW_BITS = MAX_WBITS + 16 };

/* Checks, without consuming anything, whether a gzip member starts at the current position. */
static navpack_status is_at_member(const stream *file, bool *out, navpack_error *error)
{
    char magic[2] = {0};
    if (stream_remaining(file) >= sizeof magic)
        TRY(stream_read_at(file, file->position, magic, sizeof magic, error));
    *out = memcmp(magic, "\x1f\x8b", sizeof magic) == 0;
    return NAVPACK_OK;
}

navpack_status gzip_open(gzip_reader *in, const char *path, navpack_error *error)
{
    *in = (gzip_reader){0};
    TRY(stream_open(&in->file, path, error));
    TRY_AT(is_at_member(&in->file, &in->is_gzipped, error), error, "%s", path);
    if (in->is_gzipped && inflateInit2(&in->inflater, GZIP_WINDOW_BITS) != Z_OK)
        return FAIL_MEMORY(error);
    return NAVPACK_OK;
}

void gzip_close(gzip_reader *in)
{
    if (in->is_gzipped)
        inflateEnd(&in->inflater);
    stream_close(&in->file);
}

static navpack_status skip_padding(stream *file, navpack_error *error)
{
    static const char padding[] = {0, ' ', '\t', '\r', '\n'};
    while (stream_remaining(file) > 0) {
        span next;
        size_t size = 0;
        TRY(stream_peek(file, &next, error));
        while (size < next.size && memchr(padding, ((const char *)next.data)[size], sizeof padding))
            size++;
        TRY(stream_skip(file, size, error));
        if (size < next.size)
            break;
    }
    return NAVPACK_OK;
}

/* Starts decompressing the next member. At the end of the file, leaves `in_member` false. */
static navpack_status enter_member(gzip_reader *in, navpack_error *error)
{
    const uint64_t end = in->file.position;
    TRY(skip_padding(&in->file, error));
    TRY(is_at_member(&in->file, &in->in_member, error));
    if (!in->in_member && stream_remaining(&in->file) > 0)
        return FAIL_DATA(error,
                         "the gzipped data ends after %" PRIu64 " bytes, and the %" PRIu64
                         " that follow are not gzip; if text was appended to the file, `gzip -cdf` "
                         "prints all of it, and otherwise the file is damaged",
                         end, in->file.size - end);
    inflateReset(&in->inflater);
    return NAVPACK_OK;
}

static navpack_status inflate_some(gzip_reader *in, navpack_error *error)
{
    span next = {0};
    if (stream_remaining(&in->file) > 0)
        TRY(stream_peek(&in->file, &next, error));
    in->inflater.next_in = (Bytef *)next.data;
    in->inflater.avail_in = (uInt)next.size;
    const int code = inflate(&in->inflater, Z_NO_FLUSH);
    if (code == Z_MEM_ERROR)
        return FAIL_MEMORY(error);
    if (code != Z_OK && code != Z_STREAM_END)
        return FAIL_DATA(error, "the gzipped data is %s",
                         code == Z_BUF_ERROR ? "cut short" : "damaged");
    in->in_member = code == Z_OK;
    return stream_skip(&in->file, next.size - in->inflater.avail_in, error);
}

navpack_status gzip_read(gzip_reader *in, void *out, size_t size, size_t *got, navpack_error *error)
{
    if (!in->is_gzipped) {
        *got = (size_t)MIN(size, stream_remaining(&in->file));
        return stream_read(&in->file, out, *got, error);
    }
    in->inflater.next_out = out;
    in->inflater.avail_out = (uInt)size;
    while (in->inflater.avail_out > 0) {
        if (!in->in_member)
            TRY(enter_member(in, error));
        if (!in->in_member)
            break;
        TRY(inflate_some(in, error));
    }
    *got = size - in->inflater.avail_out;
    return NAVPACK_OK;
}
