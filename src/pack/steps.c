#include "pack/steps.h"

bool steps_in_group(const char *name, const char *group)
{
    const size_t length = strlen(group);
    return strncmp(name, group, length) == 0 && (name[length] == '\0' || name[length] == '/');
}

const char *steps_followed_name(const char *name)
{
    return steps_in_group(name, NEXT_PREFIX OBSERVATION) ? name + strlen(NEXT_PREFIX) : NULL;
}

navpack_status steps_length(cursor *at, uint64_t *out, navpack_error *error)
{
    *out = 0;
    if (schema_has(&cursor_pack(at)->schema, FIELD_STEP_LENGTH))
        TRY(cursor_read(at, FIELD_STEP_LENGTH, (row_range){at->sample, 1}, out, error));
    /* A step takes at least a byte of the file. */
    return *out <= at->in.file->bytes ? NAVPACK_OK : cursor_fail(at, FIELD_STEP_LENGTH, error);
}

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
