/* The several ways in which a pickle spells text and bytes. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "codec/pickle.h"
#include "codec/utf8.h"

/* The value of `digits` hexadecimal digits, or -1. */
static int64_t hex_value(const char *at, const char *end, size_t digits)
{
    char hex[9] = "";
    if ((size_t)(end - at) < digits)
        return -1;
    memcpy(hex, at, digits);
    return strspn(hex, "0123456789abcdefABCDEF") == digits ? strtoll(hex, NULL, 16) : -1;
}

static bool undo_escapes(const char *at, const char *end, buffer *out)
{
    while (at < end) {
        const size_t digits = at[0] != '\\' ? 0 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
        const int64_t code = digits ? hex_value(at + 2, end, digits) : (uint8_t)*at;
        if (code < 0 || code > 0x10ffff)
            return false;
        utf8_put(out, (int32_t)code);
        at += digits ? 2 + digits : 1;
    }
    return true;
}

static bool undo_quotes(const char *at, const char *end, buffer *out)
{
    static const char letters[] = "ntr\\'\"", meanings[] = "\n\t\r\\'\"";
    if (end - at < 2 || (*at != '\'' && *at != '"') || end[-1] != *at)
        return false;
    for (at++, end--; at < end; at++) {
        int64_t byte = (uint8_t)*at;
        if (byte == '\\' && *++at == 'x') {
            byte = hex_value(at + 1, end, 2);
            at += byte < 0 ? 0 : 2;
        } else if (byte == '\\') {
            const char *letter = memchr(letters, *at, sizeof letters - 1);
            byte = letter ? meanings[letter - letters] : -1;
        }
        if (byte < 0)
            return false;
        buffer_put_char(out, (char)byte);
    }
    return true;
}

static navpack_status decode(const pickle *file, pickle_coding coding, span *text,
                             navpack_error *error)
{
    buffer plain = {0};
    const char *start = text->data, *end = start + text->size;
    const bool sound = coding == PICKLE_ESCAPED ? undo_escapes(start, end, &plain)
                                                : undo_quotes(start, end, &plain);
    *text =
        (span){plain.failed ? NULL : arena_copy(file->memory, plain.data, plain.size), plain.size};
    buffer_free(&plain);
    if (!sound)
        return FAIL_DATA(error, "a string has a malformed escape");
    return text->data ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status pickle_string(const pickle *file, const pickle_node *node, span *out,
                             navpack_error *error)
{
    const uint64_t size = node->string.size;
    *out = (span){node->string.bytes, size};
    if (out->data)
        return NAVPACK_OK;
    if (size > LIMIT_FILE_BYTES)
        return FAIL_DATA(error, "a value has %" PRIu64 " bytes; the limit is %zu", size,
                         LIMIT_FILE_BYTES);
    char *bytes = arena_alloc(file->memory, size + 1, 1);
    if (!bytes)
        return FAIL_MEMORY(error);
    TRY(stream_read_at(file->in, node->string.offset, bytes, size, error));
    bytes[size] = '\0';
    out->data = bytes;
    const pickle_coding coding = node->string.coding;
    return coding == PICKLE_ESCAPED || coding == PICKLE_QUOTED ? decode(file, coding, out, error)
                                                               : NAVPACK_OK;
}

/* Python 2 has one type for both, so text serves as bytes. */
static navpack_status any_string(const pickle *file, const value *item, span *out,
                                 navpack_error *error)
{
    const pickle_node *node = pickle_node_of(item);
    if (node && node->kind == PICKLE_STRING)
        return pickle_string(file, node, out, error);
    if (!value_is(item, VALUE_TEXT))
        return FAIL_DATA(error, "expected bytes, found %s", value_describe(item));
    *out = (span){item->text, item->count};
    return NAVPACK_OK;
}

static navpack_status encode_latin1(const pickle *file, span text, span *out, navpack_error *error)
{
    uint8_t *bytes = arena_alloc(file->memory, text.size, 1);
    if (!bytes)
        return FAIL_MEMORY(error);
    *out = (span){bytes, 0};
    const char *end = (const char *)text.data + text.size;
    for (const char *at = text.data; at < end;) {
        const int32_t code = utf8_next(&at, end);
        if (code < 0 || code > UINT8_MAX)
            return FAIL_DATA(error, "expected bytes, found text beyond Latin-1");
        bytes[out->size++] = (uint8_t)code;
    }
    return NAVPACK_OK;
}

navpack_status pickle_bytes(const pickle *file, const value *item, span *out, navpack_error *error)
{
    /* Below protocol 3, bytes are written as a call that would make them. */
    const value *encoded = pickle_call_of(item, "_codecs", "encode");
    const value *empty = pickle_call_of(item, "__builtin__", "bytes");
    if (encoded && encoded->count == 2) {
        TRY(any_string(file, encoded->items[0], out, error));
        return encode_latin1(file, *out, out, error);
    }
    *out = span_of("");
    return empty && empty->count == 0 ? NAVPACK_OK : any_string(file, item, out, error);
}
