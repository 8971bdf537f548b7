#include "dataset/rasters.h"

static navpack_status make_room(raster_reader *reader, image *out, navpack_error *error)
{
    buffer_clear(&reader->pixels);
    out->pixels = buffer_extend(&reader->pixels, image_bytes(out));
    return out->pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status rasters_read_map(raster_reader *reader, digest name, image *out,
                                navpack_error *error)
{
    *out = settings_map_shape(&reader->pack->settings);
    TRY(make_room(reader, out, error));
    return map_file_read(reader->pack, NULL, name, &reader->files.maps,
                         (pixel_target){out->pixels, NULL}, error);
}

navpack_status rasters_read_tiles(raster_reader *reader, tiled raster, image *out,
                                  navpack_error *error)
{
    if (!reader->tiles && !(reader->tiles = tile_cache_new((cache_budget){0})))
        return FAIL_MEMORY(error);
    const storage files = storage_of_pack(reader->pack);
    const tile_source source = tile_source_of(reader->tiles, &files, &reader->files, raster);
    *out = source.base.shape;
    TRY(make_room(reader, out, error));
    const region whole = region_of(out);
    return source.base.read(&source.base, 0, &whole, &reader->scratch, error);
}

/* The checksum is the name that the map's file has in a pack of raw maps. */
navpack_status rasters_map_checksum(raster_reader *reader, digest name, digest *out,
                                    navpack_error *error)
{
    *out = name;
    if (!reader->pack->png_maps)
        return NAVPACK_OK;
    uint32_t *slot = hash_map_put(&reader->checksum_slots, &name, sizeof name);
    if (!slot)
        return FAIL_MEMORY(error);
    if (*slot == 0) {
        image map;
        map_contents as_raw;
        TRY(rasters_read_map(reader, name, &map, error));
        TRY(map_file_of_pixels(&map, &reader->scratch, &as_raw, error));
        buffer_append(&reader->checksums, &as_raw.name, sizeof as_raw.name);
        TRY(buffer_status(&reader->checksums, error));
        *slot = (uint32_t)BUFFER_COUNT(&reader->checksums, digest);
    }
    *out = BUFFER_ITEMS(&reader->checksums, digest)[*slot - 1];
    return NAVPACK_OK;
}

void rasters_free(raster_reader *reader)
{
    storage_reader_free(&reader->files);
    tile_cache_free(reader->tiles);
    buffer_free(&reader->pixels);
    buffer_free(&reader->scratch);
    hash_map_free(&reader->checksum_slots);
    buffer_free(&reader->checksums);
}
