#include "reader/transforms/truncate.h"

#include "text/string_list.h"

void truncate_row(const dataset *samples, batch_row *row, size_t max_len)
{
    for (size_t id = 0; id < samples->schema->count; id++) {
        const field_role role = samples->schema->fields[id].role;
        span *cell = &row->cells[id];
        if (role == ROLE_WORDS)
            *cell = string_list_first(*cell, max_len);
        else if (role == ROLE_TOKENS)
            cell->size = sizeof(int32_t) *
                         tokenizer_truncate(&samples->settings->tokenizer, row_cell(row, id),
                                            cell->size / sizeof(int32_t), max_len);
    }
}
