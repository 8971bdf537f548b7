/* Reads a pack's batch files through a cache that any number of threads can share. Every byte is
 * verified each time it is read from a file, and every error names the file.
 *
 * The cache never evicts. Until it is full, it keeps the blocks that are missed most often. Under
 * shuffled reading, those are the blocks that hold the most samples.
 *
 * A shuffled sample needs a few bytes from each of many blocks, but the file's checksums cover only
 * whole blocks. So when a block passes its check and is not kept, the cache computes and stores a
 * checksum for each small piece of that block. Later reads fetch and verify only the pieces that
 * they need. */
#ifndef PACK_BLOCK_CACHE_H
#define PACK_BLOCK_CACHE_H

#include "pack/batch_file.h"

typedef struct block_cache block_cache;

/* Creates a cache that holds up to `bytes` of blocks and piece checksums. 0 is enough for reading
 * in order. `pack` must outlive the cache. Returns NULL if memory runs out. */
block_cache *block_cache_new(const manifest *pack, size_t bytes);

/* Accepts NULL. */
void block_cache_free(block_cache *cache);

/* One thread's handle on the cache. It reads one file at a time, and opens that file only on a
 * cache miss. */
typedef struct block_reader {
    const manifest *pack;
    block_cache *cache;
    const pack_file *file;    /* the selected file */
    const batch_index *index; /* the selected file's index */
    const struct file_state *state;
    int fd;                      /* -1 unless this reader has the file open */
    struct read_buffer *buffers; /* two for each field; allocated on first use */
} block_reader;

block_reader block_reader_over(block_cache *cache);

/* Selects the batch file to read from, and loads its index if no thread has done so yet. */
MUST_USE navpack_status block_reader_select(block_reader *reader, const pack_file *file,
                                            navpack_error *error);

/* Reads bytes from the body of the selected file. The range must lie within the body.
 *
 * `buffer_index` chooses a read buffer, which keeps the bytes last read through it. Use a different
 * one for each tensor, so that reading one tensor does not discard another's bytes. It must be less
 * than twice the schema's field count. */
MUST_USE navpack_status block_reader_read(block_reader *reader, size_t buffer_index,
                                          uint64_t offset, void *out, size_t size,
                                          navpack_error *error);

/* Reads whole blocks like batch_file_read_blocks, without using or filling the cache. */
MUST_USE navpack_status block_reader_read_uncached(block_reader *reader, uint64_t block, void *out,
                                                   size_t size, navpack_error *error);

/* Closes the open file. The reader stays usable, and reopens the file when it needs to. */
void block_reader_release(block_reader *reader);
void block_reader_free(block_reader *reader);

#endif
