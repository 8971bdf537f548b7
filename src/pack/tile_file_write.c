#include <assert.h>

#include <libdeflate.h>

#include "pack/tile_file.h"

enum { COMPRESSION_LEVEL = 6 };

typedef struct tile_writer {
    const pyramid *levels;
    tiled raster;
    struct libdeflate_compressor *deflater; /* NULL for raw tiles */
    buffer scratch;
    buffer *out;
} tile_writer;

/* The name is a checksum of the pixels and the storage options. It does not depend on the bytes
 * that the compressor produces. */
static digest name_of(const image *full, int level_count, bool compressed)
{
    const int64_t form[] = {full->height, full->width, full->channels, level_count, compressed};
    return digest_of_parts((span[]){{form, sizeof form}, {full->pixels, image_bytes(full)}}, 2);
}

/* Returns false if memory runs out, as does write_file. */
static bool append_tile(tile_writer *writer, tile_run tile)
{
    const size_t bytes = tile_run_bytes(&writer->raster, tile), before = writer->out->size;
    buffer_clear(&writer->scratch);
    uint8_t *pixels = buffer_extend(writer->deflater ? &writer->scratch : writer->out, bytes);
    if (pixels)
        tiles_cut(&writer->raster, writer->levels, tile, pixels);
    if (!pixels || !writer->deflater)
        return pixels != NULL;
    const size_t max_bytes = libdeflate_zlib_compress_bound(writer->deflater, bytes);
    void *packed = buffer_extend(writer->out, max_bytes);
    if (packed)
        buffer_truncate(writer->out, before + libdeflate_zlib_compress(writer->deflater, pixels,
                                                                       bytes, packed, max_bytes));
    return packed != NULL;
}

static bool write_file(tile_writer *writer)
{
    buffer *out = writer->out;
    const uint64_t count = tiles_count(&writer->raster);
    const size_t tiles_offset = TILE_HEADER_BYTES + (count + 1) * sizeof(tile_entry);
    buffer_clear(out);
    if (!buffer_extend(out, tiles_offset))
        return false;
    tile_run tile = {.count = 1};
    for (uint64_t number = 0; number < count; number++, tiles_advance(&writer->raster, &tile)) {
        const size_t start = out->size;
        if (!append_tile(writer, tile))
            return false;
        tile_entry *entry = (tile_entry *)(void *)(out->data + TILE_HEADER_BYTES) + number;
        entry[0] = (tile_entry){start - tiles_offset,
                                tile_checksum(writer->raster.name, number,
                                              (span){out->data + start, out->size - start})};
        entry[1] = (tile_entry){out->size - tiles_offset, 0};
    }
    tile_file_header(count, out->size - tiles_offset, &writer->scratch);
    if (writer->scratch.failed)
        return false;
    assert(writer->scratch.size == TILE_HEADER_BYTES);
    memcpy(out->data, writer->scratch.data, TILE_HEADER_BYTES);
    return true;
}

navpack_status tile_file_make(const pyramid *levels, int level_count, bool compressed, buffer *out,
                              digest *name, navpack_error *error)
{
    *name = name_of(levels->levels, level_count, compressed);
    tile_writer writer = {
        .levels = levels,
        .raster = {*name, levels->levels[0], level_count},
        .deflater = compressed ? libdeflate_alloc_compressor(COMPRESSION_LEVEL) : NULL,
        .out = out,
    };
    const bool written = (writer.deflater || !compressed) && write_file(&writer);
    libdeflate_free_compressor(writer.deflater);
    buffer_free(&writer.scratch);
    return written ? NAVPACK_OK : FAIL_MEMORY(error);
}
