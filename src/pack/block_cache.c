#include "pack/block_cache.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "os/thread.h"

#define MOST_CACHED_BLOCKS (32 * MIB / BLOCK_BYTES)

/* Blocks are numbered through the whole pack, and each number has one slot that it can use. */
typedef struct cache_slot {
    mutex lock;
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
        mutex_init(&cache->slots[i].lock);
    return cache;
}

void block_cache_free(block_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < MOST_CACHED_BLOCKS; i++) {
        mutex_destroy(&cache->slots[i].lock);
        free(cache->slots[i].bytes);
    }
    for (size_t i = 0; i < cache->pack->file_count; i++)
        free(cache->files[i].index);
    free(cache->files);
    free(cache);
}

block_reader block_reader_over(block_cache *cache)
{
    return (block_reader){.pack = cache->pack, .cache = cache, .fd = -1};
}

void block_reader_release(block_reader *in)
{
    file_close(&in->fd);
}

#define TRY_IN_FILE(call, in, error)                                                               \
    TRY_AT(call, error, "%s/%s", (in)->pack->data_folder, (in)->file->name)

static cached_file *cached(const block_reader *in)
{
    return &in->cache->files[in->file - in->pack->files];
}

static navpack_status ensure_open(block_reader *in, navpack_error *error)
{
    return in->fd >= 0 ? NAVPACK_OK : batch_file_open(in->pack, in->file, &in->fd, error);
}

/* Two threads may load one index at once; the slower one drops its copy. */
static navpack_status load_index(block_reader *in, navpack_error *error)
{
    batch_index *shared = atomic_load(&cached(in)->index), *own;
    if (!shared) {
        TRY(ensure_open(in, error));
        TRY_IN_FILE(batch_file_read_index(in->pack, in->file, in->fd, &own, error), in, error);
        if (atomic_compare_exchange_strong(&cached(in)->index, &shared, own))
            shared = own;
        else
            free(own);
    }
    in->index = shared;
    return NAVPACK_OK;
}

navpack_status block_reader_select(block_reader *in, const pack_file *file, navpack_error *error)
{
    if (file != in->file)
        block_reader_release(in);
    in->file = file;
    return load_index(in, error);
}

navpack_status block_reader_read_uncached(block_reader *in, uint64_t block, void *out, size_t size,
                                          navpack_error *error)
{
    TRY(ensure_open(in, error));
    TRY_IN_FILE(batch_file_read_blocks(in->file, in->index, in->fd, block, out, size, error), in,
                error);
    return NAVPACK_OK;
}

static navpack_status fill_slot(block_reader *in, cache_slot *slot, uint64_t block,
                                navpack_error *error)
{
    slot->held = 0;
    if (!slot->bytes)
        slot->bytes = malloc(BLOCK_BYTES);
    if (!slot->bytes)
        return FAIL_MEMORY(error);
    const size_t size = MIN(batch_file_body_bytes(in->file) - block * BLOCK_BYTES, BLOCK_BYTES);
    TRY(block_reader_read_uncached(in, block, slot->bytes, size, error));
    slot->held = cached(in)->first_block + block + 1;
    return NAVPACK_OK;
}

static navpack_status read_within_block(block_reader *in, uint64_t offset, void *out, size_t size,
                                        navpack_error *error)
{
    const uint64_t block = offset / BLOCK_BYTES, number = cached(in)->first_block + block;
    cache_slot *slot = &in->cache->slots[number % MOST_CACHED_BLOCKS];
    /* A slot that cannot change needs no lock, which matters for the many small reads of windows.
     */
    if (in->cache->holds_all && slot->held == number + 1) {
        memcpy(out, slot->bytes + offset % BLOCK_BYTES, size);
        return NAVPACK_OK;
    }
    mutex_lock(&slot->lock);
    const navpack_status status =
        slot->held == number + 1 ? NAVPACK_OK : fill_slot(in, slot, block, error);
    if (status == NAVPACK_OK)
        memcpy(out, slot->bytes + offset % BLOCK_BYTES, size);
    mutex_unlock(&slot->lock);
    return status;
}

/* Whole blocks go straight to `out`, so that large cells do not flush the cache. */
navpack_status block_reader_read(block_reader *in, uint64_t offset, void *out, size_t size,
                                 navpack_error *error)
{
    assert(offset + size <= batch_file_body_bytes(in->file) || size == 0);
    for (size_t taken; size > 0; offset += taken, out = (char *)out + taken, size -= taken) {
        const bool whole = offset % BLOCK_BYTES == 0 && size >= BLOCK_BYTES;
        taken = whole ? size - size % BLOCK_BYTES : MIN(size, BLOCK_BYTES - offset % BLOCK_BYTES);
        TRY(whole ? block_reader_read_uncached(in, offset / BLOCK_BYTES, out, taken, error)
                  : read_within_block(in, offset, out, taken, error));
    }
    return NAVPACK_OK;
}
