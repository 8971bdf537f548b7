/* Stores each distinct map or layer once in an ingest's folder. Threads share one store. */
#ifndef BUILD_MAP_STORE_H
#define BUILD_MAP_STORE_H

#include <stdatomic.h>

#include "base/hash_map.h"
#include "build/options.h"
#include "build/syncer.h"
#include "os/thread.h"
#include "raster/fit.h"
#include "raster/pyramid.h"

typedef struct map_store {
    const build_options *options;
    syncer *disk;
    const char *folder;
    bool rereads;        /* a file may have changed since it was stored */
    atomic_bool spoiled; /* a write failed, so the folder may hold part of a map */
    mutex lock;
    condition settled;
    hash_map places; /* in `known`, plus 1, by whatever tells a map; or UNDER_WAY */
    buffer known;    /* of stored_map */
} map_store;

/* One thread's working memory. Zero it to start. */
typedef struct map_workspace {
    buffer file;
    buffer header;
    buffer flatness[2];
    fit_scratch fitting;
    pyramid levels;
    buffer tiles;
    arena layer;
} map_workspace;

void map_store_init(map_store *store, const build_options *options, syncer *disk,
                    const char *folder);
void map_store_free(map_store *store);
void map_workspace_free(map_workspace *own);

MUST_USE navpack_status map_store_file(map_store *store, map_workspace *own, const char *path,
                                       stored_map *out, navpack_error *error);

/* The same for pixels of any size, with 1, 3 or 4 channels. */
MUST_USE navpack_status map_store_pixels(map_store *store, map_workspace *own, const image *picture,
                                         stored_map *out, navpack_error *error);

MUST_USE navpack_status map_store_made(map_store *store, map_workspace *own, const map_maker *maker,
                                       stored_map *out, navpack_error *error);

/* Errors in a layer's contents do not name it. */
MUST_USE navpack_status map_store_layer(map_store *store, map_workspace *own,
                                        const navpack_layer *given, stored_map *out,
                                        navpack_error *error);

#endif
