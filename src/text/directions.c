#include "text/directions.h"

#include <utf8proc.h>

#include "codec/utf8.h"
#include "text/string_list.h"

static const char default_pairs[] = "left\0right\0"
                                    "leftmost\0rightmost\0"
                                    "leftward\0rightward\0"
                                    "leftwards\0rightwards\0"
                                    "lefthand\0righthand\0"
                                    "clockwise\0counterclockwise\0"
                                    "clockwise\0counter-clockwise\0"
                                    "clockwise\0counter clockwise\0"
                                    "clockwise\0anticlockwise\0"
                                    "clockwise\0anti-clockwise";

const string_list_view directions_default_pairs = {default_pairs, sizeof default_pairs};

/* The compass points, clockwise from the top of the map. */
enum { NORTH, EAST, SOUTH, WEST, POINTS };
static const char *const compass[POINTS] = {"north", "east", "south", "west"};
static const char *const compass_endings[] = {"",    "ward", "wards",  "bound",
                                              "ern", "erly", "ernmost"};

static bool is_word_character(int32_t code)
{
    const utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

/* If the text at `cursor` starts with the lower-case `word` in any letter case, returns the end of
 * the match. Otherwise, or if `cursor` is NULL, returns NULL. */
static const char *match_prefix(const char *cursor, const char *end, const char *word)
{
    for (const char *word_end = word + strlen(word); cursor && word < word_end;) {
        if (cursor == end ||
            utf8proc_tolower(utf8_next(&cursor, end)) != utf8_next(&word, word_end))
            return NULL;
    }
    return cursor;
}

/* Like match_prefix, but the match must not be followed by a word character. */
static const char *match_word(const char *cursor, const char *end, const char *word)
{
    const char *next = cursor = match_prefix(cursor, end, word);
    return cursor && cursor < end && is_word_character(utf8_next(&next, end)) ? NULL : cursor;
}

/* Appends `word`, capitalised like the text from `model` to `end`: in lower case, with an initial
 * capital, or all in capitals. */
static void put_matching_case(buffer *out, const char *word, const char *model, const char *end)
{
    bool capital[2];
    for (size_t i = 0; i < COUNT_OF(capital); i++)
        capital[i] =
            model < end && utf8proc_category(utf8_next(&model, end)) == UTF8PROC_CATEGORY_LU;
    for (const char *cursor = word, *word_end = word + strlen(word); cursor < word_end;) {
        const bool upper = capital[0] && (cursor == word || capital[1]);
        const int32_t code = utf8_next(&cursor, word_end);
        utf8_put(out, upper ? utf8proc_toupper(code) : code);
    }
}

/* swap_pair and turn_compass each try to rewrite the word at `cursor`. On a match, they append the
 * replacement and return the end of the matched text. Otherwise they return NULL. */

static const char *swap_pair(const char *cursor, const char *end, string_list_view pairs,
                             buffer *out)
{
    const char *longest = NULL, *replacement = NULL, *first = NULL;
    FOR_EACH_STRING (word, pairs) {
        for (int side = 0; first && side < 2; side++) {
            const char *match = match_word(cursor, end, side ? word : first);
            if (match && match > cursor && (!longest || match > longest)) {
                longest = match;
                replacement = side ? first : word;
            }
        }
        first = first ? NULL : word;
    }
    if (longest)
        put_matching_case(out, replacement, cursor, longest);
    return longest;
}

static const char *match_compass_point(const char *cursor, const char *end, int *point)
{
    for (*point = 0; *point < POINTS; ++*point) {
        const char *match = match_prefix(cursor, end, compass[*point]);
        if (match)
            return match;
    }
    return NULL;
}

static bool ends_compass_word(const char *cursor, const char *end)
{
    for (size_t i = 0; i < COUNT_OF(compass_endings); i++) {
        if (match_word(cursor, end, compass_endings[i]))
            return true;
    }
    return false;
}

/* Returns the compass point after an optional left-right flip and `turns` counterclockwise quarter
 * turns. */
static int transform_point(int point, bool flipped, int turns)
{
    return ((flipped ? POINTS - point : point) + POINTS - turns) % POINTS;
}

/* A compound such as "north-east" is rewritten so that north or south still comes first. */
static const char *turn_compass(const char *cursor, const char *end, bool flipped, int turns,
                                buffer *out)
{
    int first, second;
    const char *middle = match_compass_point(cursor, end, &first);
    if (!middle)
        return NULL;
    const char *next = middle + (middle < end && (*middle == '-' || *middle == ' '));
    const char *last = match_compass_point(next, end, &second);
    if (last && first % 2 == 0 && second % 2 == 1 && ends_compass_word(last, end)) {
        put_matching_case(out, compass[transform_point(turns % 2 ? second : first, flipped, turns)],
                          cursor, middle);
        buffer_append(out, middle, (size_t)(next - middle));
        put_matching_case(out, compass[transform_point(turns % 2 ? first : second, flipped, turns)],
                          next, last);
        return last;
    }
    if (!ends_compass_word(middle, end))
        return NULL;
    put_matching_case(out, compass[transform_point(first, flipped, turns)], cursor, middle);
    return middle;
}

void directions_rewrite(span text, string_list_view pairs, bool with_compass, bool flipped,
                        int turns, buffer *out)
{
    const char *end = (const char *)text.data + text.size;
    bool within_word = false;
    for (const char *cursor = text.data; cursor < end;) {
        const char *rewritten = !within_word && flipped ? swap_pair(cursor, end, pairs, out) : NULL;
        if (with_compass && !within_word && !rewritten)
            rewritten = turn_compass(cursor, end, flipped, turns, out);
        if (rewritten) {
            cursor = rewritten;
            within_word = true;
            continue;
        }
        const char *start = cursor;
        within_word = is_word_character(utf8_next(&cursor, end));
        buffer_append(out, start, (size_t)(cursor - start));
    }
}

static const char *end_of_word(const char *cursor, const char *end)
{
    for (const char *next = cursor; cursor < end && is_word_character(utf8_next(&next, end));)
        cursor = next;
    return cursor;
}

/* Returns whether the word is an ordinal number, such as "33rd". */
static bool is_ordinal(const char *word, const char *end)
{
    const char *suffix = word;
    while (suffix < end && *suffix >= '0' && *suffix <= '9')
        suffix++;
    return suffix > word && (match_word(suffix, end, "st") || match_word(suffix, end, "nd") ||
                             match_word(suffix, end, "rd") || match_word(suffix, end, "th"));
}

/* Returns true for "Houston" but not for "HOUSTON". In text that is all capitals, a capital letter
 * does not indicate a name. */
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
        if (match_compass_point(word, end, &point) == word_end && word_end < end &&
            *word_end == ' ') {
            const char *next = word_end + 1;
            const bool is_name = is_capitalised(word, end) && is_capitalised(next, end) &&
                                 match_compass_point(next, end, &point) != end_of_word(next, end);
            if (is_name || is_ordinal(next, end))
                return (span){word, (size_t)(end_of_word(next, end) - word)};
        }
        word = word_end;
    }
    return span_of("");
}
