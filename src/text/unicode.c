#include "text/unicode.h"

#include <utf8proc.h>

#include "codec/utf8.h"

enum {
    CAPITAL_I_WITH_DOT = 0x130,
    COMBINING_DOT_ABOVE = 0x307,
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
};

/* The characters that have Unicode's Cased or Case_Ignorable property although their general
 * category does not imply it. */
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

/* Normalization. utf8proc decomposes and composes the text. The step in between, which sorts the
 * combining marks, is done here, because utf8proc's own sort takes quadratic time. */

enum {
    MAX_DECOMPOSITION = 8,
    COMBINING_CLASSES = 256,
    SHORT_RUN = 16,
    HANGUL_VOWEL_O_YAE = 0x11a7
};

/* Returns the canonical combining class. Characters of class 0, such as letters, are never
 * reordered. */
static uint8_t combining_class_of(int32_t code)
{
    return (uint8_t)utf8proc_get_property(code)->combining_class;
}

/* Appends the decomposition of `text` to `codes`, as int32_t code points. */
static void decompose(buffer *codes, span text)
{
    const char *end = (const char *)text.data + text.size;
    for (const char *cursor = text.data; cursor < end && !codes->failed;) {
        int32_t parts[MAX_DECOMPOSITION];
        const utf8proc_ssize_t count = utf8proc_decompose_char(
            utf8_next(&cursor, end), parts, COUNT_OF(parts), UTF8PROC_DECOMPOSE, NULL);
        if (count < 0 || count > MAX_DECOMPOSITION)
            codes->failed = true;
        else
            buffer_append(codes, parts, (size_t)count * sizeof *parts);
    }
}

static void sort_by_insertion(int32_t *run, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const int32_t code = run[i];
        size_t slot = i;
        for (; slot > 0 && combining_class_of(run[slot - 1]) > combining_class_of(code); slot--)
            run[slot] = run[slot - 1];
        run[slot] = code;
    }
}

static bool sort_by_counting(int32_t *run, size_t count)
{
    size_t starts[COMBINING_CLASSES + 1] = {0};
    buffer scratch = {0};
    int32_t *sorted = buffer_extend(&scratch, count * sizeof *run);
    if (!sorted)
        return false;
    for (size_t i = 0; i < count; i++)
        starts[combining_class_of(run[i]) + 1]++;
    for (size_t i = 1; i < COMBINING_CLASSES; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[combining_class_of(run[i])]++] = run[i];
    memcpy(run, sorted, count * sizeof *run);
    buffer_free(&scratch);
    return true;
}

/* Sorts each run of combining marks by class. The sort is stable, as Unicode requires. Returns
 * false if memory runs out. */
static bool order_accents(int32_t *codes, size_t count)
{
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && combining_class_of(codes[end]) != 0)
            end++;
        if (end - start <= SHORT_RUN)
            sort_by_insertion(codes + start, end - start);
        else if (!sort_by_counting(codes + start, end - start))
            return false;
    }
    return true;
}

/* Works around a bug in some releases of utf8proc, which drop the old Hangul vowel U+11A7 after a
 * syllable. That vowel composes with nothing, so it is safe to split the text before each one and
 * compose the pieces separately. */
static void put_composed(buffer *out, int32_t *codes, size_t count)
{
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && codes[end] != HANGUL_VOWEL_O_YAE)
            end++;
        const utf8proc_ssize_t composed = utf8proc_normalize_utf32(
            codes + start, (utf8proc_ssize_t)(end - start), UTF8PROC_STABLE | UTF8PROC_COMPOSE);
        for (utf8proc_ssize_t i = 0; i < composed; i++)
            utf8_put(out, codes[start + (size_t)i]);
    }
}

/* Appends `text` in Normalization Form C if `compose` is set, and otherwise in Form D. */
static void put_normalized(buffer *out, span text, bool compose)
{
    if (is_ascii(text)) {
        buffer_append(out, text.data, text.size);
        return;
    }
    buffer decomposed = {0};
    decompose(&decomposed, text);
    int32_t *codes = BUFFER_ITEMS(&decomposed, int32_t);
    const size_t count = BUFFER_COUNT(&decomposed, int32_t);
    if (decomposed.failed || !order_accents(codes, count)) {
        out->failed = true;
    } else if (compose) {
        put_composed(out, codes, count);
    } else {
        for (size_t i = 0; i < count; i++)
            utf8_put(out, codes[i]);
    }
    buffer_free(&decomposed);
}

void unicode_put_composed(buffer *out, span text)
{
    put_normalized(out, text, true);
}

void unicode_put_decomposed(buffer *out, span text)
{
    put_normalized(out, text, false);
}

/* Lower-casing. */

static bool cased_letter_follows(const char *cursor, const char *end)
{
    while (cursor < end) {
        const int32_t code = utf8_next(&cursor, end);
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
    for (const char *cursor = text.data; cursor < end;) {
        /* Two special cases that utf8proc_tolower lacks: a capital sigma at the end of a word
         * becomes a final sigma, and a dotted capital I becomes two code points. */
        const int32_t code = utf8_next(&cursor, end);
        const bool ends_word =
            code == CAPITAL_SIGMA && after_cased && !cased_letter_follows(cursor, end);
        utf8_put(out, ends_word ? FINAL_SIGMA : utf8proc_tolower(code));
        if (code == CAPITAL_I_WITH_DOT)
            utf8_put(out, COMBINING_DOT_ABOVE);
        if (!is_case_ignorable(code))
            after_cased = is_cased(code);
    }
}
