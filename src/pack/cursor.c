#include "pack/cursor.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

navpack_status cursor_open(cursor *position, const manifest *pack, navpack_error *error)
{
    block_cache *cache = block_cache_new(pack, 0);
    *position = cache ? cursor_over(cache) : (cursor){.in.fd = -1};
    return cache ? NAVPACK_OK : FAIL_MEMORY(error);
}

void cursor_close(cursor *position)
{
    block_reader_free(&position->in);
    block_cache_free(position->in.cache);
}

const manifest *cursor_pack(const cursor *position)
{
    return position->in.pack;
}

void cursor_release(cursor *position)
{
    block_reader_release(&position->in);
}

navpack_status cursor_seek(cursor *position, const pack_split *split, uint64_t sample,
                           navpack_error *error)
{
    assert(sample < split->samples);
    /* Binary search for the last file that starts at or before the sample. */
    const pack_file *file = &position->in.pack->files[split->first_file];
    for (size_t count = split->file_count; count > 1; count -= count / 2) {
        if (file[count / 2].first_sample <= sample)
            file += count / 2;
    }
    position->sample = sample - file->first_sample;
    return block_reader_select(&position->in, file, error);
}

navpack_status cursor_fail(const cursor *position, size_t id, navpack_error *error)
{
    const manifest *pack = position->in.pack;
    return FAIL_DATA(error, "%s/%s: sample %" PRIu64 ": its \"%s\" is not valid", pack->data_folder,
                     position->in.file->name, position->sample, pack->schema.fields[id].name);
}

/* Field `id` uses read buffer 2 * id for its values, and 2 * id + 1 for its row offsets. */
navpack_status cursor_read(cursor *position, size_t id, row_range rows, void *out,
                           navpack_error *error)
{
    const size_t row_bytes = field_row_bytes(&position->in.pack->schema.fields[id]);
    return block_reader_read(&position->in, 2 * id,
                             position->in.index->columns[id].offset + rows.first * row_bytes, out,
                             rows.count * row_bytes, error);
}

navpack_status cursor_rows(cursor *position, size_t id, row_range *out, navpack_error *error)
{
    const manifest *pack = position->in.pack;
    const batch_column *column = &position->in.index->columns[id];
    const field_layout layout = pack->schema.fields[id].layout;
    *out = (row_range){position->sample, 1};
    if (layout == LAYOUT_ROWS) {
        uint64_t ends[2];
        TRY(block_reader_read(&position->in, 2 * id + 1,
                              column->offsets_offset + position->sample * sizeof *ends, ends,
                              sizeof ends, error));
        if (ends[0] > ends[1] || ends[1] > column->rows)
            return cursor_fail(position, id, error);
        *out = (row_range){ends[0], ends[1] - ends[0]};
    } else if (layout == LAYOUT_PADDED) {
        uint64_t length = UINT64_MAX;
        if (schema_has(&pack->schema, FIELD_LENGTH))
            TRY(cursor_read(position, FIELD_LENGTH, *out, &length, error));
        if (length > MIN(column->rows, (uint64_t)pack->settings.max_len))
            return cursor_fail(position, id, error);
        *out = (row_range){position->sample * column->rows, length};
    }
    return NAVPACK_OK;
}

static bool all_finite(span numbers)
{
    const double *number = numbers.data;
    for (size_t i = 0; i < numbers.size / sizeof *number; i++) {
        if (!isfinite(number[i]))
            return false;
    }
    return true;
}

static bool are_valid_nodes(span cell, uint64_t count)
{
    bool valid = true;
    for (size_t i = 0; i < cell.size / sizeof(uint64_t); i++)
        valid &= ((const uint64_t *)cell.data)[i] < count;
    return valid;
}

static bool are_valid_tiles(span cell, size_t count)
{
    const tile_file_ref *file = cell.data;
    bool valid = cell.size == count * sizeof *file;
    for (size_t i = 0; valid && i < count; i++)
        valid = MIN(file[i].width, file[i].height) >= 1 &&
                image_check_size((size_t)file[i].width, (size_t)file[i].height, NULL) == NAVPACK_OK;
    return valid;
}

/* Checks the values that later code relies on. Checksums detect damage, but not a pack that another
 * program wrote incorrectly. */
static bool is_valid_cell(const cursor *position, field_role role, span cell)
{
    switch (role) {
    case ROLE_NAMES:
    case ROLE_WORDS: return cell.size == 0 || ((const char *)cell.data)[cell.size - 1] == '\0';
    case ROLE_MASK: return mask_runs_valid(cell, position->in.pack->settings.mask.size);
    case ROLE_POINTS: return all_finite(cell);
    case ROLE_NODES: return are_valid_nodes(cell, position->in.pack->node_count);
    case ROLE_TILES: return are_valid_tiles(cell, 1);
    case ROLE_LAYERS: return are_valid_tiles(cell, position->in.pack->schema.layer_count);
    /* Each episode step takes at least one byte, so the file's size bounds their number. */
    case ROLE_STEP_COUNT: return *(const uint64_t *)cell.data <= position->in.file->bytes;
    default: return true;
    }
}

navpack_status cursor_cell(cursor *position, size_t id, arena *memory, span *out,
                           navpack_error *error)
{
    const field *column = &position->in.pack->schema.fields[id];
    row_range rows;
    if (!column->stored || column->derived) {
        const span default_cell = field_default(column);
        *out = (span){arena_copy(memory, default_cell.data, default_cell.size), default_cell.size};
        return out->data ? NAVPACK_OK : FAIL_MEMORY(error);
    }
    TRY(cursor_rows(position, id, &rows, error));
    const size_t size = rows.count * field_row_bytes(column);
    char *cell = arena_alloc(memory, size + 1, 1);
    if (!cell)
        return FAIL_MEMORY(error);
    TRY(cursor_read(position, id, rows, cell, error));
    cell[size] = '\0';
    *out = (span){cell, size};
    return is_valid_cell(position, column->role, *out) ? NAVPACK_OK
                                                       : cursor_fail(position, id, error);
}

navpack_status cursor_cells(cursor *position, arena *memory, span out[MAX_FIELDS],
                            navpack_error *error)
{
    const schema *columns = &position->in.pack->schema;
    for (size_t id = 0; id < columns->count; id++) {
        if (!columns->fields[id].per_step)
            TRY(cursor_cell(position, id, memory, &out[id], error));
    }
    return NAVPACK_OK;
}
