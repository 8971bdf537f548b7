#include "reader/transforms/redraw.h"

navpack_status redraw_row(const mask_style *style, batch_row *row, thread_scratch *scratch,
                          navpack_error *error)
{
    TRY(mask_draw(style, row->cells[FIELD_PATH], &scratch->canvas, &scratch->runs, error));
    return row_replace_cell(row, FIELD_MASK_RUNS, &scratch->runs, error);
}
