/* A .npy file has a magic string, a version, the header's length, the header, and then the data.
 * The header is a Python literal, such as
 * {'descr': '<u2', 'fortran_order': False, 'shape': (3, 4)}. */
#include "codec/npy.h"

#include <stdlib.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, LENGTH_OFFSET = MAGIC_BYTES + 2, MAX_HEADER_BYTES = 4096 };

bool npy_file_is(span bytes)
{
    return bytes.size >= MAGIC_BYTES && memcmp(bytes.data, MAGIC, MAGIC_BYTES) == 0;
}

/* Returns the header's text from the start of the key's value, or "" if the key is absent. */
static const char *value_of(const char *header, const char *key)
{
    const char *cursor = strstr(header, key);
    return cursor ? cursor + strlen(key) + strspn(cursor + strlen(key), "'\": ") : "";
}

static navpack_status read_type(const char *code, ndarray *out, navpack_error *error)
{
    if (!*code || !strchr("<>|=", code[0]) || !code[1] || !strchr("biuf", code[1]) || !code[2] ||
        !strchr("1248", code[2]) || (code[3] != '\'' && code[3] != '"'))
        return FAIL_DATA(error, "expected an array of plain numbers, found NumPy's type \"%.*s\"",
                         (int)MIN(strcspn(code, "'\""), 20), code);
    out->big_endian = code[0] == '>';
    out->kind = code[1];
    out->item_bytes = (size_t)(code[2] - '0');
    return out->kind == 'b' && out->item_bytes > 1
               ? FAIL_DATA(error, "the array's bool type must have a size of 1 byte")
               : NAVPACK_OK;
}

/* Parses a tuple of sizes. Python 2 may have written an L after each number. */
static bool read_shape(const char *cursor, ndarray *out)
{
    if (*cursor != '(')
        return false;
    for (cursor++; *(cursor += strspn(cursor, " ,L")) != ')'; out->ndim++) {
        char *end;
        if (*cursor < '0' || *cursor > '9' || out->ndim == NAVPACK_MAX_DIMS)
            return false;
        out->shape[out->ndim] = strtoull(cursor, &end, 10);
        cursor = end;
    }
    return true;
}

navpack_status npy_file_read(span bytes, ndarray *out, navpack_error *error)
{
    const uint8_t *file = bytes.data;
    const size_t length_bytes = bytes.size > MAGIC_BYTES && file[MAGIC_BYTES] > 1 ? 4 : 2;
    const size_t start = LENGTH_OFFSET + length_bytes;
    uint32_t length = 0;
    if (bytes.size >= start)
        memcpy(&length, file + LENGTH_OFFSET, length_bytes);
    if (bytes.size < start + length)
        return FAIL_DATA(error, "the array file is cut short in its header");

    char header[MAX_HEADER_BYTES] = "";
    memcpy(header, file + start, MIN(length, sizeof header - 1));
    const char *order = value_of(header, "fortran_order");
    const bool fortran = strncmp(order, "True", strlen("True")) == 0;
    size_t expected;
    *out = (ndarray){.data = file + start + length};
    TRY(read_type(value_of(header, "descr"), out, error));
    if ((!fortran && strncmp(order, "False", strlen("False")) != 0) ||
        !read_shape(value_of(header, "shape"), out) || !ndarray_lay_out(out, fortran) ||
        __builtin_mul_overflow(out->count, out->item_bytes, &expected))
        return FAIL_DATA(error, "the array file's header is not valid");
    const size_t actual = bytes.size - start - length;
    if (actual != expected)
        return FAIL_DATA(error, "the array file is %s: it has %zu bytes of values, expected %zu",
                         actual < expected ? "cut short" : "too long", actual, expected);
    return NAVPACK_OK;
}
