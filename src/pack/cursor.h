/* A cursor reads the fields of one sample at a time from a pack's batch files. Every byte is
 * verified before it is returned, and every error names the file. */
#ifndef PACK_CURSOR_H
#define PACK_CURSOR_H

#include "pack/block_cache.h"

/* Points at one sample. Only one thread may use a cursor. It keeps at most one file open. */
typedef struct cursor {
    block_reader in;
    uint64_t sample; /* index within the selected file */
} cursor;

/* Returns a cursor that reads through a shared cache. Free it with block_reader_free on its `in`
 * member, because cursor_close also frees the cache. */
static inline cursor cursor_over(block_cache *cache)
{
    return (cursor){.in = block_reader_over(cache)};
}

/* Opens a cursor with a private, empty cache, which suits reading in order. Call cursor_close even
 * if this fails. */
MUST_USE navpack_status cursor_open(cursor *position, const manifest *pack, navpack_error *error);
void cursor_close(cursor *position);

const manifest *cursor_pack(const cursor *position);

/* Returns an error saying that the current sample's value of field `id` is not valid. */
MUST_USE navpack_status cursor_fail(const cursor *position, size_t id, navpack_error *error);

/* Closes the open file. The cursor stays usable. */
void cursor_release(cursor *position);

/* Moves to a sample of the split. `sample` must be less than the split's sample count. */
MUST_USE navpack_status cursor_seek(cursor *position, const pack_split *split, uint64_t sample,
                                    navpack_error *error);

/* A range of a field's rows. `first` counts from the first row in the file. */
typedef struct row_range {
    uint64_t first;
    uint64_t count;
} row_range;

/* Finds the rows that the current sample has in field `id`, which the pack must store. */
MUST_USE navpack_status cursor_rows(cursor *position, size_t id, row_range *out,
                                    navpack_error *error);

/* Reads rows of field `id`. They must lie within the range that cursor_rows returned. */
MUST_USE navpack_status cursor_read(cursor *position, size_t id, row_range rows, void *out,
                                    navpack_error *error);

/* Reads the current sample's whole cell into `memory`, followed by a NUL, and checks that it is
 * valid for the field's role. Token ids come unpadded. If the batch files lack the field, the
 * result is a copy of field_default. */
MUST_USE navpack_status cursor_cell(cursor *position, size_t id, arena *memory, span *out,
                                    navpack_error *error);

/* Calls cursor_cell for every field except the step fields. */
MUST_USE navpack_status cursor_cells(cursor *position, arena *memory, span out[MAX_FIELDS],
                                     navpack_error *error);

#endif
