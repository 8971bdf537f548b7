#include "reader/transforms/shrink.h"

void shrink_row(const schema *columns, batch_row *row, int divisor)
{
    for (size_t id = 0; id < columns->count; id++) {
        const field_role role = columns->fields[id].role;
        if (role == ROLE_PIXEL) {
            for (size_t i = 0; i < row_elements(row, columns, id, sizeof(int64_t)); i++)
                ((int64_t *)row_cell(row, id))[i] /= divisor;
        } else if (role == ROLE_POINTS || role == ROLE_TRANSFORM) {
            for (size_t i = 0; i < row_elements(row, columns, id, sizeof(double)); i++)
                ((double *)row_cell(row, id))[i] /= divisor;
        }
    }
}
