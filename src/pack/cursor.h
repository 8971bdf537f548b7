/* Reads samples from a pack's batch files. Every byte is checked before it is handed out, and
 * every error names its file. */
#ifndef PACK_CURSOR_H
#define PACK_CURSOR_H

#include "pack/block_cache.h"

/* A place in a pack, for one thread. It holds at most one file open. */
typedef struct cursor {
    block_reader in;
    uint64_t sample; /* within the file */
} cursor;

static inline cursor cursor_over(block_cache *cache)
{
    return (cursor){.in = block_reader_over(cache)};
}

/* A cursor of its own, for reading in order. It must be closed whether or not this succeeds. */
MUST_USE navpack_status cursor_open(cursor *at, const manifest *pack, navpack_error *error);
void cursor_close(cursor *at);

const manifest *cursor_pack(const cursor *at);

/* Reports that the sample's cell of this field makes no sense. */
MUST_USE navpack_status cursor_fail(const cursor *at, size_t id, navpack_error *error);

/* Closes its file. The cursor stays usable. */
void cursor_release(cursor *at);

/* `sample` must be less than the split's count. */
MUST_USE navpack_status cursor_seek(cursor *at, const pack_split *split, uint64_t sample,
                                    navpack_error *error);

/* Some of a field's rows, counted from the start of the file. */
typedef struct row_range {
    uint64_t first;
    uint64_t count;
} row_range;

/* The sample's rows in a field that the pack has. */
MUST_USE navpack_status cursor_rows(cursor *at, size_t id, row_range *out, navpack_error *error);

/* Reads rows from within the range that cursor_rows gave. */
MUST_USE navpack_status cursor_read(cursor *at, size_t id, row_range rows, void *out,
                                    navpack_error *error);

/* The sample's whole cell, with a NUL after it; field_default if the pack lacks the field. Token
 * ids come unpadded. It has been checked to be sound for the field's role. */
MUST_USE navpack_status cursor_cell(cursor *at, size_t id, arena *memory, span *out,
                                    navpack_error *error);

/* The same for every field but those of steps. */
MUST_USE navpack_status cursor_cells(cursor *at, arena *memory, span out[MAX_FIELDS],
                                     navpack_error *error);

#endif
