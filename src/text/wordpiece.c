#include "text/wordpiece.h"

#include <utf8proc.h>

#include "codec/utf8.h"
#include "text/string_list.h"
#include "text/unicode.h"

enum { REPLACEMENT_CHARACTER = 0xfffd, LONGEST_WORD_BYTES = 4 * WORDPIECE_LONGEST_WORD };

const char *const wordpiece_specials[SPECIALS] = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"};

navpack_status wordpiece_adopt(tokenizer *rules, const vocabulary *known, navpack_error *error)
{
    int32_t *const ids[] = {&rules->padding_id, &rules->unknown_id, &rules->start_id,
                            &rules->end_id};
    rules->first_word_id = 0;
    for (size_t i = 0; i < (rules->special_tokens ? SPECIAL_MASK : SPECIAL_START); i++) {
        *ids[i] = (int32_t)vocabulary_find(known, span_of(wordpiece_specials[i]));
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

static bool is_dropped(int32_t code, bool cased)
{
    const utf8proc_category_t category = utf8proc_category(code);
    if (code == '\t' || code == '\n' || code == '\r')
        return false;
    return code == REPLACEMENT_CHARACTER || category == UTF8PROC_CATEGORY_CC ||
           category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_CO ||
           (!cased && category == UTF8PROC_CATEGORY_MN);
}

/* Appends the units that pieces never cross, as text/words.h has them. Some may be empty. */
static void split_units(span text, bool cased, buffer *units)
{
    const char *end = (const char *)text.data + text.size;
    for (const char *at = text.data; at < end;) {
        const int32_t code = utf8_next(&at, end);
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

/* The size of the longest piece that `rest` starts with, or 0. */
static size_t longest_piece(const vocabulary *known, const char *rest, bool continues, int64_t *id)
{
    const size_t prefix = continues ? strlen(WORDPIECE_CONTINUATION) : 0;
    char piece[LONGEST_WORD_BYTES + sizeof WORDPIECE_CONTINUATION] = WORDPIECE_CONTINUATION;
    size_t size = strlen(rest);
    memcpy(piece + prefix, rest, size + 1);
    for (; size > 0; size--) {
        *id = starts_character(rest[size]) ? vocabulary_find(known, (span){piece, prefix + size})
                                           : -1;
        if (*id >= 0)
            break;
    }
    return size;
}

/* A unit that is too long, or that the pieces cannot spell, is unknown as a whole. */
static void encode_unit(const tokenizer *rules, const vocabulary *known, const char *unit,
                        buffer *ids)
{
    const size_t size_before = ids->size;
    size_t characters = 0;
    for (const char *at = unit; *at; at++)
        characters += starts_character(*at);
    for (const char *rest = unit; *rest;) {
        int64_t id = -1;
        const size_t size =
            characters <= WORDPIECE_LONGEST_WORD ? longest_piece(known, rest, rest > unit, &id) : 0;
        if (size == 0) {
            buffer_truncate(ids, size_before);
            put_id(ids, rules->unknown_id);
            return;
        }
        put_id(ids, id);
        rest += size;
    }
}

static void encode_plain(const tokenizer *rules, const vocabulary *known, span text, buffer *ids)
{
    buffer decomposed = {0}, units = {0};
    if (!rules->cased)
        unicode_put_decomposed(&decomposed, text);
    split_units(rules->cased ? text : buffer_span(&decomposed), rules->cased, &units);
    ids->failed |= decomposed.failed || units.failed;
    const span all = buffer_span(&units);
    FOR_EACH_STRING (unit, all)
        encode_unit(rules, known, unit, ids);
    buffer_free(&units);
    buffer_free(&decomposed);
}

/* The special token that `rest` starts with, if the vocabulary has it. */
static const char *special_at(const vocabulary *known, span rest)
{
    for (size_t i = 0; i < SPECIALS; i++) {
        const span name = span_of(wordpiece_specials[i]);
        if (rest.size >= name.size && memcmp(rest.data, name.data, name.size) == 0 &&
            vocabulary_find(known, name) >= 0)
            return name.data;
    }
    return NULL;
}

void wordpiece_encode(const tokenizer *rules, const vocabulary *known, span text, buffer *ids)
{
    const char *plain = text.data, *end = plain + text.size;
    for (const char *at = plain; at < end; at++) {
        const char *special = *at == '[' ? special_at(known, (span){at, (size_t)(end - at)}) : NULL;
        if (special) {
            encode_plain(rules, known, (span){plain, (size_t)(at - plain)}, ids);
            put_id(ids, vocabulary_find(known, span_of(special)));
            plain = at + strlen(special);
        }
    }
    encode_plain(rules, known, (span){plain, (size_t)(end - plain)}, ids);
}
