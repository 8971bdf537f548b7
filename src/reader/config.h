/* A reader's options, checked against its pack, with every default filled in. */
#ifndef READER_CONFIG_H
#define READER_CONFIG_H

#include <navpack/reader.h>

#include "pack/manifest.h"
#include "raster/pixels.h"
#include "reader/step_stats.h"

/* The tensors that a batch may have. */
typedef enum output_id {
    OUTPUT_IMAGE,
    OUTPUT_PATH_STATE,
    OUTPUT_PATH_PATCHES,
    OUTPUT_START,
    OUTPUT_GOAL,
    OUTPUT_HEADING,
    OUTPUT_HAS_PATH,
    OUTPUT_TOKEN_IDS,
    OUTPUT_ATTENTION_MASK,
    OUTPUT_LENGTH,
    OUTPUT_COMMAND,
    OUTPUT_ID,
    OUTPUT_INSTRUCTION,
    OUTPUT_INDEX,
    OUTPUT_VALID,
    OUTPUT_PATH,
    OUTPUT_PATH_LENGTH,
    OUTPUT_META,
    OUTPUT_IMAGE_NAME,
    OUTPUT_TRANSFORM,
    OUTPUT_ROTATION,
    OUTPUT_FLIPPED,
    OUTPUT_STEP_LENGTH,
    OUTPUT_FIRST_STEP,
    OUTPUT_PAD_MASK,
    OUTPUTS
} output_id;

enum { NO_FIELD = -1 };

typedef struct output {
    const char *name;
    int source;      /* the field that it is made from, or NO_FIELD */
    bool on_request; /* given only if `fields` names it */
} output;

extern const output outputs[OUTPUTS];

#define GOAL_PREFIX "goal_"

/* A tensor made from a step field. */
typedef struct step_output {
    char name[FIELD_NAME_SIZE];
    size_t field;
    bool is_goal;   /* one step of the episode, in place of the item's own */
    scaling scaled; /* zeroed unless it is normalized */
} step_output;

typedef struct reader_config {
    const manifest *pack;
    const pack_split *split;
    navpack_reader_options options; /* its pointers are valid only while the reader opens */
    pixel_kernels kernels;
    bool stages;     /* the batch is so large that streaming stores beat writing it directly */
    mask_style mask; /* of the batches, which may not be the pack's */
    int divisor;     /* of the pack's image size */
    bool redraws;    /* masks are drawn anew from their paths */
    buffer mirror_pairs;
    vocabulary words; /* loaded only if an augmentation may rewrite text */
    bool gives[OUTPUTS];
    bool reads[STANDARD_FIELDS];

    int64_t window_size; /* steps in an item; 0 where items are samples */
    step_output *steps;
    size_t step_count;
    arena memory;
} reader_config;

/* `options` may be NULL, or from an earlier release. The plan must be freed whether or not this
 * succeeds. */
MUST_USE navpack_status config_make(reader_config *out, const manifest *pack, const char *split,
                                    const navpack_reader_options *options, navpack_error *error);

void config_free(reader_config *config);

/* Completes a plan with the statistics that `normalize` needs. */
MUST_USE navpack_status config_normalize(reader_config *config, block_cache *cache,
                                         navpack_error *error);

/* For plan.c: decides what the batches have, and which fields that takes. */
MUST_USE navpack_status config_choose_outputs(reader_config *config, navpack_error *error);

/* Leaves only the outputs that can be made of those cells that have data. */
void config_keep_only(reader_config *config, const span *cells);

#endif
