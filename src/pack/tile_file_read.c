#include <inttypes.h>

#include <libdeflate.h>

#include "pack/tile_file.h"

void tile_reader_release(tile_reader *reader)
{
    if (reader->is_open)
        file_close(&reader->fd);
    reader->is_open = false;
}

void tile_reader_free(tile_reader *reader)
{
    tile_reader_release(reader);
    buffer_free(&reader->index);
    buffer_free(&reader->stored);
    libdeflate_free_decompressor(reader->inflater);
    reader->inflater = NULL;
}

static navpack_status open_file(const manifest *pack, tile_reader *reader, digest name,
                                navpack_error *error)
{
    file_path path;
    if (reader->is_open && memcmp(&reader->name, &name, sizeof name) == 0)
        return NAVPACK_OK;
    tile_reader_release(reader);
    TRY(tile_file_path(&path, pack->data_folder, name, error));
    TRY(file_open(path.text, &reader->fd, &reader->size, error));
    reader->is_open = true;
    reader->name = name;
    return NAVPACK_OK;
}

static navpack_status add_path_to_error(const manifest *pack, const tiled *raster,
                                        navpack_status status, navpack_error *error)
{
    file_path path;
    if (status != NAVPACK_OK &&
        tile_file_path(&path, pack->data_folder, raster->name, NULL) == NAVPACK_OK)
        error_prefix(error, "%s", path.text);
    return status;
}

static navpack_status check_within(const tile_reader *reader, uint64_t offset, uint64_t size,
                                   navpack_error *error)
{
    if (offset > reader->size || size > reader->size - offset)
        return FAIL_DATA(error, "the file is cut short or damaged: it ends after %" PRIu64 " bytes",
                         reader->size);
    return NAVPACK_OK;
}

static navpack_status read_into(const tile_reader *reader, uint64_t offset, uint64_t size,
                                buffer *out, navpack_error *error)
{
    TRY(check_within(reader, offset, size, error));
    buffer_clear(out);
    return buffer_extend(out, size) ? file_read_at(reader->fd, NULL, offset, out->data, size, error)
                                    : FAIL_MEMORY(error);
}

static navpack_status fail_tile(uint64_t number, navpack_error *error)
{
    return FAIL_DATA(error, "the file is damaged: tile %" PRIu64 " fails its checksum", number);
}

static uint64_t first_tile_offset(const tiled *raster)
{
    return TILE_HEADER_BYTES + (tiles_count(raster) + 1) * sizeof(tile_entry);
}

/* Reads the run's index entries, and the entry after them, into reader->index. Sets `bytes` to the
 * stored size of the run's tiles. */
static navpack_status read_index(tile_reader *reader, bool compressed, const tiled *raster,
                                 tile_run run, uint64_t *bytes, navpack_error *error)
{
    const uint64_t first = tile_run_number(raster, run);
    TRY(read_into(reader, TILE_HEADER_BYTES + first * sizeof(tile_entry),
                  ((size_t)run.count + 1) * sizeof(tile_entry), &reader->index, error));
    const tile_entry *entry = BUFFER_ITEMS(&reader->index, tile_entry);
    for (int i = 0; i < run.count; i++) {
        const uint64_t stored = entry[i + 1].start - entry[i].start;
        const size_t raw = tile_run_bytes(raster, tile_run_single(run, i));
        if (entry[i].start > INT64_MAX || (compressed ? stored > 2 * raw + KIB : stored != raw))
            return fail_tile(first + (uint64_t)i, error);
    }
    *bytes = entry[run.count].start - entry[0].start;
    return NAVPACK_OK;
}

static navpack_status read_run(tile_reader *reader, bool compressed, const tiled *raster,
                               tile_run run, uint8_t *out, navpack_error *error)
{
    uint64_t bytes;
    TRY(read_index(reader, compressed, raster, run, &bytes, error));
    const tile_entry *entry = BUFFER_ITEMS(&reader->index, tile_entry);
    const uint64_t offset = first_tile_offset(raster) + entry->start;
    if (compressed && !reader->inflater && !(reader->inflater = libdeflate_alloc_decompressor()))
        return FAIL_MEMORY(error);
    TRY(check_within(reader, offset, bytes, error));
    TRY(compressed ? read_into(reader, offset, bytes, &reader->stored, error)
                   : file_read_at(reader->fd, NULL, offset, out, bytes, error));

    const uint8_t *stored = compressed ? BUFFER_ITEMS(&reader->stored, uint8_t) : out;
    uint64_t number = tile_run_number(raster, run);
    for (int i = 0; i < run.count; i++, number++) {
        const span tile = {stored, entry[i + 1].start - entry[i].start};
        const size_t raw = tile_run_bytes(raster, tile_run_single(run, i));
        if (!checksum_matches(tile_checksum(raster->name, number, tile), entry[i].checksum) ||
            (compressed && libdeflate_zlib_decompress(reader->inflater, tile.data, tile.size, out,
                                                      raw, NULL) != LIBDEFLATE_SUCCESS))
            return fail_tile(number, error);
        stored += tile.size;
        out += raw;
    }
    return NAVPACK_OK;
}

navpack_status tile_file_read(const manifest *pack, tile_reader *reader, const tiled *raster,
                              tile_run run, uint8_t *out, navpack_error *error)
{
    TRY(open_file(pack, reader, raster->name, error));
    return add_path_to_error(pack, raster,
                             read_run(reader, pack->png_maps, raster, run, out, error), error);
}

/* Checks what no tile's checksum covers: the header, the final index entry, and the file's size. */
static navpack_status check_header_and_end(tile_reader *reader, const tiled *raster,
                                           buffer *expected, navpack_error *error)
{
    const uint64_t first = first_tile_offset(raster);
    TRY(read_into(reader, first - sizeof(tile_entry), sizeof(tile_entry), &reader->index, error));
    const tile_entry last = *BUFFER_ITEMS(&reader->index, tile_entry);
    TRY(check_within(reader, first, last.start, error));
    TRY(read_into(reader, 0, TILE_HEADER_BYTES, &reader->stored, error));
    tile_file_header(tiles_count(raster), reader->size - first, expected);
    TRY(buffer_status(expected, error));
    if (last.start != reader->size - first || last.checksum != 0 ||
        memcmp(expected->data, reader->stored.data, TILE_HEADER_BYTES) != 0)
        return FAIL_DATA(error, "the file is damaged: its header does not match its contents");
    return NAVPACK_OK;
}

navpack_status tile_file_verify(const manifest *pack, tile_reader *reader, const tiled *raster,
                                buffer *scratch, navpack_error *error)
{
    TRY(open_file(pack, reader, raster->name, error));
    TRY(add_path_to_error(pack, raster, check_header_and_end(reader, raster, scratch, error),
                          error));
    tile_run tile = {.count = 1};
    buffer_clear(scratch);
    uint8_t *pixels = buffer_extend(scratch, tile_run_bytes(raster, tile));
    if (!pixels)
        return FAIL_MEMORY(error);
    do
        TRY(tile_file_read(pack, reader, raster, tile, pixels, error));
    while (tiles_advance(raster, &tile));
    return NAVPACK_OK;
}
