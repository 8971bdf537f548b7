#include "pack/safetensors.h"

#include "base/dtype.h"
#include "codec/json.h"
#include "codec/json_write.h"

enum { HEADER_ALIGNMENT = 128 };

static const char *const type_names[] = {
    [NAVPACK_UINT8] = "U8",    [NAVPACK_INT8] = "I8",     [NAVPACK_UINT16] = "U16",
    [NAVPACK_INT16] = "I16",   [NAVPACK_UINT32] = "U32",  [NAVPACK_INT32] = "I32",
    [NAVPACK_UINT64] = "U64",  [NAVPACK_INT64] = "I64",   [NAVPACK_FLOAT16] = "F16",
    [NAVPACK_FLOAT32] = "F32", [NAVPACK_FLOAT64] = "F64", [NAVPACK_BOOL] = "BOOL",
};

static void write_numbers(json_writer *json, const char *key, const uint64_t *numbers, int count)
{
    json_open(json, key, '[');
    for (int i = 0; i < count; i++)
        json_count(json, NULL, numbers[i]);
    json_close(json, ']');
}

void safetensors_write_header(const tensor_entry *tensors, size_t count, buffer *out)
{
    safetensors_write_header_with(tensors, count, NULL, HEADER_ALIGNMENT, out);
}

void safetensors_write_header_with(const tensor_entry *tensors, size_t count, const char *metadata,
                                   size_t alignment, buffer *out)
{
    uint64_t size = 0, range[2] = {0, 0};
    buffer_clear(out);
    buffer_append(out, &size, sizeof size);
    json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    if (metadata)
        json_raw(&json, SAFETENSORS_METADATA, metadata);
    for (const tensor_entry *tensor = tensors; tensor < tensors + count; tensor++) {
        range[0] = range[1];
        range[1] += tensor->bytes;
        json_open(&json, tensor->name, '{');
        json_text(&json, "dtype", type_names[tensor->dtype]);
        write_numbers(&json, "shape", tensor->shape, tensor->ndim);
        write_numbers(&json, "data_offsets", range, 2);
        json_close(&json, '}');
    }
    json_close(&json, '}');
    buffer_format(out, "%*s", (int)(-out->size % alignment), "");
    size = out->size - sizeof size;
    if (!out->failed)
        memcpy(out->data, &size, sizeof size);
}

navpack_status safetensors_parse_header(span bytes, arena *memory, const value **header,
                                        uint64_t *size, navpack_error *error)
{
    uint64_t text_size = UINT64_MAX;
    if (bytes.size >= sizeof text_size)
        memcpy(&text_size, bytes.data, sizeof text_size);
    if (bytes.size < sizeof text_size || text_size > bytes.size - sizeof text_size)
        return FAIL_DATA(error, "the safetensors header is cut short");
    *size = sizeof text_size + text_size;
    const span text = {(const char *)bytes.data + sizeof text_size, text_size};
    return json_parse(text, JSON_START, memory, header, error);
}

/* Reads a list of up to `max_count` non-negative integers. Returns their count, or -1 if `list` is
 * anything else. */
static int read_numbers(const value *list, uint64_t *out, size_t max_count)
{
    if (!value_is(list, VALUE_LIST) || list->count > max_count)
        return -1;
    for (size_t i = 0; i < list->count; i++) {
        const value *item = list->items[i];
        if (!value_is(item, VALUE_NUMBER) || !item->whole || item->integer < 0)
            return -1;
        out[i] = (uint64_t)item->integer;
    }
    return (int)list->count;
}

navpack_status safetensors_type_of(const value *header, const char *name, navpack_dtype *out,
                                   navpack_error *error)
{
    const value *type = value_find(value_find(header, name), "dtype");
    for (*out = 0; value_is(type, VALUE_TEXT) && *out < COUNT_OF(type_names); ++*out) {
        if (strcmp(type->text, type_names[*out]) == 0)
            return NAVPACK_OK;
    }
    return FAIL_DATA(error, "the tensor \"%s\" is missing, or has an unknown type", name);
}

navpack_status safetensors_find(const value *header, const char *name, navpack_dtype dtype,
                                tensor_entry *out, navpack_error *error)
{
    const value *entry = value_find(header, name), *type = value_find(entry, "dtype");
    if (!entry)
        return FAIL_DATA(error, "the tensor \"%s\" is missing", name);
    uint64_t range[2] = {0, 0};
    *out = (tensor_entry){.name = name, .dtype = dtype, .bytes = dtype_size(dtype)};
    out->ndim = read_numbers(value_find(entry, "shape"), out->shape, NAVPACK_MAX_DIMS);
    bool valid = out->ndim >= 1 && read_numbers(value_find(entry, "data_offsets"), range, 2) == 2 &&
                 value_is(type, VALUE_TEXT) && strcmp(type->text, type_names[dtype]) == 0;
    for (int i = 0; valid && i < out->ndim; i++)
        valid = !__builtin_mul_overflow(out->bytes, out->shape[i], &out->bytes);
    if (!valid || range[1] < range[0] || range[1] - range[0] != out->bytes)
        return FAIL_DATA(error, "the tensor \"%s\" has a wrong type, shape or byte range", name);
    out->offset = range[0];
    return NAVPACK_OK;
}
