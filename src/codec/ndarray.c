#include "codec/ndarray.h"

#include <math.h>
#include <stdio.h>

#include "base/dtype.h"
#include "base/limits.h"
#include "base/number.h"
#include "codec/utf8.h"

enum { CODE_POINT_BYTES = 4, EXTENDED_BYTES = 16 };

/* The components of a pickled array. Those that its form of pickling does not have are NULL. */
typedef struct array_parts {
    const value *dtype;
    const value *shape;
    const value *data;
    const value *axis_order;
    bool fortran;
} array_parts;

static const value *state_of(const value *call)
{
    return pickle_node_of(call)->call.state;
}

static bool is_text(const value *item, const char *text)
{
    return value_is(item, VALUE_TEXT) && strcmp(item->text, text) == 0;
}

/* Recognizes the three calls with which NumPy pickles data: scalar(dtype, data), _frombuffer(data,
 * dtype, shape, order) from protocol 5, and _reconstruct, whose state is (version, shape, dtype,
 * is_fortran, data). Returns false for anything else. */
static bool find_parts(const value *item, array_parts *out)
{
    const value *list = pickle_call_of(item, "numpy", "scalar");
    if (list && list->count == 2) {
        *out = (array_parts){.dtype = list->items[0], .data = list->items[1]};
        return true;
    }
    list = pickle_call_of(item, "numpy", "_frombuffer");
    if (list && list->count >= 4) {
        const bool permuted = is_text(list->items[3], "K") && list->count > 4;
        *out = (array_parts){list->items[1], list->items[2], list->items[0],
                             permuted ? list->items[4] : NULL, is_text(list->items[3], "F")};
        return true;
    }
    list = pickle_call_of(item, "numpy", "_reconstruct") ? state_of(item) : NULL;
    if (value_is(list, VALUE_LIST) && list->count == 5) {
        const value *fortran = list->items[3];
        *out = (array_parts){list->items[2], list->items[1], list->items[4], NULL,
                             fortran->whole && fortran->integer};
        return true;
    }
    return false;
}

bool ndarray_is(const value *item)
{
    array_parts parts;
    return find_parts(item, &parts);
}

static bool is_supported(char kind, uint64_t size)
{
    const bool word = size == 2 || size == 4 || size == 8;
    switch (kind) {
    case 'b': return size == 1;
    case 'i':
    case 'u': return size == 1 || word;
    case 'f': return word || size == EXTENDED_BYTES;
    case 'U': return size <= LIMIT_TEXT_BYTES;
    default: return kind == 'O';
    }
}

static navpack_status read_dtype(const value *dtype, ndarray *out, navpack_error *error)
{
    const value *arguments = pickle_call_of(dtype, "numpy", "dtype");
    const value *state = arguments ? state_of(dtype) : NULL;
    if (!value_is(state, VALUE_LIST) || state->count < 2 || arguments->count == 0 ||
        !value_is(arguments->items[0], VALUE_TEXT))
        return FAIL_DATA(error, "a NumPy array has no readable type");
    const char *code = arguments->items[0]->text;
    uint64_t size;
    if (!*code || !number_parse_unsigned(code + 1, &size) || !is_supported(code[0], size))
        return FAIL_DATA(error, "expected real numbers, found NumPy's type \"%.20s\"", code);
    out->kind = code[0];
    out->item_bytes = out->kind == 'U' ? size * CODE_POINT_BYTES : size;
    out->big_endian = is_text(state->items[1], ">");
    return NAVPACK_OK;
}

static bool read_sizes(const value *list, size_t *out)
{
    if (!value_is(list, VALUE_LIST) || list->count > NAVPACK_MAX_DIMS)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (!list->items[i]->whole || list->items[i]->integer < 0)
            return false;
        out[i] = (size_t)list->items[i]->integer;
    }
    return true;
}

/* Reorders the array's axes as the list `order` says. Returns false if that is no permutation. */
static bool permute_axes(const value *order, ndarray *array)
{
    const ndarray stored = *array;
    size_t axes[NAVPACK_MAX_DIMS] = {0};
    unsigned seen = 0;
    if (!read_sizes(order, axes) || order->count != (size_t)array->ndim)
        return false;
    for (int i = 0; i < array->ndim && axes[i] < order->count; i++) {
        seen |= 1U << axes[i];
        array->shape[i] = stored.shape[axes[i]];
        array->strides[i] = stored.strides[axes[i]];
    }
    return seen == (1U << array->ndim) - 1;
}

bool ndarray_lay_out(ndarray *array, bool fortran)
{
    array->count = 1;
    for (int i = 0; i < array->ndim; i++) {
        const int axis = fortran ? i : array->ndim - 1 - i;
        array->strides[axis] = array->count;
        if (__builtin_mul_overflow(array->count, array->shape[axis], &array->count))
            return false;
    }
    return true;
}

static bool read_layout(const array_parts *parts, ndarray *out)
{
    if (parts->shape && !read_sizes(parts->shape, out->shape))
        return false;
    out->ndim = parts->shape ? (int)parts->shape->count : 0;
    return ndarray_lay_out(out, parts->fortran) &&
           (!parts->axis_order || permute_axes(parts->axis_order, out));
}

navpack_status ndarray_load(const pickle *file, const value *item, ndarray *out,
                            navpack_error *error)
{
    array_parts parts;
    *out = (ndarray){0};
    if (!find_parts(item, &parts))
        return FAIL_DATA(error, "expected a NumPy array, found %s", value_describe(item));
    TRY(read_dtype(parts.dtype, out, error));
    if (!read_layout(&parts, out))
        return FAIL_DATA(error, "a NumPy array has no usable shape");
    if (out->kind == 'O') {
        out->objects = parts.data;
        if (!value_is(parts.data, VALUE_LIST) || parts.data->count != out->count)
            return FAIL_DATA(error, "a NumPy array's objects do not fill its shape");
        return NAVPACK_OK;
    }
    span bytes;
    size_t expected;
    TRY(pickle_bytes(file, parts.data, &bytes, error));
    if (__builtin_mul_overflow(out->count, out->item_bytes, &expected) || bytes.size < expected ||
        (bytes.size > expected && expected > 0))
        return FAIL_DATA(error, "a NumPy array's %zu bytes do not fit its shape", bytes.size);
    out->data = bytes.data;
    return NAVPACK_OK;
}

bool ndarray_is_numeric(const ndarray *array)
{
    return array->kind != 'O' && array->kind != 'U';
}

void ndarray_copy_item(const ndarray *array, size_t index, void *out)
{
    size_t item_offset = 0;
    for (int axis = array->ndim - 1; axis >= 0; index /= array->shape[axis--])
        item_offset += index % array->shape[axis] * array->strides[axis];
    const uint8_t *item = array->data + item_offset * array->item_bytes;
    for (size_t i = 0; i < array->item_bytes; i++)
        ((uint8_t *)out)[i] = item[array->big_endian ? array->item_bytes - 1 - i : i];
}

bool ndarray_dtype(const ndarray *array, navpack_dtype *out)
{
    char name[NUMBER_TEXT_SIZE];
    const char *kind = array->kind == 'f' ? "float" : array->kind == 'i' ? "int" : "uint";
    snprintf(name, sizeof name, "%s%zu", kind, 8 * array->item_bytes);
    return ndarray_is_numeric(array) && dtype_from_name(array->kind == 'b' ? "bool" : name, out);
}

const void *ndarray_in_c_order(const ndarray *array, arena *memory)
{
    bool in_order = !array->big_endian;
    size_t stride = 1;
    for (int axis = array->ndim - 1; axis >= 0; stride *= array->shape[axis--])
        in_order &= array->strides[axis] == stride;
    if (in_order)
        return array->data;
    char *copy = arena_alloc(memory, array->count, array->item_bytes);
    for (size_t i = 0; copy && i < array->count; i++)
        ndarray_copy_item(array, i, copy + i * array->item_bytes);
    return copy;
}

/* Decodes an x86 80-bit long double. The result is rounded on machines whose own long double is
 * only a double, such as Apple silicon. */
static long double extended_value(uint64_t significand, uint16_t sign_and_exponent)
{
    const int exponent = sign_and_exponent & 0x7fff;
    const bool unusable = exponent == 0x7fff || (exponent != 0 && significand >> 63 == 0);
    const long double magnitude =
        unusable ? NAN : ldexpl((long double)significand, exponent - 16383 - 63);
    return sign_and_exponent & 0x8000 ? -magnitude : magnitude;
}

long double ndarray_number(const ndarray *array, size_t index)
{
    union {
        uint64_t words[2];
        float float32;
        double float64;
    } item = {{0, 0}};
    ndarray_copy_item(array, index, &item);
    const int unused_bits = 64 - 8 * (int)array->item_bytes;
    if (array->kind == 'i')
        return (long double)((int64_t)(item.words[0] << unused_bits) >> unused_bits);
    if (array->kind != 'f')
        return (long double)item.words[0];
    switch (array->item_bytes) {
    case sizeof(uint16_t): return dtype_half_to_float((uint16_t)item.words[0]);
    case sizeof(float): return item.float32;
    case sizeof(double): return item.float64;
    default: return extended_value(item.words[0], (uint16_t)item.words[1]);
    }
}

static value number_of(const ndarray *scalar)
{
    const long double number = ndarray_number(scalar, 0);
    /* Copy a 64-bit integer directly, because long double cannot hold it exactly on every
     * machine. */
    int64_t whole = 0;
    if (scalar->kind != 'f' && scalar->item_bytes == sizeof whole)
        ndarray_copy_item(scalar, 0, &whole);
    else if (scalar->kind != 'f')
        whole = (int64_t)number;
    const bool integral = scalar->kind != 'f' && (whole < 0) == (number < 0);
    value result = integral ? value_from_integer(whole) : value_from_real((double)number);
    if (scalar->kind == 'b')
        result.kind = VALUE_BOOL;
    if (scalar->kind == 'f' && scalar->item_bytes < sizeof(double))
        result.bits = (uint8_t)(8 * scalar->item_bytes);
    return result;
}

/* Converts a NumPy string, which is UTF-32 padded with zeros, to a text value. An invalid code
 * point becomes a surrogate, which utf8_check rejects later. */
static value text_of(const ndarray *scalar, arena *memory)
{
    buffer text = {0};
    for (size_t offset = 0; offset < scalar->item_bytes; offset += CODE_POINT_BYTES) {
        uint32_t code;
        memcpy(&code, scalar->data + offset, sizeof code);
        code = scalar->big_endian ? __builtin_bswap32(code) : code;
        utf8_put(&text, code <= 0x10ffff ? (int32_t)code : 0xd800);
    }
    while (text.size > 0 && text.data[text.size - 1] == '\0')
        buffer_truncate(&text, text.size - 1);
    const value result = {.kind = VALUE_TEXT,
                          .count = text.size,
                          .text = text.failed ? NULL : arena_copy(memory, text.data, text.size)};
    buffer_free(&text);
    return result;
}

static bool is_scalar(const value *item)
{
    array_parts parts;
    return find_parts(item, &parts) &&
           (!parts.shape || (value_is(parts.shape, VALUE_LIST) && parts.shape->count == 0));
}

navpack_status ndarray_simplify(const pickle *file, const value *item, navpack_error *error)
{
    const pickle_node *node = pickle_node_of(item);
    value plain;
    if (node && node->kind == PICKLE_STRING && node->string.coding != PICKLE_BYTES) {
        span text;
        TRY(pickle_string(file, node, &text, error));
        plain = (value){.kind = VALUE_TEXT, .count = text.size, .text = text.data};
    } else if (is_scalar(item)) {
        ndarray scalar;
        TRY(ndarray_load(file, item, &scalar, error));
        if (scalar.kind == 'O')
            return NAVPACK_OK;
        plain = scalar.kind == 'U' ? text_of(&scalar, file->memory) : number_of(&scalar);
    } else {
        return NAVPACK_OK;
    }
    if (plain.kind == VALUE_TEXT && !plain.text)
        return FAIL_MEMORY(error);
    /* Overwrite the node, so that a value shared by many episode steps is read from the file only
     * once. */
    *(value *)item = plain;
    return NAVPACK_OK;
}
