#include "pack/shared_map.h"

#include "pack/map_file.h"

/* Checking the file at each use would take longer than copying a smaller map. */
#define MIN_SHARED_BYTES (32 * KIB)

static size_t file_bytes(const manifest *pack)
{
    const image shape = settings_map_shape(&pack->settings);
    return MAP_HEADER_BYTES + image_bytes(&shape);
}

bool shared_map_suits(const manifest *pack)
{
    return !pack->png_maps && file_bytes(pack) >= MIN_SHARED_BYTES &&
           mapping_slack(file_bytes(pack)) >= PIXELS_SLACK && mapping_suits(pack->data_folder);
}

static bool passes_checksum(const shared_map *map, const uint8_t *pixels)
{
    const span parts[] = {{map->file.bytes, MAP_HEADER_BYTES},
                          {pixels, map->file.size - MAP_HEADER_BYTES}};
    return digest_matches(digest_of_parts(parts, COUNT_OF(parts)), map->name);
}

bool shared_map_open(shared_map *out, const manifest *pack, digest name)
{
    file_path path;
    file_info info;
    int fd;
    if (named_file_path(&path, pack->data_folder, MAPS_FOLDER, name, NULL) != NAVPACK_OK ||
        file_open(path.text, &fd, NULL, NULL) != NAVPACK_OK)
        return false;
    *out = (shared_map){.pack = pack, .name = name};
    if (file_examine_open(fd, &info) && info.size == file_bytes(pack))
        out->stamp = map_file_stamp(&info);
    const bool mapped = out->stamp != 0 && mapping_open(&out->file, fd, file_bytes(pack), true);
    file_close(&fd);
    if (!mapped)
        return false;
    const bool intact = passes_checksum(out, shared_map_begin(out));
    if (shared_map_end(out) && intact)
        return true;
    shared_map_close(out);
    return false;
}

void shared_map_close(shared_map *map)
{
    mapping_close(&map->file);
}

const uint8_t *shared_map_begin(shared_map *map)
{
    mapping_enter(&map->file);
    return map->file.bytes + MAP_HEADER_BYTES;
}

/* The system changes a file's timestamps before it changes the contents. So if the stamp is still
 * the same now, everything that was read until now is what was verified. */
bool shared_map_end(shared_map *map)
{
    file_path path;
    file_info info;
    return mapping_leave(&map->file) &&
           named_file_path(&path, map->pack->data_folder, MAPS_FOLDER, map->name, NULL) ==
               NAVPACK_OK &&
           file_examine(path.text, &info, NULL) == NAVPACK_OK &&
           map_file_stamp(&info) == map->stamp;
}

bool shared_map_recover(shared_map *map, uint8_t *out)
{
    memcpy(out, shared_map_begin(map), map->file.size - MAP_HEADER_BYTES);
    const bool intact = passes_checksum(map, out);
    return mapping_leave(&map->file) && intact;
}
