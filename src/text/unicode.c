#include "text/unicode.h"

#include <utf8proc.h>

#include "codec/utf8.h"
#include "text/normalize.h"

enum {
    CAPITAL_I_WITH_DOT = 0x130,
    COMBINING_DOT_ABOVE = 0x307,
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
};

/* Unicode's Cased and Case_Ignorable properties, where a general category does not give them. */
static const code_range other_cased[] = {
    {0xaa, 0xaa},       {0xba, 0xba},       {0x2160, 0x217f},   {0x24b6, 0x24e9},
    {0x1f130, 0x1f149}, {0x1f150, 0x1f169}, {0x1f170, 0x1f189},
};
static const code_range other_case_ignorable[] = {
    {'\'', '\''},     {'.', '.'},       {':', ':'},       {0xb7, 0xb7},
    {0x387, 0x387},   {0x55f, 0x55f},   {0x5f4, 0x5f4},   {0x2018, 0x2019},
    {0x2024, 0x2024}, {0x2027, 0x2027}, {0xfe13, 0xfe13}, {0xfe52, 0xfe52},
    {0xfe55, 0xfe55}, {0xff07, 0xff07}, {0xff0e, 0xff0e}, {0xff1a, 0xff1a},
};

bool unicode_in_ranges(int32_t code, const code_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    }
    return false;
}

bool unicode_is_punctuation(int32_t code)
{
    if (code < 0x80)
        return code > 0 && strchr("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", code);
    const utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}

static bool is_cased(int32_t code)
{
    const utf8proc_category_t category = utf8proc_category(code);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT) ||
           unicode_in_ranges(code, other_cased, COUNT_OF(other_cased));
}

static bool is_case_ignorable(int32_t code)
{
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_SK: return true;
    default: return unicode_in_ranges(code, other_case_ignorable, COUNT_OF(other_case_ignorable));
    }
}

static bool is_ascii(span text)
{
    uint8_t seen = 0;
    for (size_t i = 0; i < text.size; i++)
        seen |= ((const uint8_t *)text.data)[i];
    return seen < 0x80;
}

static void put_normalized(buffer *out, span text, bool compose)
{
    if (is_ascii(text))
        buffer_append(out, text.data, text.size);
    else
        normalize_put(out, text, compose);
}

void unicode_put_composed(buffer *out, span text)
{
    put_normalized(out, text, true);
}

void unicode_put_decomposed(buffer *out, span text)
{
    put_normalized(out, text, false);
}

static bool cased_letter_follows(const char *at, const char *end)
{
    while (at < end) {
        const int32_t code = utf8_next(&at, end);
        if (!is_case_ignorable(code))
            return is_cased(code);
    }
    return false;
}

static void put_lower_ascii(buffer *out, span text)
{
    const char *letters = text.data;
    char *lower = buffer_extend(out, text.size);
    for (size_t i = 0; lower && i < text.size; i++)
        lower[i] = (char)(letters[i] >= 'A' && letters[i] <= 'Z' ? letters[i] | 0x20 : letters[i]);
}

void unicode_put_lower(buffer *out, span text)
{
    if (is_ascii(text)) {
        put_lower_ascii(out, text);
        return;
    }
    const char *end = (const char *)text.data + text.size;
    bool after_cased = false;
    for (const char *at = text.data; at < end;) {
        const int32_t code = utf8_next(&at, end);
        const bool ends_word =
            code == CAPITAL_SIGMA && after_cased && !cased_letter_follows(at, end);
        utf8_put(out, ends_word ? FINAL_SIGMA : utf8proc_tolower(code));
        if (code == CAPITAL_I_WITH_DOT)
            utf8_put(out, COMBINING_DOT_ABOVE);
        if (!is_case_ignorable(code))
            after_cased = is_cased(code);
    }
}
