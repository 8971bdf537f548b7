#include "pack/block_cache.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "os/pages.h"
#include "os/resources.h"

#define PIECE_BYTES (KIB / 2)
#define PIECE_SUMS_BYTES (BLOCK_BYTES / PIECE_BYTES * sizeof(uint64_t))

/* Of the files that the process may have open, all its caches together take at most this share. And
 * they leave it descriptors that are low enough for select(). */
enum { OPEN_FILES_DIVISOR = 4, MAX_OPEN_FILES = 512 };

/* If not all blocks fit, one is kept once it has been missed this often. */
enum { MISSES_TO_KEEP = 16 };

/* Slots of one size that are filled once, and never change. */
typedef struct shelf {
    char *slots;
    size_t slot_bytes;
    size_t capacity;
    atomic_size_t taken;
} shelf;

/* A block's place is 0, or else 1 more than its slot: on the shelf of checksums if it has this bit.
 */
#define ONLY_SUMS ((uint32_t)1 << 31)

/* What is known of a file once it has been used. */
typedef struct file_state {
    batch_index *index;
    _Atomic uint32_t *places; /* for each block, as is the next */
    _Atomic uint8_t *misses;
} file_state;

typedef struct cached_file {
    _Atomic(file_state *) state;
    atomic_int fd; /* kept open once pieces of it are read; else -1 */
} cached_file;

struct block_cache {
    const manifest *pack;
    cached_file *files;
    shelf blocks;
    shelf sums;
    unsigned misses_to_keep;
    size_t most_open_files;
};

static atomic_size_t open_files;

/* Checked bytes of one block. */
typedef struct lane {
    const pack_file *file; /* NULL if there are none */
    uint64_t start, end;
    char *bytes;
} lane;

static void open_shelf(shelf *out, size_t slot_bytes, size_t capacity)
{
    out->slots = capacity ? pages_take(capacity * slot_bytes) : NULL;
    out->slot_bytes = slot_bytes;
    out->capacity = out->slots ? capacity : 0;
}

/* A place as `places` has them, or 0 if the shelf is full. */
static uint32_t take_slot(shelf *from)
{
    const size_t slot = from->taken < from->capacity ? from->taken++ : from->capacity;
    return slot < from->capacity ? (uint32_t)slot + 1 : 0;
}

static void *slot_at(const shelf *from, uint32_t place)
{
    return from->slots + ((place & ~ONLY_SUMS) - 1) * from->slot_bytes;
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
    const size_t file_share = open_file_limit() / OPEN_FILES_DIVISOR;
    cache->most_open_files = MIN(file_share, MAX_OPEN_FILES);
    const size_t sum_bytes = bytes / 4, block_slots = (bytes - sum_bytes) / BLOCK_BYTES;
    cache->misses_to_keep = blocks <= block_slots ? 1 : MISSES_TO_KEEP;
    open_shelf(&cache->blocks, BLOCK_BYTES, MIN(blocks, block_slots));
    /* Threads that race to note a block's checksums each take a slot, so there are some to spare.
     */
    open_shelf(&cache->sums, PIECE_SUMS_BYTES, MIN(2 * blocks, sum_bytes / PIECE_SUMS_BYTES));
    return cache;
}

static void free_state(file_state *state)
{
    if (state) {
        free(state->index);
        free((void *)state->places);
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
    pages_release(cache->sums.slots, cache->sums.capacity * cache->sums.slot_bytes);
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

void block_reader_free(block_reader *in)
{
    block_reader_release(in);
    for (size_t i = 0; in->lanes && i < 2 * in->pack->schema.count; i++)
        free(in->lanes[i].bytes);
    free(in->lanes);
}

#define TRY_IN_FILE(call, in, error)                                                               \
    TRY_AT(call, error, "%s/%s", (in)->pack->data_folder, (in)->file->name)

static cached_file *cached(const block_reader *in)
{
    return &in->cache->files[in->file - in->pack->files];
}

static navpack_status open_file(block_reader *in, int *fd, navpack_error *error)
{
    *fd = cached(in)->fd;
    if (*fd < 0 && in->fd < 0)
        TRY(batch_file_open(in->pack, in->file, &in->fd, error));
    *fd = *fd < 0 ? in->fd : *fd;
    return NAVPACK_OK;
}

/* Opening a file takes longer than reading all of a sample's pieces, so the cache takes it over. */
static void keep_open(block_reader *in)
{
    if (in->fd >= 0 && open_files < in->cache->most_open_files &&
        atomic_compare_exchange_strong(&cached(in)->fd, &(int){-1}, in->fd)) {
        open_files++;
        in->fd = -1;
    }
}

static navpack_status read_state(block_reader *in, file_state *out, navpack_error *error)
{
    int fd;
    TRY(open_file(in, &fd, error));
    TRY_IN_FILE(batch_file_read_index(in->pack, in->file, fd, &out->index, error), in, error);
    out->places = calloc(blocks_in(in->file) + 1, sizeof *out->places);
    out->misses = calloc(blocks_in(in->file) + 1, sizeof *out->misses);
    return out->places && out->misses ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Two threads may load one file's state at once; the slower one drops its copy. */
static navpack_status load_state(block_reader *in, navpack_error *error)
{
    file_state *own = calloc(1, sizeof *own), *none = NULL;
    const navpack_status status = own ? read_state(in, own, error) : FAIL_MEMORY(error);
    if (status != NAVPACK_OK || !atomic_compare_exchange_strong(&cached(in)->state, &none, own))
        free_state(own);
    return status;
}

navpack_status block_reader_select(block_reader *in, const pack_file *file, navpack_error *error)
{
    if (file != in->file)
        block_reader_release(in);
    in->file = file;
    if (!cached(in)->state)
        TRY(load_state(in, error));
    in->state = cached(in)->state;
    in->index = in->state->index;
    return NAVPACK_OK;
}

navpack_status block_reader_read_uncached(block_reader *in, uint64_t block, void *out, size_t size,
                                          navpack_error *error)
{
    int fd;
    TRY(open_file(in, &fd, error));
    TRY_IN_FILE(batch_file_read_blocks(in->file, in->index, fd, block, out, size, error), in,
                error);
    return NAVPACK_OK;
}

static uint64_t piece_checksum(const lane *held, uint64_t offset)
{
    return checksum_block(held->bytes + (offset - held->start),
                          MIN(held->end - offset, PIECE_BYTES));
}

/* Counts a miss. True for the one that earns the block a slot, if there is still one to be had. */
static bool earns_slot(const block_reader *in, uint64_t block)
{
    const block_cache *cache = in->cache;
    _Atomic uint8_t *misses = &in->state->misses[block];
    return cache->blocks.taken < cache->blocks.capacity && *misses < cache->misses_to_keep &&
           ++*misses == cache->misses_to_keep;
}

/* These two take a lane that holds a whole block. */

static void keep_block(const block_reader *in, const lane *held)
{
    const uint32_t place = take_slot(&in->cache->blocks);
    if (!place)
        return;
    memcpy(slot_at(&in->cache->blocks, place), held->bytes, held->end - held->start);
    in->state->places[held->start / BLOCK_BYTES] = place;
}

static void keep_sums(const block_reader *in, const lane *held)
{
    const uint32_t place = take_slot(&in->cache->sums);
    if (!place)
        return;
    uint64_t *sum = slot_at(&in->cache->sums, place);
    for (uint64_t at = held->start; at < held->end; at += PIECE_BYTES)
        *sum++ = piece_checksum(held, at);
    atomic_compare_exchange_strong(&in->state->places[held->start / BLOCK_BYTES], &(uint32_t){0},
                                   place | ONLY_SUMS);
}

/* Whatever goes wrong here is left for the reading of the whole block to report. */
static bool read_pieces(block_reader *in, lane *into, uint32_t place, uint64_t offset, size_t size)
{
    const uint64_t *sums = slot_at(&in->cache->sums, place);
    int fd;
    into->start = offset - offset % PIECE_BYTES;
    into->end = MIN(ROUND_UP(offset + size, PIECE_BYTES), batch_file_body_bytes(in->file));
    __builtin_prefetch(&sums[into->start % BLOCK_BYTES / PIECE_BYTES]);
    if (open_file(in, &fd, NULL) != NAVPACK_OK ||
        file_read_at(fd, NULL, in->file->head_bytes + into->start, into->bytes,
                     into->end - into->start, NULL) != NAVPACK_OK)
        return false;
    keep_open(in);
    for (uint64_t at = into->start; at < into->end; at += PIECE_BYTES) {
        if (!checksum_matches(piece_checksum(into, at), sums[at % BLOCK_BYTES / PIECE_BYTES]))
            return false;
    }
    return true;
}

static navpack_status fill_lane(block_reader *in, lane *into, uint32_t place, uint64_t offset,
                                size_t size, navpack_error *error)
{
    const bool in_order =
        into->file == in->file && offset >= into->start && offset < into->end + PIECE_BYTES;
    into->file = NULL;
    if (!into->bytes && !(into->bytes = malloc(BLOCK_BYTES)))
        return FAIL_MEMORY(error);
    const bool keep = earns_slot(in, offset / BLOCK_BYTES);
    if (!place || in_order || keep || !read_pieces(in, into, place, offset, size)) {
        into->start = offset - offset % BLOCK_BYTES;
        into->end = MIN(into->start + BLOCK_BYTES, batch_file_body_bytes(in->file));
        TRY(block_reader_read_uncached(in, offset / BLOCK_BYTES, into->bytes,
                                       into->end - into->start, error));
        if (keep)
            keep_block(in, into);
        else if (!place)
            keep_sums(in, into);
    }
    into->file = in->file;
    return NAVPACK_OK;
}

static navpack_status read_through_lane(block_reader *in, size_t number, uint32_t place,
                                        uint64_t offset, void *out, size_t size,
                                        navpack_error *error)
{
    assert(number < 2 * in->pack->schema.count);
    if (!in->lanes && !(in->lanes = calloc(2 * in->pack->schema.count, sizeof *in->lanes)))
        return FAIL_MEMORY(error);
    lane *held = &in->lanes[number];
    if (!held->bytes || held->file != in->file || offset < held->start || offset + size > held->end)
        TRY(fill_lane(in, held, place, offset, size, error));
    memcpy(out, held->bytes + (offset - held->start), size);
    return NAVPACK_OK;
}

navpack_status block_reader_read(block_reader *in, size_t number, uint64_t offset, void *out,
                                 size_t size, navpack_error *error)
{
    assert(offset + size <= batch_file_body_bytes(in->file) || size == 0);
    for (size_t taken; size > 0; offset += taken, out = (char *)out + taken, size -= taken) {
        const uint32_t place = in->state->places[offset / BLOCK_BYTES];
        taken = MIN(size, BLOCK_BYTES - offset % BLOCK_BYTES);
        if (place && !(place & ONLY_SUMS)) {
            memcpy(out, (char *)slot_at(&in->cache->blocks, place) + offset % BLOCK_BYTES, taken);
        } else if (taken == BLOCK_BYTES) {
            /* Whole blocks go straight to `out`, so that large cells do not fill the cache. */
            taken = size - size % BLOCK_BYTES;
            TRY(block_reader_read_uncached(in, offset / BLOCK_BYTES, out, taken, error));
        } else {
            TRY(read_through_lane(in, number, place, offset, out, taken, error));
        }
    }
    return NAVPACK_OK;
}
