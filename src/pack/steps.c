#include "pack/steps.h"

navpack_status steps_read(cursor *at, size_t id, uint64_t length, row_range steps, void *out,
                          navpack_error *error)
{
    const field *column = &cursor_pack(at)->schema.fields[id];
    row_range stored, followed = {0};
    TRY(cursor_rows(at, id, &stored, error));
    if (stored.count == length)
        return cursor_read(at, id, (row_range){stored.first + steps.first, steps.count}, out,
                           error);

    if (column->follows)
        TRY(cursor_rows(at, column->follows, &followed, error));
    if (stored.count != 1 || followed.count != length || length == 0)
        return cursor_fail(at, id, error);
    const uint64_t shared = steps.count - (steps.count > 0 && steps.first + steps.count == length);
    TRY(cursor_read(at, column->follows, (row_range){followed.first + steps.first + 1, shared}, out,
                    error));
    return cursor_read(at, id, (row_range){stored.first, steps.count - shared},
                       (char *)out + shared * field_row_bytes(column), error);
}
