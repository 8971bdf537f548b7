/* One sample on its way into a batch. */
#ifndef READER_ROW_H
#define READER_ROW_H

#include "raster/affine.h"
#include "raster/orientation.h"
#include "reader/sample_index.h"

/* The pose that the caller of `take` gave. Where a member is NULL, the sample's own value is
 * used. */
typedef struct row_pose {
    const double *position; /* in the corpus's units */
    const double *degrees;
} row_pose;

typedef struct batch_row {
    /* Whoever starts the batch sets these. */
    index_item item;
    sample_origin origin;
    bool valid;
    orientation change; /* the augmentation */
    bool is_random;     /* a crop takes its point, shift and spin from `random_bits` */
    uint64_t random_bits;
    row_pose pose;

    /* transform_row sets the following members. */
    affine to_canvas; /* maps the batch's pixels, before `pixel_change`, to the pack's canvas */
    /* the part of `change` that must still be applied to maps, layers and masks */
    orientation pixel_change;
    int64_t path_index;
    arena memory;
    span *cells; /* one for each field; empty unless the config reads that field */
} batch_row;

/* Cells are the row's own copies, so a transform may write to them. */
static inline void *row_cell(const batch_row *row, size_t id)
{
    return (void *)row->cells[id].data;
}

/* The number of elements of `size` bytes in a cell. It is 0 for the goal of a sample without a
 * path, which must not be moved. */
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
