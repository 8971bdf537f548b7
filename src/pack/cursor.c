#include "pack/cursor.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

navpack_status cursor_open(cursor *at, const manifest *pack, navpack_error *error)
{
    block_cache *cache = block_cache_new(pack, 0);
    *at = cache ? cursor_over(cache) : (cursor){.in.fd = -1};
    return cache ? NAVPACK_OK : FAIL_MEMORY(error);
}

void cursor_close(cursor *at)
{
    block_reader_free(&at->in);
    block_cache_free(at->in.cache);
}

const manifest *cursor_pack(const cursor *at)
{
    return at->in.pack;
}

void cursor_release(cursor *at)
{
    block_reader_release(&at->in);
}

navpack_status cursor_seek(cursor *at, const pack_split *split, uint64_t sample,
                           navpack_error *error)
{
    assert(sample < split->samples);
    const pack_file *file = &at->in.pack->files[split->first_file];
    for (size_t count = split->file_count; count > 1; count -= count / 2) {
        if (file[count / 2].first_sample <= sample)
            file += count / 2;
    }
    at->sample = sample - file->first_sample;
    return block_reader_select(&at->in, file, error);
}

navpack_status cursor_fail(const cursor *at, size_t id, navpack_error *error)
{
    const manifest *pack = at->in.pack;
    return FAIL_DATA(error, "%s/%s: sample %" PRIu64 ": its \"%s\" is not valid", pack->data_folder,
                     at->in.file->name, at->sample, pack->schema.fields[id].name);
}

navpack_status cursor_read(cursor *at, size_t id, row_range rows, void *out, navpack_error *error)
{
    const size_t row_bytes = field_row_bytes(&at->in.pack->schema.fields[id]);
    return block_reader_read(&at->in, 2 * id,
                             at->in.index->columns[id].offset + rows.first * row_bytes, out,
                             rows.count * row_bytes, error);
}

navpack_status cursor_rows(cursor *at, size_t id, row_range *out, navpack_error *error)
{
    const manifest *pack = at->in.pack;
    const batch_column *column = &at->in.index->columns[id];
    const field_layout layout = pack->schema.fields[id].layout;
    *out = (row_range){at->sample, 1};
    if (layout == LAYOUT_ROWS) {
        uint64_t ends[2];
        TRY(block_reader_read(&at->in, 2 * id + 1,
                              column->offsets_offset + at->sample * sizeof *ends, ends, sizeof ends,
                              error));
        if (ends[0] > ends[1] || ends[1] > column->rows)
            return cursor_fail(at, id, error);
        *out = (row_range){ends[0], ends[1] - ends[0]};
    } else if (layout == LAYOUT_PADDED) {
        uint64_t length = UINT64_MAX;
        if (schema_has(&pack->schema, FIELD_LENGTH))
            TRY(cursor_read(at, FIELD_LENGTH, *out, &length, error));
        if (length > MIN(column->rows, (uint64_t)pack->settings.max_len))
            return cursor_fail(at, id, error);
        *out = (row_range){at->sample * column->rows, length};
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

static bool are_nodes(span cell, uint64_t count)
{
    bool sound = true;
    for (size_t i = 0; i < cell.size / sizeof(uint64_t); i++)
        sound &= ((const uint64_t *)cell.data)[i] < count;
    return sound;
}

static bool are_tiles(span cell, size_t count)
{
    const tiles_name *file = cell.data;
    bool sound = cell.size == count * sizeof *file;
    for (size_t i = 0; sound && i < count; i++)
        sound = MIN(file[i].width, file[i].height) >= 1 &&
                image_check_size((size_t)file[i].width, (size_t)file[i].height, NULL) == NAVPACK_OK;
    return sound;
}

/* Checksums rule out damage, but not a pack that another program wrote wrongly. */
static bool is_sound(const cursor *at, field_role role, span cell)
{
    switch (role) {
    case ROLE_NAMES:
    case ROLE_WORDS: return cell.size == 0 || ((const char *)cell.data)[cell.size - 1] == '\0';
    case ROLE_MASK: return mask_runs_valid(cell, at->in.pack->settings.mask.size);
    case ROLE_POINTS: return all_finite(cell);
    case ROLE_NODES: return are_nodes(cell, at->in.pack->node_count);
    case ROLE_TILES: return are_tiles(cell, 1);
    case ROLE_LAYERS: return are_tiles(cell, at->in.pack->schema.layer_count);
    /* A step takes at least a byte of the file. */
    case ROLE_STEP_COUNT: return *(const uint64_t *)cell.data <= at->in.file->bytes;
    default: return true;
    }
}

navpack_status cursor_cell(cursor *at, size_t id, arena *memory, span *out, navpack_error *error)
{
    const field *column = &at->in.pack->schema.fields[id];
    row_range rows;
    if (!column->stored) {
        const span usual = field_default(column);
        *out = (span){arena_copy(memory, usual.data, usual.size), usual.size};
        return out->data ? NAVPACK_OK : FAIL_MEMORY(error);
    }
    TRY(cursor_rows(at, id, &rows, error));
    const size_t size = rows.count * field_row_bytes(column);
    char *cell = arena_alloc(memory, size + 1, 1);
    if (!cell)
        return FAIL_MEMORY(error);
    TRY(cursor_read(at, id, rows, cell, error));
    cell[size] = '\0';
    *out = (span){cell, size};
    return is_sound(at, column->role, *out) ? NAVPACK_OK : cursor_fail(at, id, error);
}

navpack_status cursor_cells(cursor *at, arena *memory, span out[MAX_FIELDS], navpack_error *error)
{
    const schema *columns = &at->in.pack->schema;
    for (size_t id = 0; id < columns->count; id++) {
        if (!columns->fields[id].per_step)
            TRY(cursor_cell(at, id, memory, &out[id], error));
    }
    return NAVPACK_OK;
}
