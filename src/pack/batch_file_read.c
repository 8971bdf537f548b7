#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "pack/batch_file.h"
#include "pack/safetensors.h"

navpack_status batch_file_open(const manifest *pack, const pack_file *file, int *fd,
                               navpack_error *error)
{
    file_path path;
    uint64_t size;
    TRY(file_path_join(&path, pack->data_folder, file->name, error));
    TRY(file_open(path.text, fd, &size, error));
    if (size == file->bytes)
        return NAVPACK_OK;
    file_close(fd);
    return FAIL_DATA(error, "%s: the file is %s: it has %" PRIu64 " bytes, expected %" PRIu64,
                     path.text, size < file->bytes ? "cut short" : "damaged", size, file->bytes);
}

typedef struct parsed_head {
    const pack_file *file;
    const value *header;
    uint64_t checksum_bytes; /* size of the checksum tensor, which lies between header and body */
} parsed_head;

/* Finds a tensor and checks that it lies within the body. The offset in `out` counts from the start
 * of the body. */
static navpack_status find_in_body(const parsed_head *head, const char *name, navpack_dtype dtype,
                                   tensor_entry *out, navpack_error *error)
{
    const uint64_t body_bytes = batch_file_body_bytes(head->file);
    TRY(safetensors_find(head->header, name, dtype, out, error));
    out->offset -= head->checksum_bytes;
    if (out->offset > body_bytes || out->bytes > body_bytes - out->offset)
        return FAIL_DATA(error, "the tensor \"%s\" lies outside the file", name);
    return NAVPACK_OK;
}

static navpack_status find_column(const parsed_head *head, const field *column, batch_column *out,
                                  navpack_error *error)
{
    tensor_entry values, offsets;
    TRY(find_in_body(head, column->name, column->dtype, &values, error));
    const bool padded = column->layout == LAYOUT_PADDED;
    *out = (batch_column){.offset = values.offset, .rows = values.shape[padded]};
    bool valid = values.ndim == 1 + padded + column->ndim;
    for (int i = 0; valid && i < column->ndim; i++)
        valid = values.shape[1 + padded + i] == (uint64_t)column->shape[i];

    if (column->layout == LAYOUT_ROWS) {
        char name[FIELD_NAME_SIZE + sizeof OFFSETS_SUFFIX];
        snprintf(name, sizeof name, "%s" OFFSETS_SUFFIX, column->name);
        TRY(find_in_body(head, name, NAVPACK_INT64, &offsets, error));
        out->offsets_offset = offsets.offset;
        valid = valid && offsets.ndim == 1 && offsets.shape[0] == head->file->samples + 1;
    } else {
        valid = valid && values.shape[0] == head->file->samples;
    }
    return valid
               ? NAVPACK_OK
               : FAIL_DATA(error, "the shape of \"%s\" does not match the manifest", column->name);
}

static navpack_status parse_head(const schema *columns, const pack_file *file, int fd,
                                 arena *memory, batch_index **out, navpack_error *error)
{
    char *bytes = arena_alloc(memory, file->head_bytes, 1);
    if (!bytes)
        return FAIL_MEMORY(error);
    TRY(file_read_at(fd, NULL, 0, bytes, file->head_bytes, error));
    if (!digest_matches(digest_of(bytes, file->head_bytes), file->checksum))
        return FAIL_DATA(error, "the file is damaged: its head fails its checksum");

    parsed_head head = {.file = file};
    uint64_t header_bytes;
    TRY(safetensors_parse_header((span){bytes, file->head_bytes}, memory, &head.header,
                                 &header_bytes, error));
    head.checksum_bytes = file->head_bytes - header_bytes;
    if (head.checksum_bytes !=
        DIVIDE_UP(batch_file_body_bytes(file), BLOCK_BYTES) * sizeof(uint64_t))
        return FAIL_DATA(error, "the head does not hold one checksum for each block");

    *out = calloc(1, sizeof **out + columns->count * sizeof(batch_column) + head.checksum_bytes);
    if (!*out)
        return FAIL_MEMORY(error);
    (*out)->checksums =
        memcpy(&(*out)->columns[columns->count], bytes + header_bytes, head.checksum_bytes);
    for (size_t id = 0; id < columns->count; id++) {
        if (schema_writes(columns, id))
            TRY(find_column(&head, &columns->fields[id], &(*out)->columns[id], error));
    }
    return NAVPACK_OK;
}

navpack_status batch_file_read_index(const manifest *pack, const pack_file *file, int fd,
                                     batch_index **out, navpack_error *error)
{
    arena memory = {0};
    *out = NULL;
    const navpack_status status = parse_head(&pack->schema, file, fd, &memory, out, error);
    arena_free(&memory);
    if (status != NAVPACK_OK) {
        free(*out);
        *out = NULL;
    }
    return status;
}

navpack_status batch_file_read_blocks(const pack_file *file, const batch_index *index, int fd,
                                      uint64_t first_block, void *out, size_t size,
                                      navpack_error *error)
{
    const uint64_t start = file->head_bytes + first_block * BLOCK_BYTES;
    const uint64_t *expected = index->checksums + first_block;
    TRY(file_read_at(fd, NULL, start, out, size, error));
    for (size_t offset = 0; offset < size; offset += BLOCK_BYTES) {
        const uint64_t actual =
            checksum_block((char *)out + offset, MIN(size - offset, BLOCK_BYTES));
        if (!checksum_matches(actual, *expected++))
            return FAIL_DATA(
                error, "the file is damaged: the block at byte %" PRIu64 " fails its checksum",
                start + offset);
    }
    return NAVPACK_OK;
}
