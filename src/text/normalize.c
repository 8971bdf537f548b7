/* utf8proc decomposes and composes. The step between, which puts accents in order, is done here,
 * because its own takes quadratic time. */
#include "text/normalize.h"

#include <utf8proc.h>

#include "codec/utf8.h"

enum { LONGEST_DECOMPOSITION = 8, CLASSES = 256, SHORT_RUN = 16, HANGUL_VOWEL_O_YAE = 0x11a7 };

/* 0 for a character that is no accent, and never moves. */
static uint8_t class_of(int32_t code)
{
    return (uint8_t)utf8proc_get_property(code)->combining_class;
}

static void decompose(buffer *codes, span text)
{
    const char *end = (const char *)text.data + text.size;
    for (const char *at = text.data; at < end && !codes->failed;) {
        int32_t parts[LONGEST_DECOMPOSITION];
        const utf8proc_ssize_t count = utf8proc_decompose_char(
            utf8_next(&at, end), parts, COUNT_OF(parts), UTF8PROC_DECOMPOSE, NULL);
        if (count < 0 || count > LONGEST_DECOMPOSITION)
            codes->failed = true;
        else
            buffer_append(codes, parts, (size_t)count * sizeof *parts);
    }
}

static void sort_by_insertion(int32_t *run, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const int32_t code = run[i];
        size_t place = i;
        for (; place > 0 && class_of(run[place - 1]) > class_of(code); place--)
            run[place] = run[place - 1];
        run[place] = code;
    }
}

static bool sort_by_counting(int32_t *run, size_t count)
{
    size_t starts[CLASSES + 1] = {0};
    buffer scratch = {0};
    int32_t *sorted = buffer_extend(&scratch, count * sizeof *run);
    if (!sorted)
        return false;
    for (size_t i = 0; i < count; i++)
        starts[class_of(run[i]) + 1]++;
    for (size_t i = 1; i < CLASSES; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[class_of(run[i])]++] = run[i];
    memcpy(run, sorted, count * sizeof *run);
    buffer_free(&scratch);
    return true;
}

/* Sorts each run of accents by class. Those of one class keep their order. */
static bool order_accents(int32_t *codes, size_t count)
{
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && class_of(codes[end]) != 0)
            end++;
        if (end - start <= SHORT_RUN)
            sort_by_insertion(codes + start, end - start);
        else if (!sort_by_counting(codes + start, end - start))
            return false;
    }
    return true;
}

/* Some releases of utf8proc drop one old Hangul vowel after a syllable. It joins with nothing, so
 * the text is composed in pieces that start at it. */
static void put_composed(buffer *out, int32_t *codes, size_t count)
{
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && codes[end] != HANGUL_VOWEL_O_YAE)
            end++;
        const utf8proc_ssize_t left = utf8proc_normalize_utf32(
            codes + start, (utf8proc_ssize_t)(end - start), UTF8PROC_STABLE | UTF8PROC_COMPOSE);
        for (utf8proc_ssize_t i = 0; i < left; i++)
            utf8_put(out, codes[start + (size_t)i]);
    }
}

void normalize_put(buffer *out, span text, bool compose)
{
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
