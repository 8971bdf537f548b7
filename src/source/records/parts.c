#include "source/records/parts.h"

#include <stdlib.h>

#include "base/number.h"

#define SEPARATORS "-_."

enum { MAX_DIGITS = 9, PADDED_DIGITS = 3, HASH_DIGITS = 16 };

static const char *digits_before(const char *stem, const char *end)
{
    while (end > stem && end[-1] >= '0' && end[-1] <= '9')
        end--;
    return end;
}

/* Steps back over `word`, if it is there. */
static bool take_before(const char *stem, const char **end, const char *word)
{
    const size_t length = strlen(word);
    if ((size_t)(*end - stem) < length || strncmp(*end - length, word, length) != 0)
        return false;
    *end -= length;
    return true;
}

static const char *separator_before(const char *stem, const char *end)
{
    return end > stem && strchr(SEPARATORS, end[-1]) ? end - 1 : end;
}

/* Reads the number that ends at `*end`, and steps back over it. */
static bool take_number(const char *stem, const char **end, int64_t *out)
{
    const char *start = digits_before(stem, *end);
    if (start == *end || *end - start > MAX_DIGITS)
        return false;
    *out = strtoll(start, NULL, 10);
    *end = start;
    return true;
}

bool part_name_parse(const char *stem, part_name *out)
{
    static const char *const words[] = {"part", "shard", "chunk"};
    const char *end = stem + strlen(stem), *dash = strrchr(stem, '-');
    *out = (part_name){0};
    /* Hugging Face's hub may add a hash. */
    if (dash && strstr(stem, "-of-") && end - dash == 1 + HASH_DIGITS)
        end = dash;
    const char *last = end;
    if (!take_number(stem, &end, &out->number))
        return false;
    out->certain = last - end >= PADDED_DIGITS && *end == '0';
    if (take_before(stem, &end, "-of-")) {
        out->total = out->number;
        out->certain = true;
        if (!take_number(stem, &end, &out->number))
            return false;
    }
    end = separator_before(stem, end);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *before = end;
        if (take_before(stem, &before, words[i]) && separator_before(stem, before) < before)
            end = before - 1;
    }
    out->name_length = (size_t)(end - stem);
    return out->name_length > 0;
}
