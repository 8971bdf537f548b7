#include "pack/block_cache.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "os/pages.h"
#include "os/resources.h"

#define PIECE_BYTES (KIB / 2)
#define PIECE_CHECKSUMS_BYTES (BLOCK_BYTES / PIECE_BYTES * sizeof(uint64_t))

/* Limits on the files that all caches in the process keep open together: a quarter of the process's
 * limit, and at most MAX_OPEN_FILES. The second limit leaves the rest of the program descriptors
 * that are low enough for select(). */
enum { OPEN_FILES_DIVISOR = 4, MAX_OPEN_FILES = 512 };

/* If the cache cannot hold every block, a block is kept once it has been missed this many times. */
enum { MISSES_TO_KEEP = 16 };

/* A fixed number of equal-sized slots. Each slot is filled once and then never changes, so threads
 * read it without a lock. */
typedef struct slot_pool {
    char *slots;
    size_t slot_bytes;
    size_t capacity;
    atomic_size_t used;
} slot_pool;

/* A slot reference says where a block is cached. 0 means not cached; any other value is one more
 * than the slot's index. With this bit set, the slot is in the `checksums` pool and holds only the
 * checksums of the block's pieces. */
#define CHECKSUMS_ONLY ((uint32_t)1 << 31)

/* What the cache knows about one file. It is loaded when the file is first selected. */
typedef struct file_state {
    batch_index *index;
    _Atomic uint32_t *slot_refs; /* one slot reference for each block */
    _Atomic uint8_t *misses;     /* one miss count for each block */
} file_state;

typedef struct cached_file {
    _Atomic(file_state *) state;
    atomic_int fd; /* shared by all readers once pieces are read from the file; else -1 */
} cached_file;

struct block_cache {
    const manifest *pack;
    cached_file *files;
    slot_pool blocks;
    slot_pool checksums;
    unsigned misses_to_keep;
    size_t max_open_files;
};

/* The number of files that all caches in this process keep open. */
static atomic_size_t open_files;

/* Verified bytes from one block: either the whole block or some of its pieces. */
typedef struct read_buffer {
    const pack_file *file; /* NULL if the buffer is empty */
    uint64_t start, end;   /* offsets in the file's body */
    char *bytes;
} read_buffer;

/* If the memory is not available, the pool has no slots, and reading still works. */
static void pool_init(slot_pool *out, size_t slot_bytes, size_t capacity)
{
    out->slots = capacity ? pages_alloc(capacity * slot_bytes) : NULL;
    out->slot_bytes = slot_bytes;
    out->capacity = out->slots ? capacity : 0;
}

/* Reserves a slot. Returns its index + 1, or 0 if the pool is full. */
static uint32_t take_slot(slot_pool *pool)
{
    const size_t slot = pool->used < pool->capacity ? pool->used++ : pool->capacity;
    return slot < pool->capacity ? (uint32_t)slot + 1 : 0;
}

static void *slot_at(const slot_pool *pool, uint32_t slot_ref)
{
    return pool->slots + ((slot_ref & ~CHECKSUMS_ONLY) - 1) * pool->slot_bytes;
}

static uint64_t blocks_in(const pack_file *file)
{
    return DIVIDE_UP(batch_file_body_bytes(file), BLOCK_BYTES);
}

block_cache *block_cache_new(const manifest *pack, size_t bytes)
{
    block_cache *cache = calloc(1, sizeof *cache);
    cached_file *files = calloc(pack->file_count + 1, sizeof *files);
    if (!cache || !files) {
        free(files);
        free(cache);
        return NULL;
    }
    uint64_t blocks = 0;
    for (size_t i = 0; i < pack->file_count; i++) {
        files[i].fd = -1;
        blocks += blocks_in(&pack->files[i]);
    }
    cache->pack = pack;
    cache->files = files;
    const size_t allowed_files = open_file_limit() / OPEN_FILES_DIVISOR;
    cache->max_open_files = MIN(allowed_files, MAX_OPEN_FILES);
    const size_t checksum_bytes = bytes / 4, block_slots = (bytes - checksum_bytes) / BLOCK_BYTES;
    cache->misses_to_keep = blocks <= block_slots ? 1 : MISSES_TO_KEEP;
    pool_init(&cache->blocks, BLOCK_BYTES, MIN(blocks, block_slots));
    /* Threads that race to store the same block's checksums each take a slot, so allow two slots
     * for each block. */
    pool_init(&cache->checksums, PIECE_CHECKSUMS_BYTES,
              MIN(2 * blocks, checksum_bytes / PIECE_CHECKSUMS_BYTES));
    return cache;
}

static void free_state(file_state *state)
{
    if (state) {
        free(state->index);
        free((void *)state->slot_refs);
        free((void *)state->misses);
    }
    free(state);
}

void block_cache_free(block_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->pack->file_count; i++) {
        int fd = cache->files[i].fd;
        open_files -= fd >= 0;
        file_close(&fd);
        free_state(cache->files[i].state);
    }
    pages_release(cache->blocks.slots, cache->blocks.capacity * cache->blocks.slot_bytes);
    pages_release(cache->checksums.slots, cache->checksums.capacity * cache->checksums.slot_bytes);
    free(cache->files);
    free(cache);
}

block_reader block_reader_over(block_cache *cache)
{
    return (block_reader){.pack = cache->pack, .cache = cache, .fd = -1};
}

void block_reader_release(block_reader *reader)
{
    file_close(&reader->fd);
}

void block_reader_free(block_reader *reader)
{
    block_reader_release(reader);
    for (size_t i = 0; reader->buffers && i < 2 * reader->pack->schema.count; i++)
        free(reader->buffers[i].bytes);
    free(reader->buffers);
}

#define TRY_IN_FILE(call, reader, error)                                                           \
    TRY_AT(call, error, "%s/%s", (reader)->pack->data_folder, (reader)->file->name)

static cached_file *selected_file(const block_reader *reader)
{
    return &reader->cache->files[reader->file - reader->pack->files];
}

/* Sets `fd` to the cache's descriptor for the selected file, if it has one. Otherwise uses the
 * reader's own descriptor, opening the file if needed. */
static navpack_status open_file(block_reader *reader, int *fd, navpack_error *error)
{
    *fd = selected_file(reader)->fd;
    if (*fd < 0 && reader->fd < 0)
        TRY(batch_file_open(reader->pack, reader->file, &reader->fd, error));
    *fd = *fd < 0 ? reader->fd : *fd;
    return NAVPACK_OK;
}

/* Hands the reader's descriptor to the cache, if the limit allows. Opening a file takes longer than
 * reading all of a sample's pieces. */
static void keep_open(block_reader *reader)
{
    if (reader->fd >= 0 && open_files < reader->cache->max_open_files &&
        atomic_compare_exchange_strong(&selected_file(reader)->fd, &(int){-1}, reader->fd)) {
        open_files++;
        reader->fd = -1;
    }
}

static navpack_status read_state(block_reader *reader, file_state *out, navpack_error *error)
{
    int fd;
    TRY(open_file(reader, &fd, error));
    TRY_IN_FILE(batch_file_read_index(reader->pack, reader->file, fd, &out->index, error), reader,
                error);
    out->slot_refs = calloc(blocks_in(reader->file) + 1, sizeof *out->slot_refs);
    out->misses = calloc(blocks_in(reader->file) + 1, sizeof *out->misses);
    return out->slot_refs && out->misses ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Two threads may load one file's state at once; the slower one drops its copy. */
static navpack_status load_state(block_reader *reader, navpack_error *error)
{
    file_state *loaded = calloc(1, sizeof *loaded), *expected = NULL;
    const navpack_status status = loaded ? read_state(reader, loaded, error) : FAIL_MEMORY(error);
    if (status != NAVPACK_OK ||
        !atomic_compare_exchange_strong(&selected_file(reader)->state, &expected, loaded))
        free_state(loaded);
    return status;
}

navpack_status block_reader_select(block_reader *reader, const pack_file *file,
                                   navpack_error *error)
{
    if (file != reader->file)
        block_reader_release(reader);
    reader->file = file;
    if (!selected_file(reader)->state)
        TRY(load_state(reader, error));
    reader->state = selected_file(reader)->state;
    reader->index = reader->state->index;
    return NAVPACK_OK;
}

navpack_status block_reader_read_uncached(block_reader *reader, uint64_t block, void *out,
                                          size_t size, navpack_error *error)
{
    int fd;
    TRY(open_file(reader, &fd, error));
    TRY_IN_FILE(batch_file_read_blocks(reader->file, reader->index, fd, block, out, size, error),
                reader, error);
    return NAVPACK_OK;
}

static uint64_t piece_checksum(const read_buffer *buffered, uint64_t offset)
{
    return checksum_block(buffered->bytes + (offset - buffered->start),
                          MIN(buffered->end - offset, PIECE_BYTES));
}

/* Counts a miss of this block. Returns true if this miss reaches the threshold for keeping the
 * block, and a slot is still free. */
static bool count_miss(const block_reader *reader, uint64_t block)
{
    const block_cache *cache = reader->cache;
    _Atomic uint8_t *misses = &reader->state->misses[block];
    return cache->blocks.used < cache->blocks.capacity && *misses < cache->misses_to_keep &&
           ++*misses == cache->misses_to_keep;
}

/* Copies a block into the cache, if there is room. `buffered` must hold the whole block. */
static void keep_block(const block_reader *reader, const read_buffer *buffered)
{
    const uint32_t slot_ref = take_slot(&reader->cache->blocks);
    if (!slot_ref)
        return;
    memcpy(slot_at(&reader->cache->blocks, slot_ref), buffered->bytes,
           buffered->end - buffered->start);
    reader->state->slot_refs[buffered->start / BLOCK_BYTES] = slot_ref;
}

/* Stores the checksums of a block's pieces, if there is room. `buffered` must hold the whole
 * block. */
static void keep_checksums(const block_reader *reader, const read_buffer *buffered)
{
    const uint32_t slot_ref = take_slot(&reader->cache->checksums);
    if (!slot_ref)
        return;
    uint64_t *checksum = slot_at(&reader->cache->checksums, slot_ref);
    for (uint64_t piece = buffered->start; piece < buffered->end; piece += PIECE_BYTES)
        *checksum++ = piece_checksum(buffered, piece);
    atomic_compare_exchange_strong(&reader->state->slot_refs[buffered->start / BLOCK_BYTES],
                                   &(uint32_t){0}, slot_ref | CHECKSUMS_ONLY);
}

/* Reads and verifies only the pieces that cover the range. Returns false on any failure; the caller
 * then reads the whole block, which reports the error. */
static bool read_pieces(block_reader *reader, read_buffer *buffered, uint32_t slot_ref,
                        uint64_t offset, size_t size)
{
    const uint64_t *checksums = slot_at(&reader->cache->checksums, slot_ref);
    int fd;
    buffered->start = offset - offset % PIECE_BYTES;
    buffered->end = MIN(ROUND_UP(offset + size, PIECE_BYTES), batch_file_body_bytes(reader->file));
    __builtin_prefetch(&checksums[buffered->start % BLOCK_BYTES / PIECE_BYTES]);
    if (open_file(reader, &fd, NULL) != NAVPACK_OK ||
        file_read_at(fd, NULL, reader->file->head_bytes + buffered->start, buffered->bytes,
                     buffered->end - buffered->start, NULL) != NAVPACK_OK)
        return false;
    keep_open(reader);
    for (uint64_t piece = buffered->start; piece < buffered->end; piece += PIECE_BYTES) {
        if (!checksum_matches(piece_checksum(buffered, piece),
                              checksums[piece % BLOCK_BYTES / PIECE_BYTES]))
            return false;
    }
    return true;
}

/* Fills the buffer with a range that lies within one block. Reads only pieces if their checksums
 * are cached, unless the block is to be kept or the caller is reading in order and will soon want
 * the rest of it. */
static navpack_status fill_buffer(block_reader *reader, read_buffer *buffered, uint32_t slot_ref,
                                  uint64_t offset, size_t size, navpack_error *error)
{
    const bool in_order = buffered->file == reader->file && offset >= buffered->start &&
                          offset < buffered->end + PIECE_BYTES;
    buffered->file = NULL;
    if (!buffered->bytes && !(buffered->bytes = malloc(BLOCK_BYTES)))
        return FAIL_MEMORY(error);
    const bool keep = count_miss(reader, offset / BLOCK_BYTES);
    if (!slot_ref || in_order || keep || !read_pieces(reader, buffered, slot_ref, offset, size)) {
        buffered->start = offset - offset % BLOCK_BYTES;
        buffered->end = MIN(buffered->start + BLOCK_BYTES, batch_file_body_bytes(reader->file));
        TRY(block_reader_read_uncached(reader, offset / BLOCK_BYTES, buffered->bytes,
                                       buffered->end - buffered->start, error));
        if (keep)
            keep_block(reader, buffered);
        else if (!slot_ref)
            keep_checksums(reader, buffered);
    }
    buffered->file = reader->file;
    return NAVPACK_OK;
}

static navpack_status read_buffered(block_reader *reader, size_t buffer_index, uint32_t slot_ref,
                                    uint64_t offset, void *out, size_t size, navpack_error *error)
{
    assert(buffer_index < 2 * reader->pack->schema.count);
    if (!reader->buffers &&
        !(reader->buffers = calloc(2 * reader->pack->schema.count, sizeof *reader->buffers)))
        return FAIL_MEMORY(error);
    read_buffer *buffered = &reader->buffers[buffer_index];
    if (!buffered->bytes || buffered->file != reader->file || offset < buffered->start ||
        offset + size > buffered->end)
        TRY(fill_buffer(reader, buffered, slot_ref, offset, size, error));
    memcpy(out, buffered->bytes + (offset - buffered->start), size);
    return NAVPACK_OK;
}

navpack_status block_reader_read(block_reader *reader, size_t buffer_index, uint64_t offset,
                                 void *out, size_t size, navpack_error *error)
{
    assert(offset + size <= batch_file_body_bytes(reader->file) || size == 0);
    for (size_t chunk; size > 0; offset += chunk, out = (char *)out + chunk, size -= chunk) {
        const uint32_t slot_ref = reader->state->slot_refs[offset / BLOCK_BYTES];
        chunk = MIN(size, BLOCK_BYTES - offset % BLOCK_BYTES);
        if (slot_ref && !(slot_ref & CHECKSUMS_ONLY)) {
            memcpy(out, (char *)slot_at(&reader->cache->blocks, slot_ref) + offset % BLOCK_BYTES,
                   chunk);
        } else if (chunk == BLOCK_BYTES) {
            /* Whole blocks go straight to `out`, so that large cells do not fill the cache. */
            chunk = size - size % BLOCK_BYTES;
            TRY(block_reader_read_uncached(reader, offset / BLOCK_BYTES, out, chunk, error));
        } else {
            TRY(read_buffered(reader, buffer_index, slot_ref, offset, out, chunk, error));
        }
    }
    return NAVPACK_OK;
}
