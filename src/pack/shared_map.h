/* A raw map that is read straight from the system's page cache, which all processes share.
 *
 * Its file is verified once, when it is mapped. Another program may change the file later, so every
 * use ends with a check that it has not. */
#ifndef PACK_SHARED_MAP_H
#define PACK_SHARED_MAP_H

#include "os/mapping.h"
#include "pack/manifest.h"

/* Zero it to start. */
typedef struct shared_map {
    mapping file;
    const manifest *pack;
    digest name;
    uint64_t stamp; /* of the file when it passed its checksum */
} shared_map;

/* Whether this pack's maps can be shared, and are large enough to gain from it. */
bool shared_map_suits(const manifest *pack);

/* Maps and verifies a map's file. Returns false if that fails for any reason. The caller then uses
 * map_file_read, which names the fault if there is one. */
MUST_USE bool shared_map_open(shared_map *out, const manifest *pack, digest name);
void shared_map_close(shared_map *map);

/* Returns the pixels, with PIXELS_SLACK readable bytes after them. Only the calling thread may read
 * them, and only until it calls shared_map_end. */
const uint8_t *shared_map_begin(shared_map *map);

/* Returns false if the file has changed or is gone, so that the pixels read may have been wrong. */
MUST_USE bool shared_map_end(shared_map *map);

/* Copies the pixels, and returns whether the copy passes the checksum. This still works after the
 * file has been deleted or replaced, as happens when a pack is rebuilt while it is read. */
MUST_USE bool shared_map_recover(shared_map *map, uint8_t *out);

#endif
