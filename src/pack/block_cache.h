/* Reads a pack's batch files through a cache, which any number of threads share. Every byte is
 * checked each time that it comes from a file, and every error names its file.
 *
 * Until it is full, the cache keeps the blocks that are missed most often, which under shuffled
 * reading are those that hold the most samples. A shuffled sample needs a few bytes of each of many
 * blocks, and a block can only be checked whole. So once a block that is not kept has passed its
 * check, the cache notes a checksum for each small piece of it, and from then on reads only pieces.
 */
#ifndef PACK_BLOCK_CACHE_H
#define PACK_BLOCK_CACHE_H

#include "pack/batch_file.h"

typedef struct block_cache block_cache;

/* Keeps up to `bytes` of blocks and checksums. Reading in order needs none. `pack`
 * must outlive the cache. NULL if memory runs out. */
block_cache *block_cache_new(const manifest *pack, size_t bytes);

/* Accepts NULL. */
void block_cache_free(block_cache *cache);

/* One thread's way into the cache. It reads one file at a time, and opens it only on a miss. */
typedef struct block_reader {
    const manifest *pack;
    block_cache *cache;
    const pack_file *file;
    const batch_index *index; /* of that file */
    const struct file_state *state;
    int fd;
    struct lane *lanes;
} block_reader;

block_reader block_reader_over(block_cache *cache);

/* Turns to one of the pack's batch files. */
MUST_USE navpack_status block_reader_select(block_reader *in, const pack_file *file,
                                            navpack_error *error);

/* Reads bytes that lie within the file's body. Each tensor has a `lane` of its own, below twice the
 * schema's count, which holds on to what was last read of it. */
MUST_USE navpack_status block_reader_read(block_reader *in, size_t lane, uint64_t offset, void *out,
                                          size_t size, navpack_error *error);

/* As batch_file_read_blocks: the cache is neither asked nor filled. */
MUST_USE navpack_status block_reader_read_uncached(block_reader *in, uint64_t block, void *out,
                                                   size_t size, navpack_error *error);

/* Closes the file. The reader stays usable. */
void block_reader_release(block_reader *in);
void block_reader_free(block_reader *in);

#endif
