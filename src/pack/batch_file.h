/* A batch file: the fields of consecutive samples, one tensor a field.
 *
 * Its head is the safetensors header and the first tensor, which holds a checksum for each block
 * of the body that follows. The manifest holds the head's checksum. */
#ifndef PACK_BATCH_FILE_H
#define PACK_BATCH_FILE_H

#include "pack/manifest.h"

#define BLOCK_BYTES (16 * KIB)
#define BLOCK_CHECKSUMS "block_checksums"
#define OFFSETS_SUFFIX ".offsets"

/* Writing. A zeroed writer with `pack` set is ready for use. */
typedef struct batch_writer {
    const manifest *pack; /* its schema, tokenizer, batch size and padding */
    uint64_t samples;
    uint64_t bytes;
    buffer values[MAX_FIELDS];
    buffer ends[MAX_FIELDS]; /* int64: where each sample's rows end */
} batch_writer;

/* Whether to write the file before adding a sample with these cells. */
bool batch_writer_is_full(const batch_writer *writer, const span *cells);

/* `cells` has the bytes of each field of the schema. Token ids come unpadded. */
void batch_writer_add(batch_writer *writer, const span *cells);

/* Writes the samples added so far, describes the file in `out` but for its name, and empties the
 * writer. */
MUST_USE navpack_status batch_writer_write(batch_writer *writer, const char *path, pack_file *out,
                                           navpack_error *error);
void batch_writer_free(batch_writer *writer);

/* Reading. Offsets count from the start of the body. */
typedef struct batch_column {
    uint64_t offset;
    uint64_t rows;           /* in the file; for a padded field, in each sample */
    uint64_t offsets_offset; /* of a field of rows */
} batch_column;

/* What the head says, checked against the manifest. One allocation, released with free(). */
typedef struct batch_index {
    const uint64_t *checksums;
    batch_column columns[];
} batch_index;

/* Opens a batch file, and checks that it has the size that the manifest gives. */
MUST_USE navpack_status batch_file_open(const manifest *pack, const pack_file *file, int *fd,
                                        navpack_error *error);

/* Errors of these two do not name the file. */
MUST_USE navpack_status batch_file_read_index(const manifest *pack, const pack_file *file, int fd,
                                              batch_index **out, navpack_error *error);

/* Reads and checks `size` bytes of the body, which are whole blocks or reach its end. */
MUST_USE navpack_status batch_file_read_blocks(const pack_file *file, const batch_index *index,
                                               int fd, uint64_t first_block, void *out, size_t size,
                                               navpack_error *error);

static inline uint64_t batch_file_body_bytes(const pack_file *file)
{
    return file->bytes - file->head_bytes;
}

#endif
