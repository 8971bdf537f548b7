#include "text/wordpiece.h"

#include <utf8proc.h>

#include "codec/utf8.h"
#include "text/string_list.h"
#include "text/unicode.h"

enum { REPLACEMENT_CHARACTER = 0xfffd, MAX_WORD_BYTES = 4 * WORDPIECE_MAX_WORD_CHARS };

const char *const wordpiece_specials[SPECIALS] = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"};

navpack_status wordpiece_set_special_ids(tokenizer *rules, const vocabulary *vocab,
                                         navpack_error *error)
{
    int32_t *const ids[] = {&rules->padding_id, &rules->unknown_id, &rules->start_id,
                            &rules->end_id};
    rules->first_word_id = 0;
    for (size_t i = 0; i < (rules->special_tokens ? SPECIAL_MASK : SPECIAL_START); i++) {
        *ids[i] = (int32_t)vocabulary_find(vocab, span_of(wordpiece_specials[i]));
        if (*ids[i] < 0)
            return FAIL_DATA(error, "expected a BERT vocab.txt, but it has no %s",
                             wordpiece_specials[i]);
    }
    return NAVPACK_OK;
}

static bool is_ideograph(int32_t code)
{
    static const code_range blocks[] = {{0x3400, 0x4dbf},   {0x4e00, 0x9fff},   {0xf900, 0xfaff},
                                        {0x20000, 0x2a6df}, {0x2a700, 0x2b81f}, {0x2b920, 0x2ceaf},
                                        {0x2f800, 0x2fa1f}};
    return code >= blocks[0].first && unicode_in_ranges(code, blocks, COUNT_OF(blocks));
}

/* Returns whether BERT's normalizer removes this character: a control character or, for an uncased
 * model, an accent. */
static bool is_dropped(int32_t code, bool cased)
{
    const utf8proc_category_t category = utf8proc_category(code);
    if (code == '\t' || code == '\n' || code == '\r')
        return false;
    return code == REPLACEMENT_CHARACTER || category == UTF8PROC_CATEGORY_CC ||
           category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_CO ||
           (!cased && category == UTF8PROC_CATEGORY_MN);
}

/* BERT's pre-tokenizer. Splits the text into units at white space, and makes each punctuation
 * character and ideograph a unit of its own. A piece never spans two units. Some units may be
 * empty. */
static void split_units(span text, bool cased, string_list *units)
{
    const char *end = (const char *)text.data + text.size;
    for (const char *cursor = text.data; cursor < end;) {
        const int32_t code = utf8_next(&cursor, end);
        if (is_dropped(code, cased))
            continue;
        const bool alone = is_ideograph(code) || unicode_is_punctuation(code);
        if (alone)
            buffer_put_char(units, '\0');
        utf8_put(units, utf8_is_space(code) ? 0 : cased ? code : utf8proc_tolower(code));
        if (alone)
            buffer_put_char(units, '\0');
    }
    buffer_put_char(units, '\0');
}

static void put_id(buffer *ids, int64_t id)
{
    const int32_t narrow = (int32_t)id;
    buffer_append(ids, &narrow, sizeof narrow);
}

static bool starts_character(char byte)
{
    return ((uint8_t)byte & 0xc0) != 0x80;
}

/* Finds the longest prefix of `rest` that is a piece in the vocabulary. Returns its size in bytes
 * and sets `*id`, or returns 0. If `continues` is set, pieces are looked up with "##" in front. */
static size_t longest_piece(const vocabulary *vocab, const char *rest, bool continues, int64_t *id)
{
    const size_t prefix = continues ? strlen(WORDPIECE_CONTINUATION) : 0;
    char piece[MAX_WORD_BYTES + sizeof WORDPIECE_CONTINUATION] = WORDPIECE_CONTINUATION;
    size_t size = strlen(rest);
    memcpy(piece + prefix, rest, size + 1);
    for (; size > 0; size--) {
        *id = starts_character(rest[size]) ? vocabulary_find(vocab, (span){piece, prefix + size})
                                           : -1;
        if (*id >= 0)
            break;
    }
    return size;
}

/* Appends the ids of a unit's pieces. If the unit is too long, or cannot be split into known
 * pieces, the whole unit becomes one unknown token. */
static void encode_unit(const tokenizer *rules, const vocabulary *vocab, const char *unit,
                        buffer *ids)
{
    const size_t size_before = ids->size;
    size_t characters = 0;
    for (const char *cursor = unit; *cursor; cursor++)
        characters += starts_character(*cursor);
    for (const char *rest = unit; *rest;) {
        int64_t id = -1;
        const size_t size = characters <= WORDPIECE_MAX_WORD_CHARS
                                ? longest_piece(vocab, rest, rest > unit, &id)
                                : 0;
        if (size == 0) {
            buffer_truncate(ids, size_before);
            put_id(ids, rules->unknown_id);
            return;
        }
        put_id(ids, id);
        rest += size;
    }
}

/* Encodes text that contains no special tokens. */
static void encode_plain(const tokenizer *rules, const vocabulary *vocab, span text, buffer *ids)
{
    buffer decomposed = {0};
    string_list units = {0};
    if (!rules->cased)
        unicode_put_decomposed(&decomposed, text);
    split_units(rules->cased ? text : buffer_span(&decomposed), rules->cased, &units);
    ids->failed |= decomposed.failed || units.failed;
    const string_list_view unit_list = buffer_span(&units);
    FOR_EACH_STRING (unit, unit_list)
        encode_unit(rules, vocab, unit, ids);
    buffer_free(&units);
    buffer_free(&decomposed);
}

/* Returns the special token that `rest` starts with, provided that the vocabulary has it, or
 * NULL. */
static const char *special_at(const vocabulary *vocab, span rest)
{
    for (size_t i = 0; i < SPECIALS; i++) {
        const span name = span_of(wordpiece_specials[i]);
        if (rest.size >= name.size && memcmp(rest.data, name.data, name.size) == 0 &&
            vocabulary_find(vocab, name) >= 0)
            return name.data;
    }
    return NULL;
}

void wordpiece_encode(const tokenizer *rules, const vocabulary *vocab, span text, buffer *ids)
{
    const char *plain = text.data, *end = plain + text.size;
    for (const char *cursor = plain; cursor < end; cursor++) {
        const char *special =
            *cursor == '[' ? special_at(vocab, (span){cursor, (size_t)(end - cursor)}) : NULL;
        if (special) {
            encode_plain(rules, vocab, (span){plain, (size_t)(cursor - plain)}, ids);
            put_id(ids, vocabulary_find(vocab, span_of(special)));
            plain = cursor + strlen(special);
        }
    }
    encode_plain(rules, vocab, (span){plain, (size_t)(end - plain)}, ids);
}
