/* Decodes and resizes maps and layers, and writes each distinct one once to an ingest's folder. All
 * of the ingest's threads share one store. */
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
    bool files_may_change; /* files may change between uses, so identify them by contents, not path
                            */
    atomic_bool write_failed; /* a write failed, so the folder may hold an incomplete file */
    mutex lock;               /* guards the members below */
    condition finished;       /* signalled when a thread finishes storing a map */
    /* Maps a digest that identifies a map to its index + 1 in `known`, or to IN_PROGRESS. */
    hash_map slots;
    buffer known; /* of stored_map */
} map_store;

/* One thread's scratch space. Zero-initialize before use. */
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
void map_workspace_free(map_workspace *workspace);

/* Stores the PNG, JPEG or PNM file at `path` as a map. If the map is already stored, this and the
 * functions below only fill in `out`. */
MUST_USE navpack_status map_store_file(map_store *store, map_workspace *workspace, const char *path,
                                       stored_map *out, navpack_error *error);

/* Stores an image as a map. It may have any size, and 1, 3 or 4 channels. */
MUST_USE navpack_status map_store_pixels(map_store *store, map_workspace *workspace,
                                         const image *picture, stored_map *out,
                                         navpack_error *error);

/* Stores a generated map. `maker` is called only if no map with its name has been stored. */
MUST_USE navpack_status map_store_made(map_store *store, map_workspace *workspace,
                                       const map_maker *maker, stored_map *out,
                                       navpack_error *error);

/* Stores a layer from a file or an array. An error about the layer's contents does not name the
 * layer, so the caller should. */
MUST_USE navpack_status map_store_layer(map_store *store, map_workspace *workspace,
                                        const navpack_layer *given, stored_map *out,
                                        navpack_error *error);

#endif
