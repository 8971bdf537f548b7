#include "codec/utf8.h"

#include <utf8proc.h>

#include "base/limits.h"

int32_t utf8_next(const char **cursor, const char *end)
{
    const uint8_t *bytes = (const uint8_t *)*cursor;
    int32_t code = bytes[0];
    const utf8proc_ssize_t length = code < 0x80 ? 1 : utf8proc_iterate(bytes, end - *cursor, &code);
    *cursor += MAX(length, 1);
    return length > 0 ? code : -1;
}

void utf8_put(buffer *out, int32_t code)
{
    uint8_t bytes[4];
    buffer_append(out, bytes, (size_t)utf8proc_encode_char(code, bytes));
}

bool utf8_is_space(int32_t code)
{
    if (code <= 0x85)
        return (code >= 0x09 && code <= 0x0d) || (code >= 0x1c && code <= 0x20) || code == 0x85;
    const utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP;
}

span utf8_trim(span text)
{
    const char *end = (const char *)text.data + text.size;
    const char *first = NULL, *last = NULL;
    for (const char *cursor = text.data; cursor < end;) {
        const char *start = cursor;
        if (!utf8_is_space(utf8_next(&cursor, end))) {
            first = first ? first : start;
            last = cursor;
        }
    }
    return first ? (span){first, (size_t)(last - first)} : (span){text.data, 0};
}

navpack_status utf8_check(span text, navpack_error *error)
{
    if (text.size > LIMIT_TEXT_BYTES)
        return FAIL_DATA(error, "the text has %zu bytes; the limit is %zu", text.size,
                         LIMIT_TEXT_BYTES);
    const char *end = (const char *)text.data + text.size;
    for (const char *cursor = text.data; cursor < end;) {
        const int32_t code = utf8_next(&cursor, end);
        if (code == 0)
            return FAIL_DATA(error, "the text holds a NUL character");
        if (code < 0)
            return FAIL_DATA(error, "the text is not UTF-8 (byte 0x%02X); save it as UTF-8",
                             (unsigned)(uint8_t)cursor[-1]);
    }
    return NAVPACK_OK;
}
