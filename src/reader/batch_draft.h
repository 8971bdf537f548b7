/* A batch that is being made: its rows, and the tensors that have been allocated for it so far.
 * The files that write each kind of tensor work on this. batch_job.c calls them in turn. */
#ifndef READER_BATCH_DRAFT_H
#define READER_BATCH_DRAFT_H

#include "reader/batch.h"
#include "reader/context.h"
#include "reader/row.h"

/* It starts zeroed, and keeps its memory from one batch to the next. */
typedef struct batch_draft {
    const reader_context *context;
    batch_row *rows;
    size_t row_count;
    size_t row_capacity;
    size_t step_width;  /* the episode steps that each row has room for in a step tensor */
    size_t route_width; /* the nodes that each row has room for in a tensor of features */
    bool streams;       /* the batch is so large that non-temporal stores are faster */
    navpack_batch *batch;
    uint8_t *maps; /* the elements of "input_image" */
    char **data; /* for each of the config's outputs, its tensor's elements, if it is a large one */
} batch_draft;

/* Starts an empty batch of `rows` rows. The draft's previous batch must have been taken. */
MUST_USE navpack_status batch_draft_begin(batch_draft *draft, const reader_context *context,
                                          size_t rows, navpack_error *error);

/* Adds a large tensor with the type and shape of `form`, and leaves it unwritten. */
MUST_USE navpack_status batch_draft_add_large(batch_draft *draft, const output *tensor,
                                              navpack_tensor form, navpack_error *error);

/* Where the pointer to a large tensor's elements is kept. */
static inline char **batch_draft_data(const batch_draft *draft, const output *tensor)
{
    return &draft->data[tensor - draft->context->config->outputs.items];
}

/* Frees everything but the batch. */
void batch_draft_free(batch_draft *draft);

#endif
