/* Shards of a cluster build. Each shard is the output of one ingest, kept in the output folder's
 * work folder until merge.c joins them. A shard is written under a scratch name and renamed once it
 * is on disk, so a shard that exists is complete. */
#ifndef BUILD_SHARD_H
#define BUILD_SHARD_H

#include "build/builder.h"

#define SHARDS_FOLDER "shards"
#define SHARD_LABEL "shard.json"
#define SHARD_WORDS "vocab.json"

/* Builds the shard that --shard names, unless it already exists and is up to date. */
MUST_USE navpack_status shard_build(build_run *run, source *corpus, navpack_error *error);

/* Formats the path of the folder of shard `index` of `count`. */
MUST_USE navpack_status shard_path(file_path *out, const output_folder *output, int64_t index,
                                   int64_t count, navpack_error *error);

/* The contents of a shard's SHARD_LABEL file. */
typedef struct shard_label {
    const value *shared;     /* everything that must be equal in all shards of one build */
    const char *root;        /* the absolute path of the corpus's folder */
    const char *corpus;      /* the corpus's path as the user gave it */
    const char *working;     /* the absolute path of the working directory */
    const char *given_paths; /* a digest of the paths given to options such as --maps */
    const char *compressors; /* a digest that identifies the compressors; "" for raw maps */
    const char *search_hint;
    const value *warnings; /* this and `suggestions` are JSON lists of strings */
    const value *suggestions;
    int64_t samples;
    bool overwrite;
} shard_label;

/* Reads and checks the label of the shard in `folder`. Fails with NAVPACK_ERROR_CONFLICT if another
 * release of navpack made the shard. */
MUST_USE navpack_status shard_read_label(const char *folder, arena *memory, shard_label *out,
                                         navpack_error *error);

#endif
