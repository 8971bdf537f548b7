#include "build/spool.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "pack/split_name.h"

/* With more spools than MAX_OPEN_SPOOLS, each is open only while it is being read. */
enum { MAX_OPEN_SPOOLS = 16, CELL_ALIGNMENT = 8 };

/* The size that a header records for an absent cell. */
#define ABSENT UINT64_MAX

/* Only an empty input leaves no entry, so a larger jump in the input index means that the file is
 * damaged. */
#define MAX_INPUT_GAP ((uint64_t)1 << 28)

typedef struct spool_part {
    stream in;
    bool open;
    uint64_t offset; /* of the next entry */
    uint64_t size;
} spool_part;

/* Returns the space that a cell takes in the file: its bytes, a NUL, and padding for alignment. */
static size_t padded(size_t size)
{
    return ROUND_UP(size + 1, CELL_ALIGNMENT);
}

static uint64_t entry_checksum(const char *entry, size_t size)
{
    return checksum_block(entry + sizeof(uint64_t), size - sizeof(uint64_t));
}

void spool_put(buffer *out, const spool_entry *entry)
{
    spool_header header = {
        .input = entry->input, .numbered = entry->numbered, .origin = entry->origin};
    const size_t length = strcspn(entry->split, SPLIT_ALIAS_MARK);
    span cells[ENTRY_CELLS];
    memcpy(cells, entry->cells, sizeof cells);
    snprintf(header.split, sizeof header.split, "%.*s", (int)length, entry->split);
    if (entry->split[length])
        cells[CELL_SPLIT_ALIAS] = span_of(entry->split + length + 1);
    for (size_t id = 0; id < ENTRY_CELLS; id++) {
        header.sizes[id] = cells[id].data ? cells[id].size : ABSENT;
        header.bytes += cells[id].data ? padded(cells[id].size) : 0;
    }
    char *start = buffer_extend(out, sizeof header + header.bytes);
    if (!start)
        return;
    char *next = start + sizeof header;
    for (const span *cell = cells; cell < cells + ENTRY_CELLS; cell++) {
        if (cell->data) {
            memcpy(next, cell->data, cell->size);
            memset(next + cell->size, 0, padded(cell->size) - cell->size);
            next += padded(cell->size);
        }
    }
    memcpy(start, &header, sizeof header);
    header.checksum = entry_checksum(start, sizeof header + header.bytes);
    memcpy(start, &header.checksum, sizeof header.checksum);
}

navpack_status spool_map_path(file_path *out, const char *folder, digest name, navpack_error *error)
{
    char digits[DIGEST_TEXT_SIZE];
    return file_path_join(out, folder, digest_format(digits, name), error);
}

static navpack_status open_part(spool_reader *in, size_t index, navpack_error *error)
{
    spool_part *part = &in->parts[index];
    file_path path;
    if (part->open)
        return NAVPACK_OK;
    TRY(file_path_join(&path, in->folders[index], SPOOL_NAME, error));
    part->open = true;
    TRY(stream_open(&part->in, path.text, error));
    TRY_AT(stream_skip(&part->in, part->offset, error), error, "%s", path.text);
    return NAVPACK_OK;
}

static void close_part(spool_part *part)
{
    if (part->open)
        stream_close(&part->in);
    part->open = false;
}

navpack_status spool_open(spool_reader *in, const char *const *folders, size_t count,
                          navpack_error *error)
{
    *in = (spool_reader){
        .folders = folders, .count = count, .parts = calloc(count, sizeof(spool_part))};
    if (!in->parts)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        TRY(open_part(in, i, error));
        in->parts[i].size = in->parts[i].in.size;
        in->bytes_total += in->parts[i].size;
        close_part(&in->parts[i]);
    }
    return NAVPACK_OK;
}

void spool_close(spool_reader *in)
{
    for (size_t i = 0; in->parts && i < in->count; i++)
        close_part(&in->parts[i]);
    free(in->parts);
    buffer_free(&in->body);
}

static navpack_status fail_damaged(navpack_error *error)
{
    return FAIL_DATA(error, "the file is damaged; delete its folder and run that shard again");
}

static navpack_status read_cells(spool_reader *in, stream *from, spool_entry *out,
                                 navpack_error *error)
{
    const uint64_t bytes = BUFFER_ITEMS(&in->body, spool_header)->bytes;
    char *next = buffer_extend(&in->body, bytes);
    TRY(next ? stream_read(from, next, bytes, error) : FAIL_MEMORY(error));
    const spool_header *header = BUFFER_ITEMS(&in->body, spool_header);
    if (!checksum_matches(entry_checksum(in->body.data, in->body.size), header->checksum))
        return fail_damaged(error);
    for (size_t id = 0; id < ENTRY_CELLS; id++) {
        if (header->sizes[id] != ABSENT) {
            out->cells[id] = (span){next, header->sizes[id]};
            next += padded(header->sizes[id]);
        }
    }
    return NAVPACK_OK;
}

/* Reads a spool's next entry. Returns NAVPACK_END, and consumes nothing, if that entry belongs to a
 * later input than the current one. */
static navpack_status read_entry(spool_reader *in, spool_part *part, const char *split,
                                 spool_entry *out, navpack_error *error)
{
    spool_header header;
    span ahead;
    /* Peeking fills the stream's buffer from this offset, which saves a read call for each entry
     * that is skipped. */
    TRY(stream_peek(&part->in, &ahead, error));
    TRY(stream_read_at(&part->in, part->offset, &header, sizeof header, error));
    if (header.input < in->input || header.input - in->input > MAX_INPUT_GAP ||
        header.bytes > stream_remaining(&part->in) || header.split[LIMIT_SPLIT_NAME] != '\0')
        return fail_damaged(error);
    if (header.input > in->input)
        return NAVPACK_END;
    buffer_clear(&in->body);
    buffer_append(&in->body, &header, sizeof header);
    TRY(buffer_status(&in->body, error));
    TRY(stream_skip(&part->in, sizeof header, error));

    *out = (spool_entry){.input = header.input,
                         .offset = in->bytes_read,
                         .numbered = header.numbered,
                         .origin = (entry_origin)header.origin};
    const bool wanted = !split || strcmp(split, header.split) == 0;
    TRY(wanted ? read_cells(in, &part->in, out, error)
               : stream_skip(&part->in, header.bytes, error));
    out->split = BUFFER_ITEMS(&in->body, spool_header)->split;
    in->bytes_read += part->in.position - part->offset;
    part->offset = part->in.position;
    return NAVPACK_OK;
}

navpack_status spool_next(spool_reader *in, const char *split, spool_entry *out,
                          navpack_error *error)
{
    for (; in->bytes_read < in->bytes_total; in->input++) {
        const size_t index = in->input % in->count;
        spool_part *part = &in->parts[index];
        navpack_status status = NAVPACK_END;
        if (part->offset < part->size) {
            TRY(open_part(in, index, error));
            status = read_entry(in, part, split, out, error);
        }
        if (status < 0)
            error_prefix(error, "%s/" SPOOL_NAME, in->folders[index]);
        if (status != NAVPACK_END)
            return status;
        if (in->count > MAX_OPEN_SPOOLS)
            close_part(part);
    }
    return NAVPACK_END;
}

void spool_seek(spool_reader *in, spool_position position)
{
    assert(in->count == 1);
    if (in->parts->offset != position.offset)
        close_part(in->parts);
    in->parts->offset = in->bytes_read = position.offset;
    in->input = position.input;
}

/* Step arrays. */

/* In CELL_STEPS, each array is this header and then its bytes, padded to a multiple of 8. */
typedef struct array_header {
    field form;
    uint64_t bytes;
} array_header;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const step_array *)a)->form.name, ((const step_array *)b)->form.name);
}

/* Returns the bytes to store for an array. If it is a "next_X" that equals X shifted by one episode
 * step, that is only its last row. */
static span bytes_to_store(const step_set *steps, const step_array *next)
{
    const char *followed = field_followed_name(next->form.name);
    const size_t row = field_row_bytes(&next->form), overlap = next->bytes.size - row;
    for (const step_array *current = steps->arrays;
         followed && steps->length > 1 && current < steps->arrays + steps->count; current++) {
        if (strcmp(current->form.name, followed) == 0 &&
            field_same_form(&current->form, &next->form) &&
            memcmp((const char *)current->bytes.data + row, next->bytes.data, overlap) == 0)
            return (span){(const char *)next->bytes.data + overlap, row};
    }
    return next->bytes;
}

navpack_status spool_pack_arrays(const step_set *steps, buffer *cell, navpack_error *error)
{
    static const char zeros[sizeof(uint64_t)];
    buffer_clear(cell);
    qsort(steps->arrays, steps->count, sizeof *steps->arrays, by_name);
    for (const step_array *array = steps->arrays; array < steps->arrays + steps->count; array++) {
        const span bytes = bytes_to_store(steps, array);
        array_header header = {array->form, bytes.size};
        header.form.layout = array->is_single ? LAYOUT_FIXED : LAYOUT_ROWS;
        header.form.per_step = !array->is_single;
        buffer_append(cell, &header, sizeof header);
        buffer_append(cell, bytes.data, bytes.size);
        buffer_append(cell, zeros, -bytes.size % sizeof zeros);
    }
    return buffer_status(cell, error);
}

bool spool_next_array(span *cell, const field **form, span *bytes)
{
    if (cell->size == 0)
        return false;
    const array_header *header = cell->data;
    const size_t taken = sizeof *header + ROUND_UP(header->bytes, sizeof(uint64_t));
    *form = &header->form;
    *bytes = (span){header + 1, header->bytes};
    *cell = (span){(const char *)cell->data + taken, cell->size - taken};
    return true;
}

void spool_token_ids(const tokenizer *rules, const vocabulary *words, const span *cells,
                     buffer *ids)
{
    buffer_clear(ids);
    if (rules->kind == TOKENIZER_GIVEN)
        buffer_append(ids, cells[FIELD_TOKEN_IDS].data, cells[FIELD_TOKEN_IDS].size);
    else
        tokenizer_encode(rules, words, (split_text){cells[FIELD_INSTRUCTION], cells[FIELD_COMMAND]},
                         ids);
}
