/* Decides which tensors a reader's batches have, and in what order. The choice follows from the
 * roles of the schema's fields and from the reader's options. */
#ifndef READER_OUTPUTS_H
#define READER_OUTPUTS_H

#include <navpack/reader.h>

#include "dataset/dataset.h"
#include "reader/step_stats.h"
#include "text/string_list.h"

/* How a tensor is made. */
typedef enum output_kind {
    /* These are large, so each row is written on its own, by map_tensor.c, layer_tensors.c,
     * mask_tensors.c, feature_tensors.c and step_tensors.c. */
    OUTPUT_IMAGE,
    OUTPUT_LAYER,
    OUTPUT_MASK,
    OUTPUT_PATCHES,
    OUTPUT_FEATURES,
    OUTPUT_STEPS,
    OUTPUT_GOAL_STEP, /* one episode step: the goal of a window */

    /* collate.c makes these from a field's cells, once all rows are loaded. */
    OUTPUT_NUMBERS,
    OUTPUT_POINTS,
    OUTPUT_ROW_COUNT, /* of a field that is padded in the batch */
    OUTPUT_TOKENS,
    OUTPUT_ATTENTION_MASK,
    OUTPUT_TEXT,
    OUTPUT_WORDS,
    OUTPUT_START_VIEW,

    /* collate.c makes these too, but they describe the reader's own choices, and have no field. */
    OUTPUT_INDEX,
    OUTPUT_VALID,
    OUTPUT_ROTATION,
    OUTPUT_FLIPPED,
    OUTPUT_FIRST_STEP,
    OUTPUT_PAD_MASK,
    OUTPUT_PATH_INDEX,
    OUTPUT_SOURCE,
    OUTPUT_MAP_INDEX,
    OUTPUT_KINDS
} output_kind;

enum { OUTPUT_NAME_SIZE = FIELD_NAME_SIZE + 16 };

typedef struct output {
    char name[OUTPUT_NAME_SIZE];
    output_kind kind;
    bool chosen;
    size_t field;
    size_t layer;   /* for OUTPUT_LAYER: its index among the schema's layers */
    size_t table;   /* for OUTPUT_FEATURES: its index among the reader's feature tables */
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
    bool has_features;
} output_list;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a variable that the loop declares
#define FOR_EACH_OUTPUT(tensor, list)                                                              \
    for (output *tensor = (list)->items; (tensor) < (list)->items + (list)->count; (tensor)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Lists the tensors that the options ask for. The options must have been completed with their
 * defaults. The list is allocated in `memory`. */
MUST_USE navpack_status outputs_choose(output_list *out, const dataset *samples,
                                       const navpack_reader_options *options, arena *memory,
                                       navpack_error *error);

/* Drops the outputs whose `chosen` is false. */
void outputs_keep_chosen(output_list *list);

bool outputs_have(const output_list *list, output_kind kind);

/* Appends the names that a step field cannot have: those that the first release's batches and batch
 * files use for something else. The list must not grow, since that would refuse programs that used
 * to run. */
void outputs_reserved_names(string_list *out);

#endif
