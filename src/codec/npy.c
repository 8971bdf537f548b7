/* The header is a Python literal, such as {'descr': '<u2', 'fortran_order': False, 'shape': (3,
 * 4)}.
 */
#include "codec/npy.h"

#include <stdlib.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, LENGTH_AT = MAGIC_BYTES + 2, MAX_HEADER_BYTES = 4096 };

bool npy_file_is(span bytes)
{
    return bytes.size >= MAGIC_BYTES && memcmp(bytes.data, MAGIC, MAGIC_BYTES) == 0;
}

/* Where a key's value starts; empty if it has none. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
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
    return out->kind == 'b' && out->item_bytes > 1 ? FAIL_DATA(error, "its bools are not bytes")
                                                   : NAVPACK_OK;
}

static bool read_shape(const char *at, ndarray *out)
{
    if (*at != '(')
        return false;
    for (at++; *(at += strspn(at, " ,L")) != ')'; out->ndim++) {
        char *end;
        if (*at < '0' || *at > '9' || out->ndim == NAVPACK_MAX_DIMS)
            return false;
        out->shape[out->ndim] = strtoull(at, &end, 10);
        at = end;
    }
    return true;
}

navpack_status npy_file_read(span bytes, ndarray *out, navpack_error *error)
{
    const uint8_t *file = bytes.data;
    const size_t length_bytes = bytes.size > MAGIC_BYTES && file[MAGIC_BYTES] > 1 ? 4 : 2;
    const size_t start = LENGTH_AT + length_bytes;
    uint32_t length = 0;
    if (bytes.size >= start)
        memcpy(&length, file + LENGTH_AT, length_bytes);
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
    const size_t found = bytes.size - start - length;
    if (found != expected)
        return FAIL_DATA(error, "the array file is %s: it has %zu bytes of values, expected %zu",
                         found < expected ? "cut short" : "too long", found, expected);
    return NAVPACK_OK;
}
