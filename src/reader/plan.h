/* A reader's options, checked against its pack, with every default filled in. */
#ifndef READER_PLAN_H
#define READER_PLAN_H

#include <navpack/reader.h>

#include "pack/manifest.h"
#include "raster/pixels.h"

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
    OUTPUTS
} output_id;

enum { NO_FIELD = -1 };

typedef struct output {
    const char *name;
    int source;      /* the field that it is made from, or NO_FIELD */
    bool on_request; /* given only if `fields` names it */
} output;

extern const output outputs[OUTPUTS];

typedef struct plan {
    const manifest *pack;
    const pack_split *split;
    navpack_reader_options options; /* its pointers are valid only while the reader opens */
    pixel_kernels kernels;
    mask_style mask; /* of the batches, which may not be the pack's */
    int divisor;     /* of the pack's image size */
    bool redraws;    /* masks are drawn anew from their paths */
    buffer mirror_pairs;
    vocabulary words; /* loaded only if an augmentation may rewrite text */
    bool gives[OUTPUTS];
    bool reads[MOST_FIELDS];
} plan;

/* `options` may be NULL, or from an earlier release. The plan must be freed whether or not this
 * succeeds. */
MUST_USE navpack_status plan_make(plan *out, const manifest *pack, const char *split,
                                  const navpack_reader_options *options, navpack_error *error);

void plan_free(plan *reading);

/* For plan.c: decides what the batches have, and which fields that takes. */
MUST_USE navpack_status plan_choose_outputs(plan *reading, navpack_error *error);

/* Leaves only the outputs that can be made of those cells that have data. */
void plan_keep_only(plan *reading, const span *cells);

#endif
