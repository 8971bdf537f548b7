/* Decodes the forms in which the pickle protocols store text and bytes. See codec/pickle.h. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "codec/pickle.h"
#include "codec/utf8.h"

/* Parses exactly `digits` hexadecimal digits. Returns -1 if there are not that many. */
static int64_t hex_value(const char *cursor, const char *end, size_t digits)
{
    char hex[9] = "";
    if ((size_t)(end - cursor) < digits)
        return -1;
    memcpy(hex, cursor, digits);
    return strspn(hex, "0123456789abcdefABCDEF") == digits ? strtoll(hex, NULL, 16) : -1;
}

/* Decodes PICKLE_ESCAPED text to UTF-8. Returns false for a malformed escape. */
static bool decode_unicode_escapes(const char *cursor, const char *end, buffer *out)
{
    while (cursor < end) {
        const size_t digits = cursor[0] != '\\'  ? 0
                              : cursor[1] == 'u' ? 4
                              : cursor[1] == 'U' ? 8
                                                 : 0;
        const int64_t code = digits ? hex_value(cursor + 2, end, digits) : (uint8_t)*cursor;
        if (code < 0 || code > 0x10ffff)
            return false;
        utf8_put(out, (int32_t)code);
        cursor += digits ? 2 + digits : 1;
    }
    return true;
}

/* Decodes PICKLE_QUOTED text. Returns false for missing quotes or a malformed escape. */
static bool decode_quoted(const char *cursor, const char *end, buffer *out)
{
    static const char letters[] = "ntr\\'\"", replacements[] = "\n\t\r\\'\"";
    if (end - cursor < 2 || (*cursor != '\'' && *cursor != '"') || end[-1] != *cursor)
        return false;
    for (cursor++, end--; cursor < end; cursor++) {
        int64_t byte = (uint8_t)*cursor;
        if (byte == '\\' && *++cursor == 'x') {
            byte = hex_value(cursor + 1, end, 2);
            cursor += byte < 0 ? 0 : 2;
        } else if (byte == '\\') {
            const char *letter = memchr(letters, *cursor, sizeof letters - 1);
            byte = letter ? replacements[letter - letters] : -1;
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
    const bool valid = coding == PICKLE_ESCAPED ? decode_unicode_escapes(start, end, &plain)
                                                : decode_quoted(start, end, &plain);
    *text =
        (span){plain.failed ? NULL : arena_copy(file->memory, plain.data, plain.size), plain.size};
    buffer_free(&plain);
    if (!valid)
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

/* Returns the contents of either bytes or text, because Python 2 has one type for both. */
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
    for (const char *cursor = text.data; cursor < end;) {
        const int32_t code = utf8_next(&cursor, end);
        if (code < 0 || code > UINT8_MAX)
            return FAIL_DATA(error, "expected bytes, found text beyond Latin-1");
        bytes[out->size++] = (uint8_t)code;
    }
    return NAVPACK_OK;
}

navpack_status pickle_bytes(const pickle *file, const value *item, span *out, navpack_error *error)
{
    /* Protocols 0 to 2 have no bytes type. They store a call instead: _codecs.encode(text,
     * "latin1"), or bytes() if the object is empty. */
    const value *encoded = pickle_call_of(item, "_codecs", "encode");
    const value *empty = pickle_call_of(item, "__builtin__", "bytes");
    if (encoded && encoded->count == 2) {
        TRY(any_string(file, encoded->items[0], out, error));
        return encode_latin1(file, *out, out, error);
    }
    *out = span_of("");
    return empty && empty->count == 0 ? NAVPACK_OK : any_string(file, item, out, error);
}
