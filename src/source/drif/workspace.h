/* The types that the files of the DRIF source share. */
#ifndef SOURCE_DRIF_WORKSPACE_H
#define SOURCE_DRIF_WORKSPACE_H

#include "base/hash_map.h"
#include "pack/split_name.h"
#include "source/source.h"

typedef struct drif_options {
    double scale; /* pixels for each metre */
    bool scale_given;
    const char *annotation_set;
    const char *rollouts;
    const char *env_images;
    bool steps;
    bool step_frames;
    bool curves;
    int64_t merge_segments;
} drif_options;

/* An instruction for a curve, with the point where it ends, in the curve's units. */
typedef struct curve_instruction {
    const char *text;
    double end_x, end_z;
} curve_instruction;

/* The parts of an annotation entry, in the order in which they are read. */
typedef enum annotation_part {
    PART_NONE,
    PART_JSON,
    PART_ID,
    PART_HEADINGS,
    PART_INSTRUCTIONS
} annotation_part;

/* What is kept in memory of one entry of an annotation file. */
typedef struct annotation {
    const char *id;  /* as written */
    int64_t number;  /* the id's value */
    uint64_t repeat; /* how many earlier entries of its split have the same id */
    const curve_instruction *instructions; /* only with --curves */
    size_t instruction_count;
    const char *fault;           /* the error message, if reading the entry failed */
    annotation_part faulty_part; /* the part that failed, or PART_NONE; later parts were not read */
} annotation;

/* The `state` of a DRIF source. */
typedef struct drif_workspace {
    /* of annotation; one list for each of the corpus's files */
    buffer annotations[STANDARD_SPLITS];
    hash_map id_counts; /* how often each split has listed each id so far */
    /* Private to headings.c. For each entry, `headings` holds the number of its headings and then
     * the headings, all as floats. `heading_offsets` maps an entry to the index of its first
     * heading. */
    hash_map heading_offsets;
    buffer headings;
} drif_workspace;

/* The state of loading one annotation entry, which describes one environment. */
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
