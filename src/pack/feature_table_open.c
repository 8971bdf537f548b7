/* Opens a feature table, and checks everything in its file but the rows. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "pack/feature_table.h"
#include "pack/manifest.h"
#include "pack/safetensors.h"

bool feature_table_is_in(const char *folder)
{
    file_path table, pack;
    return file_path_join(&table, folder, FEATURE_FILE_NAME, NULL) == NAVPACK_OK &&
           file_path_join(&pack, folder, MANIFEST_NAME, NULL) == NAVPACK_OK &&
           file_kind_of(table.text) != FILE_ABSENT && file_kind_of(pack.text) == FILE_ABSENT;
}

static navpack_status check_version(const value *header, navpack_error *error)
{
    const value *metadata = value_find(header, SAFETENSORS_METADATA);
    const value *format = value_find(metadata, "format");
    int64_t version;
    if (!value_is(format, VALUE_TEXT) || strcmp(format->text, FEATURE_FORMAT) != 0 ||
        value_integer(value_find(metadata, "version"), &version, NULL) != NAVPACK_OK)
        return FAIL_DATA(error, "this is no feature table, or its header is damaged");
    if (version > FEATURE_FORMAT_VERSION)
        return FAIL_DATA(error,
                         "the table has format version %" PRId64
                         ", and navpack %s reads up to %d; upgrade navpack",
                         version, navpack_version(), FEATURE_FORMAT_VERSION);
    return NAVPACK_OK;
}

/* Sets the table's form and its file's size from the header. */
static navpack_status read_header(navpack_features *table, const value *header,
                                  uint64_t header_bytes, navpack_error *error)
{
    navpack_dtype dtype;
    tensor_entry rows, keys;
    TRY(safetensors_type_of(header, FEATURE_ROWS, &dtype, error));
    TRY(safetensors_find(header, FEATURE_ROWS, dtype, &rows, error));
    TRY(safetensors_find(header, FEATURE_KEYS, NAVPACK_UINT8, &keys, error));
    if (header_bytes != FEATURE_HEADER_BYTES || rows.bytes == 0 || rows.bytes > INT64_MAX / 2 ||
        rows.ndim > 1 + FIELD_MAX_DIMS || rows.shape[0] > LIMIT_FEATURE_ROWS ||
        rows.bytes / rows.shape[0] > LIMIT_FILE_BYTES || keys.bytes > LIMIT_FILE_BYTES)
        return FAIL_DATA(error, "it has sizes that cannot be right");

    table->row_count = rows.shape[0];
    table->row_bytes = rows.bytes / rows.shape[0];
    table->form = (navpack_tensor){.name = FEATURE_ROWS, .dtype = dtype, .ndim = rows.ndim};
    for (int axis = 0; axis < rows.ndim; axis++)
        table->form.shape[axis] = (int64_t)rows.shape[axis];
    table->file_bytes = FEATURE_HEADER_BYTES + rows.bytes + table->row_count * sizeof(uint64_t) +
                        keys.bytes + sizeof(digest);
    return NAVPACK_OK;
}

static navpack_status index_keys(navpack_features *table, string_list_view keys,
                                 navpack_error *error)
{
    if (string_list_count(keys) != table->row_count || ((const char *)keys.data)[keys.size - 1])
        return FAIL_DATA(error, "the table is damaged: it lacks a key for each row");
    if (!(table->keys = ARENA_NEW(&table->memory, const char *, table->row_count)))
        return FAIL_MEMORY(error);
    uint32_t row = 0;
    FOR_EACH_STRING (key, keys) {
        uint32_t *slot = hash_map_put(&table->row_slots, key, strlen(key));
        if (!slot)
            return FAIL_MEMORY(error);
        table->keys[row] = key;
        *slot = ++row;
    }
    return NAVPACK_OK;
}

static navpack_status read_tail(navpack_features *table, span header, navpack_error *error)
{
    const uint64_t start = FEATURE_HEADER_BYTES + table->row_count * table->row_bytes;
    const size_t size = table->file_bytes - start, covered = size - sizeof(digest);
    char *tail = arena_alloc(&table->memory, size, 1);
    if (!tail)
        return FAIL_MEMORY(error);
    TRY(file_read_at(table->fd, NULL, start, tail, size, error));
    memcpy(&table->id, tail + covered, sizeof table->id);
    if (!digest_matches(digest_of_parts((span[]){header, {tail, covered}}, 2), table->id))
        return FAIL_DATA(error, "the table is damaged: its header and keys fail their checksum");
    table->checksums = (const uint64_t *)(void *)tail;
    const size_t keys_start = table->row_count * sizeof(uint64_t);
    return index_keys(table, (span){tail + keys_start, covered - keys_start}, error);
}

static navpack_status read_index(navpack_features *table, uint64_t size, navpack_error *error)
{
    char bytes[FEATURE_HEADER_BYTES];
    const span header = {bytes, sizeof bytes};
    const value *parsed;
    uint64_t header_bytes;
    TRY(file_read_at(table->fd, NULL, 0, bytes, sizeof bytes, error));
    TRY_AT(safetensors_parse_header(header, &table->memory, &parsed, &header_bytes, error), error,
           "the table's header is damaged");
    TRY(check_version(parsed, error));
    TRY_AT(read_header(table, parsed, header_bytes, error), error, "the table's header is damaged");
    if (size != table->file_bytes)
        return FAIL_DATA(error, "the table is %s: it has %" PRIu64 " bytes, expected %" PRIu64,
                         size < table->file_bytes ? "cut short" : "damaged", size,
                         table->file_bytes);
    return read_tail(table, header, error);
}

static navpack_status load(navpack_features *table, const char *folder, navpack_error *error)
{
    file_path given, absolute;
    uint64_t size;
    if (!folder)
        return FAIL_USAGE(error, "expected a feature table's folder, found NULL");
    TRY(file_path_join(&given, folder, FEATURE_FILE_NAME, error));
    if (file_kind_of(folder) != FILE_FOLDER || file_kind_of(given.text) == FILE_ABSENT)
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: there is no feature table here; a table is the local folder that "
                    "navpack.convert.features wrote",
                    folder);
    TRY(file_path_resolve(&absolute, given.text, error));
    if (!(table->path = arena_string(&table->memory, absolute.text)))
        return FAIL_MEMORY(error);
    TRY(file_open(table->path, &table->fd, &size, error));
    TRY_AT(read_index(table, size, error), error, "%s", table->path);
    table->kernels = pixels_kernels(cpu_best_level());
    if (!mapping_suits(table->path) || !mapping_open(&table->file, table->fd, size, false))
        return NAVPACK_OK;
    table->verified = calloc(table->row_count, sizeof *table->verified);
    return table->verified ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status navpack_features_open(navpack_features **table, const char *path,
                                     navpack_error *error)
{
    if (!(*table = calloc(1, sizeof **table)))
        return FAIL_MEMORY(error);
    (*table)->fd = -1;
    const navpack_status status = load(*table, path, error);
    if (status != NAVPACK_OK) {
        navpack_features_close(*table);
        *table = NULL;
    }
    return status;
}

void navpack_features_close(navpack_features *table)
{
    if (!table)
        return;
    mapping_close(&table->file);
    file_close(&table->fd);
    free((void *)table->verified);
    hash_map_free(&table->row_slots);
    arena_free(&table->memory);
    free(table);
}

const navpack_tensor *navpack_features_form(const navpack_features *table)
{
    return &table->form;
}

const char *navpack_features_key(const navpack_features *table, int64_t row)
{
    return (uint64_t)row < table->row_count ? table->keys[row] : NULL;
}

int64_t navpack_features_find(const navpack_features *table, const char *key)
{
    return (int64_t)hash_map_get(&table->row_slots, key, strlen(key)) - 1;
}
