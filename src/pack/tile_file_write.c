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

static digest name_of(const image *full, int level_count, bool compressed)
{
    const int64_t form[] = {full->height, full->width, full->channels, level_count, compressed};
    return digest_of_parts((span[]){{form, sizeof form}, {full->pixels, image_bytes(full)}}, 2);
}

static bool append_tile(tile_writer *to, tile_run tile)
{
    const size_t bytes = tile_run_bytes(&to->raster, tile), before = to->out->size;
    buffer_clear(&to->scratch);
    uint8_t *pixels = buffer_extend(to->deflater ? &to->scratch : to->out, bytes);
    if (pixels)
        tiles_cut(&to->raster, to->levels, tile, pixels);
    if (!pixels || !to->deflater)
        return pixels != NULL;
    const size_t room = libdeflate_zlib_compress_bound(to->deflater, bytes);
    void *packed = buffer_extend(to->out, room);
    if (packed)
        buffer_truncate(
            to->out, before + libdeflate_zlib_compress(to->deflater, pixels, bytes, packed, room));
    return packed != NULL;
}

static bool write_all(tile_writer *to)
{
    buffer *out = to->out;
    const uint64_t count = tiles_count(&to->raster);
    const size_t first = TILE_HEADER_BYTES + (count + 1) * sizeof(tile_entry);
    buffer_clear(out);
    if (!buffer_extend(out, first))
        return false;
    tile_run tile = {.count = 1};
    for (uint64_t number = 0; number < count; number++, tiles_advance(&to->raster, &tile)) {
        const size_t start = out->size;
        if (!append_tile(to, tile))
            return false;
        tile_entry *entry = (tile_entry *)(void *)(out->data + TILE_HEADER_BYTES) + number;
        entry[0] = (tile_entry){
            start - first,
            tile_checksum(to->raster.name, number, (span){out->data + start, out->size - start})};
        entry[1] = (tile_entry){out->size - first, 0};
    }
    tile_file_header(count, out->size - first, &to->scratch);
    if (to->scratch.failed)
        return false;
    assert(to->scratch.size == TILE_HEADER_BYTES);
    memcpy(out->data, to->scratch.data, TILE_HEADER_BYTES);
    return true;
}

navpack_status tile_file_make(const pyramid *levels, int level_count, bool compressed, buffer *out,
                              digest *name, navpack_error *error)
{
    *name = name_of(levels->levels, level_count, compressed);
    tile_writer to = {
        .levels = levels,
        .raster = {*name, levels->levels[0], level_count},
        .deflater = compressed ? libdeflate_alloc_compressor(COMPRESSION_LEVEL) : NULL,
        .out = out,
    };
    const bool written = (to.deflater || !compressed) && write_all(&to);
    libdeflate_free_compressor(to.deflater);
    buffer_free(&to.scratch);
    return written ? NAVPACK_OK : FAIL_MEMORY(error);
}
