#include "base/suggest.h"

#include <string.h>

enum { LONGEST_COMPARED = 63 };

static bool same_letter(char a, char b)
{
    return (a == '_' ? '-' : a) == (b == '_' ? '-' : b);
}

/* Returns the Levenshtein distance, computed with a single row of the table. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t columns = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST_COMPARED && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            const size_t replaced = diagonal + !same_letter(a[i], b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[columns];
}

void suggestion_consider(suggestion *best, const char *candidate)
{
    /* An abbreviation of at least three letters counts as one typo. */
    const size_t length = strlen(best->typed);
    const bool abbreviated = length >= 3 && strncmp(best->typed, candidate, length) == 0;
    const size_t distance = abbreviated ? 1 : edit_distance(best->typed, candidate);
    if (!best->nearest || distance < best->distance) {
        best->nearest = candidate;
        best->distance = distance;
    }
}

bool suggestion_is_near(const suggestion *best)
{
    return best->nearest && 2 * best->distance <= strlen(best->typed);
}

void suggestion_advise(const suggestion *best, navpack_error *error)
{
    if (suggestion_is_near(best))
        error_append(error, "; the nearest is --%s", best->nearest);
    else
        error_append(error, "; --help lists the options");
}

bool suggestion_same_name(const char *a, const char *b)
{
    for (; *a && same_letter(*a, *b); a++)
        b++;
    return *a == *b;
}
