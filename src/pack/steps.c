#include "pack/steps.h"

navpack_status steps_read(cursor *position, size_t id, uint64_t length, row_range steps, void *out,
                          navpack_error *error)
{
    const field *column = &cursor_pack(position)->schema.fields[id];
    row_range stored, followed = {0};
    TRY(cursor_rows(position, id, &stored, error));
    if (stored.count == length)
        return cursor_read(position, id, (row_range){stored.first + steps.first, steps.count}, out,
                           error);

    /* Only the last step is stored. Every earlier step is the next row of the followed field. */
    if (column->follows)
        TRY(cursor_rows(position, column->follows, &followed, error));
    if (stored.count != 1 || followed.count != length || length == 0)
        return cursor_fail(position, id, error);
    const uint64_t from_followed =
        steps.count - (steps.count > 0 && steps.first + steps.count == length);
    TRY(cursor_read(position, column->follows,
                    (row_range){followed.first + steps.first + 1, from_followed}, out, error));
    return cursor_read(position, id, (row_range){stored.first, steps.count - from_followed},
                       (char *)out + from_followed * field_row_bytes(column), error);
}
