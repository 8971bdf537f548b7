/* A DRIF workspace: annotation files that list environments, each with a map and a rollout. */
#ifndef SOURCE_DRIF_DRIF_H
#define SOURCE_DRIF_DRIF_H

#include "os/file.h"
#include "source/source.h"

/* Whether a folder has what only a workspace would. */
bool drif_recognizes(const char *folder);

MUST_USE navpack_status drif_open(source *corpus, const char *folder, navpack_error *error);

/* The rest is shared among the files of this source. */

/* One annotation entry as it is loaded. */
typedef struct environment {
    const source *corpus;
    const source_input *input;
    const value *entry;
    const char *id; /* as written */
    int64_t number; /* the id's value */
    arena *memory;
    buffer segments; /* of segment */
} environment;

enum { META_SET, META_SEGMENT, META_START, META_END, META_KEYS };

extern const char *const drif_meta_keys[META_KEYS];

/* An instruction and the piece of path that it describes. */
typedef struct segment {
    const char *instruction;
    span path; /* of points; may be empty */
    step_set steps;
    int64_t meta[META_KEYS];
    bool has_meta[META_KEYS];
} segment;

/* Appends the segments of a rollout file. Errors start with its path. */
MUST_USE navpack_status drif_read_rollout(environment *env, const char *path, navpack_error *error);

/* The same from the entry's instructions and a curve file. */
MUST_USE navpack_status drif_read_curve(environment *env, const char *path, navpack_error *error);

MUST_USE navpack_status drif_index_headings(source *corpus, navpack_error *error);

/* Appends a float for each instruction of an entry; with no `out`, only checks them. */
MUST_USE navpack_status drif_read_headings(const value *entry, buffer *out, navpack_error *error);

/* NULL if the annotations give none. */
const float *drif_heading(const environment *env, const segment *part);

#endif
