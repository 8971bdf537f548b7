#include "pack/cursor.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define MOST_CACHED_BLOCKS (32 * MIB / BLOCK_BYTES)

/* Blocks are numbered through the whole pack, and each number has one slot that it can use. */
typedef struct cache_slot {
    pthread_mutex_t lock;
    _Atomic uint64_t held; /* a block's number plus 1, or 0 */
    char *bytes;
} cache_slot;

typedef struct cached_file {
    uint64_t first_block;
    _Atomic(batch_index *) index; /* loaded at first use */
} cached_file;

struct block_cache {
    const manifest *pack;
    cached_file *files;
    bool holds_all; /* no two blocks share a slot, so a filled one never changes */
    cache_slot slots[MOST_CACHED_BLOCKS];
};

block_cache *block_cache_new(const manifest *pack)
{
    block_cache *cache = calloc(1, sizeof *cache);
    cached_file *files = calloc(pack->file_count + 1, sizeof *files);
    if (!cache || !files) {
        free(files);
        free(cache);
        return NULL;
    }
    cache->pack = pack;
    cache->files = files;
    for (size_t i = 0; i < pack->file_count; i++)
        files[i + 1].first_block =
            files[i].first_block + DIVIDE_UP(batch_file_body_bytes(&pack->files[i]), BLOCK_BYTES);
    cache->holds_all = files[pack->file_count].first_block <= MOST_CACHED_BLOCKS;
    for (size_t i = 0; i < MOST_CACHED_BLOCKS; i++)
        pthread_mutex_init(&cache->slots[i].lock, NULL);
    return cache;
}

void block_cache_free(block_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < MOST_CACHED_BLOCKS; i++) {
        pthread_mutex_destroy(&cache->slots[i].lock);
        free(cache->slots[i].bytes);
    }
    for (size_t i = 0; i < cache->pack->file_count; i++)
        free(cache->files[i].index);
    free(cache->files);
    free(cache);
}

#define TRY_IN_FILE(call, at, error)                                                               \
    TRY_AT(call, error, "%s/%s", (at)->cache->pack->data_folder, (at)->file->name)

static cached_file *cached(const cursor *at)
{
    return &at->cache->files[at->file - at->cache->pack->files];
}

static navpack_status ensure_open(cursor *at, navpack_error *error)
{
    return at->fd >= 0 ? NAVPACK_OK : batch_file_open(at->cache->pack, at->file, &at->fd, error);
}

navpack_status cursor_open(cursor *at, const manifest *pack, navpack_error *error)
{
    *at = cursor_over(block_cache_new(pack));
    return at->cache ? NAVPACK_OK : FAIL_MEMORY(error);
}

void cursor_close(cursor *at)
{
    cursor_release(at);
    block_cache_free(at->cache);
}

const manifest *cursor_pack(const cursor *at)
{
    return at->cache->pack;
}

void cursor_release(cursor *at)
{
    file_close(&at->fd);
}

/* Two threads may load one index at once; the slower one drops its copy. */
static navpack_status load_index(cursor *at, navpack_error *error)
{
    batch_index *shared = atomic_load(&cached(at)->index), *own;
    if (!shared) {
        TRY(ensure_open(at, error));
        TRY_IN_FILE(batch_file_read_index(at->cache->pack, at->file, at->fd, &own, error), at,
                    error);
        if (atomic_compare_exchange_strong(&cached(at)->index, &shared, own))
            shared = own;
        else
            free(own);
    }
    at->index = shared;
    return NAVPACK_OK;
}

navpack_status cursor_seek(cursor *at, const pack_split *split, uint64_t sample,
                           navpack_error *error)
{
    const pack_file *file = &at->cache->pack->files[split->first_file];
    for (size_t count = split->file_count; count > 1; count -= count / 2) {
        if (file[count / 2].first_sample <= sample)
            file += count / 2;
    }
    if (file != at->file)
        cursor_release(at);
    at->file = file;
    at->sample = sample - file->first_sample;
    return load_index(at, error);
}

navpack_status cursor_read_blocks(cursor *at, uint64_t block, void *out, size_t size,
                                  navpack_error *error)
{
    TRY(ensure_open(at, error));
    TRY_IN_FILE(batch_file_read_blocks(at->file, at->index, at->fd, block, out, size, error), at,
                error);
    return NAVPACK_OK;
}

static navpack_status fill_slot(cursor *at, cache_slot *slot, uint64_t block, navpack_error *error)
{
    slot->held = 0;
    if (!slot->bytes)
        slot->bytes = malloc(BLOCK_BYTES);
    if (!slot->bytes)
        return FAIL_MEMORY(error);
    const size_t size = MIN(batch_file_body_bytes(at->file) - block * BLOCK_BYTES, BLOCK_BYTES);
    TRY(cursor_read_blocks(at, block, slot->bytes, size, error));
    slot->held = cached(at)->first_block + block + 1;
    return NAVPACK_OK;
}

static navpack_status read_within_block(cursor *at, uint64_t offset, void *out, size_t size,
                                        navpack_error *error)
{
    const uint64_t block = offset / BLOCK_BYTES, number = cached(at)->first_block + block;
    cache_slot *slot = &at->cache->slots[number % MOST_CACHED_BLOCKS];
    /* A window is dozens of small reads, and each unlocking would wait for its copy to end. */
    if (at->cache->holds_all && slot->held == number + 1) {
        memcpy(out, slot->bytes + offset % BLOCK_BYTES, size);
        return NAVPACK_OK;
    }
    pthread_mutex_lock(&slot->lock);
    const navpack_status status =
        slot->held == number + 1 ? NAVPACK_OK : fill_slot(at, slot, block, error);
    if (status == NAVPACK_OK)
        memcpy(out, slot->bytes + offset % BLOCK_BYTES, size);
    pthread_mutex_unlock(&slot->lock);
    return status;
}

/* Whole blocks go straight to `out`, so that large cells do not flush the cache. */
static navpack_status read_body(cursor *at, uint64_t offset, char *out, size_t size,
                                navpack_error *error)
{
    for (size_t taken; size > 0; offset += taken, out += taken, size -= taken) {
        const bool whole = offset % BLOCK_BYTES == 0 && size >= BLOCK_BYTES;
        taken = whole ? size - size % BLOCK_BYTES : MIN(size, BLOCK_BYTES - offset % BLOCK_BYTES);
        TRY(whole ? cursor_read_blocks(at, offset / BLOCK_BYTES, out, taken, error)
                  : read_within_block(at, offset, out, taken, error));
    }
    return NAVPACK_OK;
}

navpack_status cursor_fail(const cursor *at, size_t id, navpack_error *error)
{
    const manifest *pack = at->cache->pack;
    return FAIL_DATA(error, "%s/%s: sample %" PRIu64 ": its \"%s\" is not valid", pack->data_folder,
                     at->file->name, at->sample, pack->schema.fields[id].name);
}

navpack_status cursor_read(cursor *at, size_t id, row_range rows, void *out, navpack_error *error)
{
    const size_t row_bytes = field_row_bytes(&at->cache->pack->schema.fields[id]);
    return read_body(at, at->index->columns[id].offset + rows.first * row_bytes, out,
                     rows.count * row_bytes, error);
}

navpack_status cursor_rows(cursor *at, size_t id, row_range *out, navpack_error *error)
{
    const manifest *pack = at->cache->pack;
    const batch_column *column = &at->index->columns[id];
    const field_layout layout = pack->schema.fields[id].layout;
    *out = (row_range){at->sample, 1};
    if (layout == LAYOUT_ROWS) {
        uint64_t ends[2];
        TRY(read_body(at, column->offsets_offset + at->sample * sizeof *ends, (char *)ends,
                      sizeof ends, error));
        if (ends[0] > ends[1] || ends[1] > column->rows)
            return cursor_fail(at, id, error);
        *out = (row_range){ends[0], ends[1] - ends[0]};
    } else if (layout == LAYOUT_PADDED) {
        uint64_t length = UINT64_MAX;
        if (schema_has(&pack->schema, FIELD_LENGTH))
            TRY(cursor_read(at, FIELD_LENGTH, *out, &length, error));
        if (length > MIN(column->rows, (uint64_t)pack->max_len))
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

/* Checksums rule out damage, but not a pack that another program wrote wrongly. */
static bool is_safe(const manifest *pack, size_t id, span cell)
{
    switch (id) {
    case FIELD_COMMAND:
    case FIELD_TAGS: return cell.size == 0 || ((const char *)cell.data)[cell.size - 1] == '\0';
    case FIELD_MASK_RUNS: return mask_runs_valid(cell, pack->mask.size);
    case FIELD_PATH: return all_finite(cell);
    default: return true;
    }
}

navpack_status cursor_cell(cursor *at, size_t id, arena *memory, span *out, navpack_error *error)
{
    const manifest *pack = at->cache->pack;
    row_range rows;
    if (!schema_has(&pack->schema, id)) {
        const span usual = field_default(id);
        *out = (span){arena_copy(memory, usual.data, usual.size), usual.size};
        return out->data ? NAVPACK_OK : FAIL_MEMORY(error);
    }
    TRY(cursor_rows(at, id, &rows, error));
    const size_t size = rows.count * field_row_bytes(&pack->schema.fields[id]);
    char *cell = arena_alloc(memory, size + 1, 1);
    if (!cell)
        return FAIL_MEMORY(error);
    TRY(cursor_read(at, id, rows, cell, error));
    cell[size] = '\0';
    *out = (span){cell, size};
    return is_safe(pack, id, *out) ? NAVPACK_OK : cursor_fail(at, id, error);
}

navpack_status cursor_cells(cursor *at, arena *memory, span out[STANDARD_FIELDS],
                            navpack_error *error)
{
    for (size_t id = 0; id < STANDARD_FIELDS; id++)
        TRY(cursor_cell(at, id, memory, &out[id], error));
    return NAVPACK_OK;
}
