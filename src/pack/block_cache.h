/* Reads a pack's batch files through a cache of checked blocks, which any number of threads share.
 * Every error names its file. */
#ifndef PACK_BLOCK_CACHE_H
#define PACK_BLOCK_CACHE_H

#include "pack/batch_file.h"

typedef struct block_cache block_cache;

/* `pack` must outlive the cache. NULL if memory runs out. */
block_cache *block_cache_new(const manifest *pack);

/* Accepts NULL. */
void block_cache_free(block_cache *cache);

/* One thread's way into the cache. It reads one file at a time, and opens it only on a miss. */
typedef struct block_reader {
    const manifest *pack;
    block_cache *cache;
    const pack_file *file;
    const batch_index *index; /* of that file */
    int fd;
} block_reader;

block_reader block_reader_over(block_cache *cache);

/* Turns to one of the pack's batch files. */
MUST_USE navpack_status block_reader_select(block_reader *in, const pack_file *file,
                                            navpack_error *error);

/* Reads bytes that lie within the file's body. */
MUST_USE navpack_status block_reader_read(block_reader *in, uint64_t offset, void *out, size_t size,
                                          navpack_error *error);

/* As batch_file_read_blocks: the cache is neither asked nor filled. */
MUST_USE navpack_status block_reader_read_uncached(block_reader *in, uint64_t block, void *out,
                                                   size_t size, navpack_error *error);

/* Closes the file. The reader stays usable. */
void block_reader_release(block_reader *in);

#endif
