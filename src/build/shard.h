/* A cluster build: many ingests, each kept as a shard in OUT's work folder, and one merge. A shard
 * is made under a scratch name and renamed once it is on the disk, so one that exists is whole. */
#ifndef BUILD_SHARD_H
#define BUILD_SHARD_H

#include "build/builder.h"

#define SHARDS_FOLDER "shards"
#define SHARD_LABEL "shard.json"
#define SHARD_WORDS "vocab.json"

/* Runs the ingest that --shard names, unless its shard is there and up to date. */
MUST_USE navpack_status shard_build(build_run *run, source *corpus, navpack_error *error);

MUST_USE navpack_status shard_path(file_path *out, const output_folder *to, int64_t index,
                                   int64_t count, navpack_error *error);

/* What a shard says of itself. */
typedef struct shard_label {
    const value *shared;     /* all that the shards of one build must have in common */
    const char *root;        /* the corpus's folder, absolute */
    const char *corpus;      /* and its path as it was given */
    const char *working;     /* the working directory, absolute */
    const char *given_paths; /* a digest of the paths that --maps and the like named */
    const char *compressors; /* a digest that tells compressors apart; "" if maps are stored raw */
    const char *search_hint;
    const value *warnings; /* these two are lists */
    const value *suggestions;
    int64_t samples;
    bool overwrite;
} shard_label;

/* NAVPACK_ERROR_CONFLICT if another release made the shard. */
MUST_USE navpack_status shard_read_label(const char *folder, arena *memory, shard_label *out,
                                         navpack_error *error);

#endif
