#include "pack/batch_file.h"

#include <assert.h>

#include "base/dtype.h"
#include "pack/safetensors.h"

#define MAX_SAMPLES ((uint64_t)4096)
#define MAX_BYTES (256 * MIB)

/* One file as it will be written: its tensors in order, and the bytes of each. */
typedef struct file_contents {
    arena memory;
    buffer header;
    size_t count;
    tensor_entry *tensors;
    span *parts; /* part 0 is the header; part i + 1 holds the bytes of tensor i */
} file_contents;

/* Returns an upper bound on a sample's size, counting its token ids as padded to max_len.
 *
 * This size decides where one file ends and the next begins. A field that the pack does not store
 * counts only if the first release had it. If newer fields counted too, they would move the
 * boundaries, and rebuilding an old corpus would give other bytes. */
static uint64_t sample_bytes(const batch_writer *writer, const span *cells)
{
    uint64_t bytes = (uint64_t)writer->pack->settings.max_len * sizeof(int32_t);
    for (size_t id = 0; id < writer->pack->schema.count; id++) {
        if (id < FIRST_RELEASE_FIELDS || schema_has(&writer->pack->schema, id))
            bytes += cells[id].size + sizeof(int64_t);
    }
    return bytes;
}

bool batch_writer_is_full(const batch_writer *writer, const span *cells)
{
    const uint64_t batch = (uint64_t)writer->pack->settings.batch_size;
    /* A file holds a whole number of batches, unless one batch is larger than MAX_SAMPLES. */
    const uint64_t sample_limit = batch <= MAX_SAMPLES ? MAX_SAMPLES / batch * batch : MAX_SAMPLES;
    const uint64_t room_for_head = MIB;
    return writer->samples == sample_limit ||
           (writer->samples > 0 &&
            writer->bytes + sample_bytes(writer, cells) > MAX_BYTES - room_for_head);
}

void batch_writer_add(batch_writer *writer, const span *cells)
{
    const schema *columns = &writer->pack->schema;
    for (size_t id = 0; id < columns->count; id++) {
        if (!schema_writes(columns, id))
            continue;
        assert(columns->fields[id].layout == LAYOUT_FIXED
                   ? cells[id].size == field_row_bytes(&columns->fields[id])
                   : cells[id].size % field_row_bytes(&columns->fields[id]) == 0);
        buffer_append(&writer->values[id], cells[id].data, cells[id].size);
        if (columns->fields[id].layout == LAYOUT_FIXED)
            continue;
        const int64_t start = 0;
        const int64_t end =
            (int64_t)(writer->values[id].size / field_row_bytes(&columns->fields[id]));
        if (writer->samples == 0)
            buffer_append(&writer->ends[id], &start, sizeof start);
        buffer_append(&writer->ends[id], &end, sizeof end);
    }
    writer->samples++;
    writer->bytes += sample_bytes(writer, cells);
}

static tensor_entry *add_tensor(file_contents *file, const char *name, navpack_dtype dtype,
                                uint64_t rows, span bytes)
{
    file->parts[file->count + 1] = bytes;
    file->tensors[file->count] = (tensor_entry){
        .name = name, .dtype = dtype, .ndim = 1, .shape = {rows}, .bytes = bytes.size};
    return &file->tensors[file->count++];
}

/* Adds the token ids as a rectangular tensor. Returns false if memory runs out. */
static bool add_padded(file_contents *file, const batch_writer *writer, size_t id)
{
    const int64_t *ends = BUFFER_ITEMS(&writer->ends[id], int64_t);
    const int32_t *tokens = BUFFER_ITEMS(&writer->values[id], int32_t);
    int64_t width = writer->pack->settings.pad_to_max ? writer->pack->settings.max_len : 0;
    for (size_t i = 0; i < writer->samples; i++)
        width = MAX(width, ends[i + 1] - ends[i]);

    const size_t count = writer->samples * (size_t)width;
    int32_t *padded = arena_alloc(&file->memory, count, sizeof *padded), *next = padded;
    if (!padded)
        return false;
    for (size_t i = 0; i < writer->samples; i++) {
        for (int64_t token = ends[i]; token < ends[i] + width; token++)
            *next++ =
                token < ends[i + 1] ? tokens[token] : writer->pack->settings.tokenizer.padding_id;
    }
    tensor_entry *tensor = add_tensor(file, writer->pack->schema.fields[id].name, NAVPACK_INT32,
                                      writer->samples, (span){padded, count * sizeof *padded});
    tensor->shape[tensor->ndim++] = (uint64_t)width;
    return true;
}

/* A field has up to two tensors: its values, and its row offsets. This is called once for each
 * element size, and adds those of the two whose elements have `element_bytes`. Returns false if
 * memory runs out. */
static bool add_field(file_contents *file, const batch_writer *writer, size_t id,
                      size_t element_bytes)
{
    const field *column = &writer->pack->schema.fields[id];
    if (writer->values[id].failed || writer->ends[id].failed)
        return false;
    if (column->layout == LAYOUT_ROWS && element_bytes == sizeof(int64_t)) {
        const char *name = arena_format(&file->memory, "%s" OFFSETS_SUFFIX, column->name);
        if (!name)
            return false;
        add_tensor(file, name, NAVPACK_INT64, writer->samples + 1, buffer_span(&writer->ends[id]));
    }
    if (dtype_size(column->dtype) != element_bytes)
        return true;
    if (column->layout == LAYOUT_PADDED)
        return add_padded(file, writer, id);
    const span bytes = buffer_span(&writer->values[id]);
    tensor_entry *tensor =
        add_tensor(file, column->name, column->dtype, bytes.size / field_row_bytes(column), bytes);
    for (int i = 0; i < column->ndim; i++)
        tensor->shape[tensor->ndim++] = (uint64_t)column->shape[i];
    return true;
}

/* Computes the checksum of each block. A block may span several parts, so its bytes are first
 * gathered into one buffer. */
static void checksum_blocks(const span *parts, size_t count, uint64_t *out)
{
    char block[BLOCK_BYTES];
    size_t filled = 0;
    for (const span *part = parts; part < parts + count; part++) {
        for (size_t done = 0; done < part->size;) {
            const size_t chunk = MIN(part->size - done, BLOCK_BYTES - filled);
            memcpy(block + filled, (const char *)part->data + done, chunk);
            done += chunk;
            filled = (filled + chunk) % BLOCK_BYTES;
            if (filled == 0)
                *out++ = checksum_block(block, BLOCK_BYTES);
        }
    }
    if (filled > 0)
        *out = checksum_block(block, filled);
}

/* Builds all parts of the file. Returns false if memory runs out.
 *
 * Tensors with wider elements come first. That aligns every tensor without padding between tensors,
 * which safetensors forbids. */
static bool lay_out(file_contents *file, const batch_writer *writer, uint64_t *body_bytes)
{
    const schema *columns = &writer->pack->schema;
    file->tensors = ARENA_NEW(&file->memory, tensor_entry, 2 * columns->count + 1);
    file->parts = ARENA_NEW(&file->memory, span, 2 * columns->count + 2);
    if (!file->tensors || !file->parts)
        return false;
    tensor_entry *checksum_tensor = add_tensor(file, BLOCK_CHECKSUMS, NAVPACK_INT64, 0, (span){0});
    for (size_t element_bytes = 8; element_bytes > 0; element_bytes /= 2) {
        for (size_t id = 0; id < columns->count; id++) {
            if (schema_writes(columns, id) && !add_field(file, writer, id, element_bytes))
                return false;
        }
    }
    *body_bytes = 0;
    for (size_t i = 1; i < file->count; i++)
        *body_bytes += file->tensors[i].bytes;

    checksum_tensor->shape[0] = DIVIDE_UP(*body_bytes, BLOCK_BYTES);
    checksum_tensor->bytes = checksum_tensor->shape[0] * sizeof(uint64_t);
    uint64_t *checksums = arena_alloc(&file->memory, checksum_tensor->bytes, 1);
    if (!checksums)
        return false;
    checksum_blocks(file->parts + 2, file->count - 1, checksums);
    safetensors_write_header(file->tensors, file->count, &file->header);
    file->parts[0] = buffer_span(&file->header);
    file->parts[1] = (span){checksums, checksum_tensor->bytes};
    return !file->header.failed;
}

navpack_status batch_writer_write(batch_writer *writer, const char *path, pack_file *out,
                                  navpack_error *error)
{
    file_contents file = {0};
    uint64_t body_bytes;
    navpack_status status;
    if (lay_out(&file, writer, &body_bytes)) {
        out->samples = writer->samples;
        out->head_bytes = file.parts[0].size + file.parts[1].size;
        out->bytes = out->head_bytes + body_bytes;
        out->checksum = digest_of_parts(file.parts, 2);
        status = file_write(path, file.parts, file.count + 1, error);
    } else {
        status = FAIL_MEMORY(error);
    }
    buffer_free(&file.header);
    arena_free(&file.memory);

    writer->samples = writer->bytes = 0;
    for (size_t id = 0; id < MAX_FIELDS; id++) {
        buffer_clear(&writer->values[id]);
        buffer_clear(&writer->ends[id]);
    }
    return status;
}

void batch_writer_free(batch_writer *writer)
{
    for (size_t id = 0; id < MAX_FIELDS; id++) {
        buffer_free(&writer->values[id]);
        buffer_free(&writer->ends[id]);
    }
}
