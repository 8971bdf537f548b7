#include "text/directions.h"

#include <utf8proc.h>

#include "codec/utf8.h"
#include "text/string_list.h"

static const char usual_pairs[] = "left\0right\0"
                                  "leftmost\0rightmost\0"
                                  "leftward\0rightward\0"
                                  "leftwards\0rightwards\0"
                                  "lefthand\0righthand\0"
                                  "clockwise\0counterclockwise\0"
                                  "clockwise\0counter-clockwise\0"
                                  "clockwise\0counter clockwise\0"
                                  "clockwise\0anticlockwise\0"
                                  "clockwise\0anti-clockwise";

const span directions_default_pairs = {usual_pairs, sizeof usual_pairs};

/* Clockwise from the top. */
enum { NORTH, EAST, SOUTH, WEST, POINTS };
static const char *const compass[POINTS] = {"north", "east", "south", "west"};
static const char *const compass_endings[] = {"",    "ward", "wards",  "bound",
                                              "ern", "erly", "ernmost"};

static bool is_word_character(int32_t code)
{
    const utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

/* Where `word` ends if the text at `at` spells it in any case, or NULL. `at` may be NULL. */
static const char *after(const char *at, const char *end, const char *word)
{
    for (const char *word_end = word + strlen(word); at && word < word_end;) {
        if (at == end || utf8proc_tolower(utf8_next(&at, end)) != utf8_next(&word, word_end))
            return NULL;
    }
    return at;
}

/* The same, but only if no letter follows. */
static const char *after_whole(const char *at, const char *end, const char *word)
{
    const char *next = at = after(at, end, word);
    return at && at < end && is_word_character(utf8_next(&next, end)) ? NULL : at;
}

/* Appends `word` with the capitals of the text from `model` to `end`: none, the first, or all. */
static void put_like(buffer *out, const char *word, const char *model, const char *end)
{
    bool capital[2];
    for (size_t i = 0; i < COUNT_OF(capital); i++)
        capital[i] =
            model < end && utf8proc_category(utf8_next(&model, end)) == UTF8PROC_CATEGORY_LU;
    for (const char *at = word, *word_end = word + strlen(word); at < word_end;) {
        const bool upper = capital[0] && (at == word || capital[1]);
        const int32_t code = utf8_next(&at, word_end);
        utf8_put(out, upper ? utf8proc_toupper(code) : code);
    }
}

/* Each of the two rewriters appends its result and returns where its match ends, or gives NULL. */

static const char *swap_pair(const char *at, const char *end, span pairs, buffer *out)
{
    const char *longest = NULL, *replacement = NULL, *first = NULL;
    FOR_EACH_STRING (word, pairs) {
        for (int side = 0; first && side < 2; side++) {
            const char *match = after_whole(at, end, side ? word : first);
            if (match && match > at && (!longest || match > longest)) {
                longest = match;
                replacement = side ? first : word;
            }
        }
        first = first ? NULL : word;
    }
    if (longest)
        put_like(out, replacement, at, longest);
    return longest;
}

static const char *after_point(const char *at, const char *end, int *point)
{
    for (*point = 0; *point < POINTS; ++*point) {
        const char *match = after(at, end, compass[*point]);
        if (match)
            return match;
    }
    return NULL;
}

static bool ends_compass_word(const char *at, const char *end)
{
    for (size_t i = 0; i < COUNT_OF(compass_endings); i++) {
        if (after_whole(at, end, compass_endings[i]))
            return true;
    }
    return false;
}

static int moved_point(int point, bool flipped, int turns)
{
    return ((flipped ? POINTS - point : point) + POINTS - turns) % POINTS;
}

/* A compound such as "north-east" is put back with north or south first. */
static const char *turn_compass(const char *at, const char *end, bool flipped, int turns,
                                buffer *out)
{
    int first, second;
    const char *middle = after_point(at, end, &first);
    if (!middle)
        return NULL;
    const char *next = middle + (middle < end && (*middle == '-' || *middle == ' '));
    const char *last = after_point(next, end, &second);
    if (last && first % 2 == 0 && second % 2 == 1 && ends_compass_word(last, end)) {
        put_like(out, compass[moved_point(turns % 2 ? second : first, flipped, turns)], at, middle);
        buffer_append(out, middle, (size_t)(next - middle));
        put_like(out, compass[moved_point(turns % 2 ? first : second, flipped, turns)], next, last);
        return last;
    }
    if (!ends_compass_word(middle, end))
        return NULL;
    put_like(out, compass[moved_point(first, flipped, turns)], at, middle);
    return middle;
}

void directions_rewrite(span text, span pairs, bool with_compass, bool flipped, int turns,
                        buffer *out)
{
    const char *end = (const char *)text.data + text.size;
    bool within_word = false;
    for (const char *at = text.data; at < end;) {
        const char *rewritten = !within_word && flipped ? swap_pair(at, end, pairs, out) : NULL;
        if (with_compass && !within_word && !rewritten)
            rewritten = turn_compass(at, end, flipped, turns, out);
        if (rewritten) {
            at = rewritten;
            within_word = true;
            continue;
        }
        const char *start = at;
        within_word = is_word_character(utf8_next(&at, end));
        buffer_append(out, start, (size_t)(at - start));
    }
}

static const char *end_of_word(const char *at, const char *end)
{
    for (const char *next = at; at < end && is_word_character(utf8_next(&next, end));)
        at = next;
    return at;
}

/* Such as "33rd". */
static bool is_ordinal(const char *word, const char *end)
{
    const char *suffix = word;
    while (suffix < end && *suffix >= '0' && *suffix <= '9')
        suffix++;
    return suffix > word && (after_whole(suffix, end, "st") || after_whole(suffix, end, "nd") ||
                             after_whole(suffix, end, "rd") || after_whole(suffix, end, "th"));
}

/* Such as "Houston", but not "HOUSTON": text in capitals does not mark its names. */
static bool is_capitalised(const char *word, const char *end)
{
    return word < end && utf8proc_category(utf8_next(&word, end)) == UTF8PROC_CATEGORY_LU &&
           word < end && utf8proc_category(utf8_next(&word, end)) == UTF8PROC_CATEGORY_LL;
}

span directions_find_street(span text)
{
    const char *end = (const char *)text.data + text.size;
    for (const char *word = text.data; word < end;) {
        int point;
        const char *word_end = end_of_word(word, end);
        if (word_end == word) {
            utf8_next(&word, end);
            continue;
        }
        if (after_point(word, end, &point) == word_end && word_end < end && *word_end == ' ') {
            const char *next = word_end + 1;
            const bool is_name = is_capitalised(word, end) && is_capitalised(next, end) &&
                                 after_point(next, end, &point) != end_of_word(next, end);
            if (is_name || is_ordinal(next, end))
                return (span){word, (size_t)(end_of_word(next, end) - word)};
        }
        word = word_end;
    }
    return span_of("");
}
