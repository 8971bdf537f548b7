/* The fast path decodes the most common kind of PNG (8-bit RGB or RGBA, not interlaced) with
 * libdeflate, which inflates several times as fast as zlib. All other files go to libpng. So do
 * damaged ones, so that libpng reports the error. */
#include "codec/png_decode.h"

#include <assert.h>
#include <libdeflate.h>

#include "codec/png_chunk.h"
#include "codec/png_filter.h"
#include "codec/png_libpng.h"

/* The rows in the ring buffer: up to two that are being unfiltered, and the row above them. */
enum { KEPT_ROWS = 3 };

static bool can_use_fast_path(const png_file *file, int channels)
{
    return file->bit_depth == 8 && !file->interlaced && !file->has_unexpected_chunk &&
           (file->colour_type == COLOUR_RGB || file->colour_type == COLOUR_RGBA) &&
           !(file->has_transparency && channels == 4);
}

/* Concatenates the data of the IDAT chunks. Returns false if those chunks are not consecutive. */
static bool join_data_chunks(const png_file *file, uint8_t *out)
{
    const uint8_t *chunk = (const uint8_t *)file->bytes.data + file->data_start;
    size_t joined = 0;
    for (; chunk_is(chunk, "IDAT"); chunk += CHUNK_OVERHEAD + (size_t)chunk_number(chunk)) {
        memcpy(out + joined, chunk + CHUNK_DATA_OFFSET, chunk_number(chunk));
        joined += chunk_number(chunk);
    }
    return joined == file->data_bytes;
}

static bool inflate_exactly(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    const bool inflated =
        inflater && libdeflate_zlib_decompress(inflater, in, in_size, out, out_size, NULL) ==
                        LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return inflated;
}

/* Returns false on any failure, and the caller then falls back to libpng. */
static bool decode_fast(const png_file *file, const image *out, buffer *scratch)
{
    const int channels = file->colour_type == COLOUR_RGBA ? 4 : 3;
    const size_t width = (size_t)file->width, height = (size_t)file->height;
    const size_t row_bytes = width * (size_t)channels, padded = row_bytes + PNG_FILTER_SLACK;
    const size_t filtered_bytes = height * (1 + row_bytes);

    buffer_clear(scratch);
    uint8_t *rows = buffer_extend(scratch, KEPT_ROWS * padded + filtered_bytes + PNG_FILTER_SLACK +
                                               file->data_bytes);
    if (!rows)
        return false;
    uint8_t *filtered = rows + KEPT_ROWS * padded,
            *joined = filtered + filtered_bytes + PNG_FILTER_SLACK;
    if (!join_data_chunks(file, joined) ||
        !inflate_exactly(joined, file->data_bytes, filtered, filtered_bytes))
        return false;

    memset(rows, 0, KEPT_ROWS * padded);
    /* `restored` counts the unfiltered rows. It runs ahead of `y` when two rows are done at
     * once. */
    for (size_t y = 0, restored = 0; y < height; y++, filtered += 1 + row_bytes) {
        uint8_t *row = rows + y % KEPT_ROWS * padded, *below = rows + (y + 1) % KEPT_ROWS * padded;
        const uint8_t *above = rows + (y + 2) % KEPT_ROWS * padded;
        if (y == restored && y + 1 < height &&
            png_unfilter_pair(row, below, filtered, above, row_bytes, (size_t)channels))
            restored += 2;
        else if (y == restored &&
                 png_unfilter(filtered[0], row, filtered + 1, above, row_bytes, (size_t)channels))
            restored++;
        if (y == restored)
            return false;
        image_convert_channels(out->pixels + y * width * (size_t)out->channels, out->channels, row,
                               channels, width);
    }
    return true;
}

navpack_status png_file_decode(const png_file *file, const image *out, buffer *scratch,
                               navpack_error *error)
{
    assert(out->width == file->width && out->height == file->height);
    if (can_use_fast_path(file, out->channels) && decode_fast(file, out, scratch))
        return NAVPACK_OK;
    return png_file_decode_any(file, out, scratch, error);
}
