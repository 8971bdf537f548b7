/* Which tensors a reader's batches have. They follow from the roles of the schema's fields. */
#ifndef READER_OUTPUTS_H
#define READER_OUTPUTS_H

#include <navpack/reader.h>

#include "dataset/dataset.h"
#include "reader/step_stats.h"

/* How a tensor is made. */
typedef enum output_kind {
    /* Large, so each sample writes its own part: map_tensor.c, layer_tensors.c, mask_tensors.c
     * and step_tensors.c. */
    OUTPUT_IMAGE,
    OUTPUT_LAYER,
    OUTPUT_MASK,
    OUTPUT_PATCHES,
    OUTPUT_STEPS,
    OUTPUT_GOAL_STEP, /* one step of the episode, in place of the item's own */

    /* Collated from a field's cells once all are loaded: collate.c. */
    OUTPUT_NUMBERS,
    OUTPUT_POINTS,
    OUTPUT_ROW_COUNT, /* of a field that is padded in the batch */
    OUTPUT_TOKENS,
    OUTPUT_ATTENTION_MASK,
    OUTPUT_TEXT,
    OUTPUT_WORDS,

    /* Collated too, but from what the reader itself chose. These have no field. */
    OUTPUT_INDEX,
    OUTPUT_VALID,
    OUTPUT_ROTATION,
    OUTPUT_FLIPPED,
    OUTPUT_FIRST_STEP,
    OUTPUT_PAD_MASK,
    OUTPUT_PATH_INDEX,
    OUTPUT_SOURCE,
    OUTPUT_KINDS
} output_kind;

enum { OUTPUT_NAME_SIZE = FIELD_NAME_SIZE + 16 };

typedef struct output {
    char name[OUTPUT_NAME_SIZE];
    output_kind kind;
    bool chosen;
    size_t field;
    size_t layer;   /* its place among the schema's, if it is one */
    scaling scaled; /* zeroed, unless it is a step field that is normalized */
} output;

static inline bool output_has_field(const output *tensor)
{
    return tensor->kind < OUTPUT_INDEX;
}

static inline bool output_is_mask(const output *tensor)
{
    return tensor->kind == OUTPUT_MASK || tensor->kind == OUTPUT_PATCHES;
}

static inline bool output_is_steps(const output *tensor)
{
    return tensor->kind == OUTPUT_STEPS || tensor->kind == OUTPUT_GOAL_STEP;
}

typedef struct output_list {
    output *items;
    size_t count;
    bool has_maps;
    bool has_layers;
    bool has_masks; /* or patches */
    bool has_steps;
} output_list;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name
#define FOR_EACH_OUTPUT(tensor, list)                                                              \
    for (output *tensor = (list)->items; (tensor) < (list)->items + (list)->count; (tensor)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Lists the tensors that completed options ask of a dataset. The list lives in `memory`. */
MUST_USE navpack_status outputs_choose(output_list *out, const dataset *samples,
                                       const navpack_reader_options *options, arena *memory,
                                       navpack_error *error);

/* Drops the outputs whose `chosen` is false. */
void outputs_keep_chosen(output_list *list);

bool outputs_have(const output_list *list, output_kind kind);

/* Appends every name that a batch or a batch file may use for anything but a step field in the
 * first release, as text/words.h has them. */
void outputs_reserved_names(buffer *out);

#endif
