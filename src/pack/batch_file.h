/* Writes and reads batch files. A batch file is a safetensors file that holds consecutive samples
 * of one split, with one tensor for each field.
 *
 * The file's "head" is the safetensors header plus the first tensor. The remaining tensors are its
 * "body". The first tensor holds a checksum for each BLOCK_BYTES of the body, and the manifest
 * holds the checksum of the head. */
#ifndef PACK_BATCH_FILE_H
#define PACK_BATCH_FILE_H

#include "pack/manifest.h"

#define BLOCK_BYTES (16 * KIB)
#define BLOCK_CHECKSUMS "block_checksums"
#define OFFSETS_SUFFIX ".offsets"

/* Collects samples for one batch file at a time. To start, zero the struct and set `pack`. */
typedef struct batch_writer {
    const manifest *pack; /* supplies the schema, tokenizer, batch size and padding */
    uint64_t samples;
    uint64_t bytes; /* an upper bound on the size of the samples added so far */
    buffer values[MAX_FIELDS];
    buffer ends[MAX_FIELDS]; /* int64 row offsets: 0, and then the end of each sample */
} batch_writer;

/* Returns true if the caller must write the file before it adds a sample with these cells. */
bool batch_writer_is_full(const batch_writer *writer, const span *cells);

/* Adds one sample. `cells` has one cell for each field of the schema, with token ids unpadded. If
 * memory runs out, batch_writer_write reports it. */
void batch_writer_add(batch_writer *writer, const span *cells);

/* Writes the samples added so far to `path`, and empties the writer. Sets the sizes, sample count
 * and checksum in `out`; the caller sets the name. */
MUST_USE navpack_status batch_writer_write(batch_writer *writer, const char *path, pack_file *out,
                                           navpack_error *error);
void batch_writer_free(batch_writer *writer);

/* The location of one field's tensors. Byte offsets count from the start of the body. */
typedef struct batch_column {
    uint64_t offset;
    uint64_t rows;           /* in the whole file; for LAYOUT_PADDED, in each sample */
    uint64_t offsets_offset; /* LAYOUT_ROWS only: where the tensor of row offsets starts */
} batch_column;

/* A file's parsed head, checked against the manifest. It is one allocation; release it with
 * free(). */
typedef struct batch_index {
    const uint64_t *checksums; /* one for each block of the body */
    batch_column columns[];    /* indexed by field id */
} batch_index;

/* Opens a batch file, and checks its size against the manifest. */
MUST_USE navpack_status batch_file_open(const manifest *pack, const pack_file *file, int *fd,
                                        navpack_error *error);

/* Reads, checks and parses the file's head. The caller must add the file's name to an error. */
MUST_USE navpack_status batch_file_read_index(const manifest *pack, const pack_file *file, int fd,
                                              batch_index **out, navpack_error *error);

/* Reads `size` bytes of the body from block `first_block` on, and verifies their checksums. `size`
 * must cover whole blocks or reach the end of the body. The caller must add the file's name to an
 * error. */
MUST_USE navpack_status batch_file_read_blocks(const pack_file *file, const batch_index *index,
                                               int fd, uint64_t first_block, void *out, size_t size,
                                               navpack_error *error);

static inline uint64_t batch_file_body_bytes(const pack_file *file)
{
    return file->bytes - file->head_bytes;
}

#endif
