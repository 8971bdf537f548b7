/* Reads and writes manifest.json, which describes a pack's contents and holds the checksums of its
 * batch files and side files. The checksum of the manifest's own text is the pack's ID. */
#ifndef PACK_MANIFEST_H
#define PACK_MANIFEST_H

#include "base/arena.h"
#include "base/checksum.h"
#include "codec/value.h"
#include "os/file.h"
#include "pack/schema.h"
#include "pack/settings.h"

#define MANIFEST_NAME "manifest.json"
#define DATA_FOLDER_PREFIX "data-"

enum { LATEST_FORMAT_VERSION = 3 };

/* The manifest's entry for a batch file or a side file. */
typedef struct pack_file {
    const char *name; /* within the data folder */
    uint64_t bytes;
    digest checksum; /* of the head for a batch file; of all bytes for a side file */
    /* The remaining members are for batch files only. */
    uint64_t head_bytes;
    uint64_t samples;
    uint64_t first_sample; /* index within its split; computed on loading */
} pack_file;

typedef struct pack_split {
    const char *name;
    const char *alias; /* the name that an earlier release gave this split, or NULL */
    uint64_t samples;
    size_t first_file; /* index into the manifest's `files` */
    size_t file_count;
} pack_split;

/* The files besides batch, map and tile files. Only a pack with a graph has SIDE_GRAPH. */
typedef enum side_file {
    SIDE_VOCAB,
    SIDE_WORD_COUNTS,
    SIDE_SKIPPED,
    SIDE_GRAPH,
    SIDE_FILES
} side_file;

extern const char *const side_file_names[SIDE_FILES];

typedef struct manifest {
    /* A build fills in the members of this first group. */
    schema schema;
    pack_settings settings;
    pack_split *splits;
    size_t split_count;
    pack_file *files; /* the batch files, split by split */
    size_t file_count;
    pack_file side_files[SIDE_FILES]; /* `name` is NULL if the pack lacks that file */
    uint64_t node_count;              /* in the graph; 0 without one */
    bool png_maps;                    /* maps are stored as PNG, and tiles are compressed */
    uint64_t map_count;
    uint64_t map_bytes;
    uint64_t tile_file_count;
    uint64_t tile_bytes;

    /* Only manifest_load sets the members below. */
    arena memory;
    digest id;
    const char *text;
    const value *options;
    const value *counts;
    const char *folder;      /* the pack's folder, as an absolute path */
    const char *data_folder; /* its subfolder "data-ID", also absolute */
} manifest;

/* Loads and checks the manifest of the pack in `folder`. */
MUST_USE navpack_status manifest_load(manifest **out, const char *folder, navpack_error *error);

/* Accepts NULL. */
void manifest_free(manifest *pack);

/* Replaces the contents of `out` with the manifest's text, and sets `id` to the pack's ID.
 * `options` and `counts` are JSON text. */
MUST_USE navpack_status manifest_write(const manifest *pack, const char *options,
                                       const char *counts, buffer *out, digest *id,
                                       navpack_error *error);

/* Returns the lowest format version that can hold the pack. */
int manifest_version(const manifest *pack);

/* Returns true if `text` starts like a navpack manifest. The rest may be damaged. */
bool manifest_has_signature(span text);

/* Reads the ID at the end of a manifest's text, without verifying it. Returns false if there is
 * none. */
MUST_USE bool manifest_claimed_id(span text, digest *id);

/* Finds a split by its name, its alias, or any spelling that a build accepts, such as "val" for
 * "dev". If there is no such split, returns NAVPACK_ERROR_USAGE with a list of the pack's
 * splits. */
MUST_USE navpack_status manifest_find_split(const manifest *pack, const char *name,
                                            const pack_split **out, navpack_error *error);

/* Returns the total size of the pack's batch, side, map and tile files. */
uint64_t manifest_data_bytes(const manifest *pack);

/* Returns manifest_data_bytes plus the manifest's own size. `pack` must come from manifest_load. */
uint64_t manifest_pack_bytes(const manifest *pack);

/* Sets `out` to the path "FOLDER/data-ID". */
MUST_USE navpack_status manifest_data_folder(file_path *out, const char *folder, digest id,
                                             navpack_error *error);

/* The rest is private to the manifest's source files. A manifest starts with MANIFEST_OPENING. It
 * ends with MANIFEST_BEFORE_ID, the ID's digits, and MANIFEST_AFTER_ID. */
#define MANIFEST_OPENING "{\n  \"format\": \"navpack\""
#define MANIFEST_BEFORE_ID ",\n  \"id\": \""
#define MANIFEST_AFTER_ID "\"\n}\n"

extern const char *const manifest_layout_names[];

#endif
