/* manifest.json: what a pack holds, and the checksums that vouch for the rest of it. */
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

enum { LATEST_FORMAT_VERSION = 2 };

typedef struct pack_file {
    const char *name; /* within the data folder */
    uint64_t bytes;
    digest checksum; /* of a batch file's head, or of all of another file */
    /* Of batch files only. */
    uint64_t head_bytes;
    uint64_t samples;
    uint64_t first_sample; /* within its split; not stored */
} pack_file;

typedef struct pack_split {
    const char *name;
    const char *alias; /* the name that an earlier release gave this split, or NULL */
    uint64_t samples;
    size_t first_file; /* in the manifest's `files` */
    size_t file_count;
} pack_split;

/* Only a pack that has a graph has the last. */
typedef enum side_file {
    SIDE_VOCAB,
    SIDE_WORD_COUNTS,
    SIDE_SKIPPED,
    SIDE_GRAPH,
    SIDE_FILES
} side_file;

extern const char *const side_file_names[SIDE_FILES];

typedef struct manifest {
    /* What a build fills in. */
    schema schema;
    pack_settings settings;
    pack_split *splits;
    size_t split_count;
    pack_file *files; /* the batch files, split by split */
    size_t file_count;
    pack_file side_files[SIDE_FILES]; /* with no name where absent */
    uint64_t node_count;
    bool png_maps;
    uint64_t map_count;
    uint64_t map_bytes;
    uint64_t tile_file_count;
    uint64_t tile_bytes;

    /* What manifest_load adds. */
    arena memory;
    digest id;
    const char *text;
    const value *options;
    const value *counts;
    const char *folder; /* absolute, as is the next */
    const char *data_folder;
} manifest;

/* Loads and checks the manifest of the pack in `folder`. */
MUST_USE navpack_status manifest_load(manifest **out, const char *folder, navpack_error *error);

/* Accepts NULL. */
void manifest_free(manifest *pack);

/* Replaces `out` with the manifest's text, and gives its ID. `options` and `counts` are JSON. */
MUST_USE navpack_status manifest_write(const manifest *pack, const char *options,
                                       const char *counts, buffer *out, digest *id,
                                       navpack_error *error);

/* The lowest format version that holds the pack. */
int manifest_version(const manifest *pack);

/* Whether navpack wrote this text, intact or not. */
bool manifest_is_ours(span text);

/* The ID that a manifest's text claims, unchecked. */
MUST_USE bool manifest_claimed_id(span text, digest *id);

/* Takes any spelling that a build does, such as "val" for "dev", and a split's alias.
 * NAVPACK_ERROR_USAGE, naming the splits that there are, if there is no such split. */
MUST_USE navpack_status manifest_find_split(const manifest *pack, const char *name,
                                            const pack_split **out, navpack_error *error);

/* The size of all the files that the manifest vouches for. */
uint64_t manifest_data_bytes(const manifest *pack);

/* The same, and the manifest itself. For one that was loaded. */
uint64_t manifest_pack_bytes(const manifest *pack);

MUST_USE navpack_status manifest_data_folder(file_path *out, const char *folder, digest id,
                                             navpack_error *error);

/* For manifest_read.c and manifest_write.c: a manifest starts with the first, and ends with the
 * second, its ID, and the third. */
#define MANIFEST_OPENING "{\n  \"format\": \"navpack\""
#define MANIFEST_BEFORE_ID ",\n  \"id\": \""
#define MANIFEST_AFTER_ID "\"\n}\n"

extern const char *const manifest_layout_names[];

#endif
