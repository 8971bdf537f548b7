#include "build/step_cell.h"

#include <stdlib.h>

/* In CELL_STEPS, each array is this header and then its bytes, padded to a multiple of 8. */
typedef struct array_header {
    field form;
    uint64_t bytes;
} array_header;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const step_array *)a)->form.name, ((const step_array *)b)->form.name);
}

/* Returns the bytes to store for an array. If it is a "next_X" that equals X shifted by one episode
 * step, that is only its last row. */
static span bytes_to_store(const step_set *steps, const step_array *next)
{
    const char *followed = field_followed_name(next->form.name);
    const size_t row = field_row_bytes(&next->form), overlap = next->bytes.size - row;
    for (const step_array *current = steps->arrays;
         followed && steps->length > 1 && current < steps->arrays + steps->count; current++) {
        if (strcmp(current->form.name, followed) == 0 &&
            field_same_form(&current->form, &next->form) &&
            memcmp((const char *)current->bytes.data + row, next->bytes.data, overlap) == 0)
            return (span){(const char *)next->bytes.data + overlap, row};
    }
    return next->bytes;
}

navpack_status step_cell_write(const step_set *steps, buffer *cell, navpack_error *error)
{
    static const char zeros[sizeof(uint64_t)];
    buffer_clear(cell);
    qsort(steps->arrays, steps->count, sizeof *steps->arrays, by_name);
    for (const step_array *array = steps->arrays; array < steps->arrays + steps->count; array++) {
        const span bytes = bytes_to_store(steps, array);
        array_header header = {array->form, bytes.size};
        header.form.layout = array->is_single ? LAYOUT_FIXED : LAYOUT_ROWS;
        header.form.per_step = !array->is_single;
        buffer_append(cell, &header, sizeof header);
        buffer_append(cell, bytes.data, bytes.size);
        buffer_append(cell, zeros, -bytes.size % sizeof zeros);
    }
    return buffer_status(cell, error);
}

bool step_cell_next(span *cell, const field **form, span *bytes)
{
    if (cell->size == 0)
        return false;
    const array_header *header = cell->data;
    const size_t taken = sizeof *header + ROUND_UP(header->bytes, sizeof(uint64_t));
    *form = &header->form;
    *bytes = (span){header + 1, header->bytes};
    *cell = (span){(const char *)cell->data + taken, cell->size - taken};
    return true;
}
