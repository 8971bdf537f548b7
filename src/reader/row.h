/* One sample on its way into a batch. */
#ifndef READER_ROW_H
#define READER_ROW_H

#include "raster/orientation.h"
#include "reader/sample_index.h"

typedef struct batch_row {
    index_item item;
    bool valid;
    orientation change;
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
