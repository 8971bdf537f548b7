#include "build/feature_writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/dtype.h"
#include "pack/safetensors.h"

static navpack_status check_folder(const feature_writer *writer, bool overwrite,
                                   navpack_error *error)
{
    const char *folder = writer->out.out.text;
    bool has_pack;
    TRY(output_folder_has_pack(&writer->out, &has_pack, error));
    if (has_pack)
        return FAIL(error, NAVPACK_ERROR_CONFLICT,
                    "%s: holds a pack; a feature table needs a folder of its own", folder);
    if (!overwrite && feature_table_is_in(folder))
        return FAIL(error, NAVPACK_ERROR_CONFLICT,
                    "%s: holds a feature table; overwrite=True replaces it", folder);
    return NAVPACK_OK;
}

navpack_status feature_writer_open(feature_writer *writer, const char *out, bool overwrite,
                                   navpack_error *error)
{
    static const char room_for_header[FEATURE_HEADER_BYTES];
    *writer = (feature_writer){.fd = -1};
    if (!*out || file_is_url(out))
        return FAIL_USAGE(error, "a feature table is written to a local folder, not \"%s\"", out);
    TRY(output_folder_open(&writer->out, out, true, NULL, NULL, error));
    TRY(check_folder(writer, overwrite, error));
    TRY(file_path_join(&writer->draft, writer->out.work.text, SCRATCH_PREFIX FEATURE_FILE_NAME,
                       error));
    TRY(file_create(writer->draft.text, &writer->fd, error));
    return file_append(writer->fd, writer->draft.text,
                       (span){room_for_header, sizeof room_for_header}, error);
}

static void describe(const navpack_tensor *row, navpack_error *error)
{
    error_append(error, "%s of shape (", dtype_name(row->dtype));
    for (int axis = 0; axis < MIN(row->ndim, NAVPACK_MAX_DIMS); axis++)
        error_append(error, "%s%" PRId64, axis ? ", " : "", row->shape[axis]);
    error_append(error, ")");
}

static navpack_status adopt_form(feature_writer *writer, const navpack_tensor *row,
                                 navpack_error *error)
{
    writer->form = *row;
    writer->row_bytes = dtype_size(row->dtype);
    for (int axis = 0; axis < MIN(row->ndim, NAVPACK_MAX_DIMS); axis++)
        writer->row_bytes *= (size_t)row->shape[axis];
    if (row->ndim <= FIELD_MAX_DIMS && writer->row_bytes > 0 &&
        writer->row_bytes <= LIMIT_FILE_BYTES)
        return NAVPACK_OK;
    error_format(error, NAVPACK_ERROR_DATA,
                 "a row has 1 byte to 1 GiB in at most %d dimensions, and this is ",
                 FIELD_MAX_DIMS);
    describe(row, error);
    return NAVPACK_ERROR_DATA;
}

static navpack_status check_form(const feature_writer *writer, const navpack_tensor *row,
                                 navpack_error *error)
{
    const navpack_tensor *first = &writer->form;
    if (row->dtype == first->dtype && row->ndim == first->ndim &&
        memcmp(row->shape, first->shape, (size_t)row->ndim * sizeof *row->shape) == 0)
        return NAVPACK_OK;
    error_format(error, NAVPACK_ERROR_DATA, "it is ");
    describe(row, error);
    error_append(error, ", but the first row, \"%.200s\", is ", buffer_text(&writer->keys));
    describe(first, error);
    return NAVPACK_ERROR_DATA;
}

static navpack_status claim_key(feature_writer *writer, const char *key, navpack_error *error)
{
    if (!*key || strlen(key) > LIMIT_FEATURE_KEY)
        return FAIL_DATA(error, "a key has 1 to %d bytes", LIMIT_FEATURE_KEY);
    if (writer->used_keys.count == LIMIT_FEATURE_ROWS ||
        writer->keys.size + strlen(key) >= LIMIT_FILE_BYTES)
        return FAIL_DATA(error, "a table has at most %zu rows, and 1 GiB of keys",
                         LIMIT_FEATURE_ROWS);
    uint32_t *uses = hash_map_put(&writer->used_keys, key, strlen(key));
    if (!uses)
        return FAIL_MEMORY(error);
    if ((*uses)++ > 0)
        return FAIL_DATA(error, "duplicate key: an earlier row has it too");
    string_list_add(&writer->keys, span_of(key));
    return buffer_status(&writer->keys, error);
}

navpack_status feature_writer_add(feature_writer *writer, const char *key,
                                  const navpack_tensor *row, navpack_error *error)
{
    TRY(writer->keys.size == 0 ? adopt_form(writer, row, error) : check_form(writer, row, error));
    TRY(claim_key(writer, key, error));
    const uint64_t checksum = checksum_block(row->data, writer->row_bytes);
    buffer_append(&writer->checksums, &checksum, sizeof checksum);
    TRY(buffer_status(&writer->checksums, error));
    return file_append(writer->fd, writer->draft.text, (span){row->data, writer->row_bytes}, error);
}

static void make_header(const feature_writer *writer, buffer *out)
{
    const uint64_t count = BUFFER_COUNT(&writer->checksums, uint64_t);
    /* The checksums are stored as bytes, because the rows before them may end at any address. */
    tensor_entry tensors[] = {
        {FEATURE_ROWS, writer->form.dtype, 1, {count}, .bytes = count * writer->row_bytes},
        {FEATURE_CHECKSUMS,
         NAVPACK_UINT8,
         2,
         {count, sizeof(uint64_t)},
         .bytes = writer->checksums.size},
        {FEATURE_KEYS, NAVPACK_UINT8, 1, {writer->keys.size}, .bytes = writer->keys.size},
        {FEATURE_ID, NAVPACK_UINT8, 1, {DIGEST_BYTES}, .bytes = DIGEST_BYTES},
    };
    for (int axis = 0; axis < writer->form.ndim; axis++)
        tensors->shape[tensors->ndim++] = (uint64_t)writer->form.shape[axis];
    char metadata[64];
    snprintf(metadata, sizeof metadata, "{\"format\": \"" FEATURE_FORMAT "\", \"version\": \"%d\"}",
             FEATURE_FORMAT_VERSION);
    safetensors_write_header_with(tensors, COUNT_OF(tensors), metadata, FEATURE_HEADER_BYTES, out);
}

static navpack_status complete_file(feature_writer *writer, buffer *header, navpack_error *error)
{
    const char *path = writer->draft.text;
    make_header(writer, header);
    TRY(buffer_status(header, error));
    const span parts[] = {buffer_span(header), buffer_span(&writer->checksums),
                          buffer_span(&writer->keys)};
    const digest id = digest_of_parts(parts, COUNT_OF(parts));
    TRY(file_append(writer->fd, path, parts[1], error));
    TRY(file_append(writer->fd, path, parts[2], error));
    TRY(file_append(writer->fd, path, (span){&id, sizeof id}, error));
    TRY(file_rewind(writer->fd, path, error));
    TRY(file_append(writer->fd, path, parts[0], error));
    return file_finish(&writer->fd, path, error);
}

navpack_status feature_writer_publish(feature_writer *writer, navpack_error *error)
{
    buffer header = {0};
    const navpack_status status = writer->keys.size > 0 ? complete_file(writer, &header, error)
                                                        : FAIL_DATA(error, "there are no rows");
    buffer_free(&header);
    TRY(status);
    return output_folder_publish_file(&writer->out, writer->draft.text, FEATURE_FILE_NAME, error);
}

void feature_writer_close(feature_writer *writer)
{
    file_close(&writer->fd);
    output_folder_close(&writer->out);
    buffer_free(&writer->keys);
    buffer_free(&writer->checksums);
    hash_map_free(&writer->used_keys);
}
