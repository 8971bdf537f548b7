/* What the parts of the DRIF source share. */
#ifndef SOURCE_DRIF_WORKSPACE_H
#define SOURCE_DRIF_WORKSPACE_H

#include "base/hash_map.h"
#include "pack/split_name.h"
#include "source/source.h"

typedef struct drif_options {
    double scale;
    bool scale_given;
    const char *annotation_set;
    const char *rollouts;
    const char *env_images;
    bool steps;
    bool step_frames;
    bool curves;
    int64_t merge_segments;
} drif_options;

/* An instruction for a curve, and where it ends in the curve's units. */
typedef struct curve_instruction {
    const char *text;
    double end_x, end_z;
} curve_instruction;

typedef enum annotation_part {
    PART_NONE,
    PART_JSON,
    PART_ID,
    PART_HEADINGS,
    PART_INSTRUCTIONS
} annotation_part;

/* What is kept of an entry of an annotation file. */
typedef struct annotation {
    const char *id;                        /* as written */
    int64_t number;                        /* the id's value */
    uint64_t repeat;                       /* earlier entries of its split with its id */
    const curve_instruction *instructions; /* with --curves */
    size_t instruction_count;
    const char *fault;
    annotation_part faulty_part; /* the later parts were not read */
} annotation;

/* A source's `state`. */
typedef struct drif_workspace {
    buffer annotations[STANDARD_SPLITS]; /* for each of the source's files */
    hash_map id_counts;                  /* how often each split has listed each id so far */
    hash_map heading_places;             /* for headings.c, as is the next */
    buffer headings;
} drif_workspace;

/* One annotation entry as it is loaded. */
typedef struct environment {
    const source *corpus;
    const drif_options *options;
    const source_input *input;
    const annotation *entry;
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

#endif
