/* The parts of the tile file format that the reader and the writer share. */
#include "pack/tile_file.h"

#include "pack/map_file.h"
#include "pack/safetensors.h"

tiled tiled_map(const pack_settings *settings, const tile_file_ref *file)
{
    const image shape = {(int)file->width, (int)file->height, settings->channels, NULL};
    return (tiled){file->name, shape, pyramid_level_count(&shape)};
}

tiled tiled_layer(const layer_form *form, const tile_file_ref *file)
{
    return (tiled){
        file->name, {(int)file->width, (int)file->height, layer_pixel_bytes(form), NULL}, 1};
}

navpack_status tile_file_path(file_path *out, const char *data_folder, digest name,
                              navpack_error *error)
{
    return named_file_path(out, data_folder, TILES_FOLDER, name, error);
}

uint64_t tile_checksum(digest name, uint64_t number, span stored)
{
    const struct {
        digest name;
        uint64_t number, contents;
    } covered = {name, number, checksum_block(stored.data, stored.size)};
    return checksum_block(&covered, sizeof covered);
}

void tile_file_header(uint64_t tiles, uint64_t tile_bytes, buffer *out)
{
    const tensor_entry tensors[] = {
        {"tile_index", NAVPACK_INT64, 2, {tiles + 1, 2}, .bytes = (tiles + 1) * sizeof(tile_entry)},
        {"tile_bytes", NAVPACK_UINT8, 1, {tile_bytes}, .bytes = tile_bytes},
    };
    safetensors_write_header(tensors, COUNT_OF(tensors), out);
}
