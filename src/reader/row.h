/* One sample on its way into a batch. */
#ifndef READER_ROW_H
#define READER_ROW_H

#include "raster/affine.h"
#include "raster/orientation.h"
#include "reader/sample_index.h"

/* Where a caller puts the agent of a crop. What is NULL stays the sample's own. */
typedef struct row_pose {
    const double *position; /* in the corpus's units */
    const double *degrees;
} row_pose;

typedef struct batch_row {
    index_item item;
    sample_origin origin;
    bool valid;
    orientation change;
    bool is_random; /* a crop draws its point, shift and spin from `chance` */
    uint64_t chance;
    row_pose pose;

    /* What transform_row adds. */
    affine to_canvas;         /* from the batch's pixels, before `pixel_change`, to the pack's */
    orientation pixel_change; /* as much of `change` as is left to do to maps, layers and masks */
    int64_t path_index;
    arena memory;
    span *cells; /* for each field; empty unless the config reads it */
} batch_row;

/* Cells are the row's own copies, so a transform may change them in place. */
static inline void *row_cell(const batch_row *row, size_t id)
{
    return (void *)row->cells[id].data;
}

/* How many elements of this size a transform should move: none of an answer that is missing. */
static inline size_t row_elements(const batch_row *row, const schema *columns, size_t id,
                                  size_t size)
{
    return field_applies(&columns->fields[id], row->cells) ? row->cells[id].size / size : 0;
}

MUST_USE static inline navpack_status row_replace_cell(batch_row *row, size_t id,
                                                       const buffer *contents, navpack_error *error)
{
    row->cells[id] =
        (span){arena_copy(&row->memory, contents->data, contents->size), contents->size};
    return row->cells[id].data ? buffer_status(contents, error) : FAIL_MEMORY(error);
}

#endif
