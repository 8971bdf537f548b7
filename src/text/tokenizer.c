#include "text/tokenizer.h"

#include <inttypes.h>

#include "codec/utf8.h"
#include "text/string_list.h"
#include "text/unicode.h"
#include "text/wordpiece.h"

const char *const tokenizer_names[] = {[TOKENIZER_WHITESPACE] = "whitespace",
                                       [TOKENIZER_WORDS] = "words",
                                       [TOKENIZER_WORDPIECE] = "wordpiece",
                                       [TOKENIZER_GIVEN] = "given",
                                       NULL};

tokenizer tokenizer_of_kind(tokenizer_kind kind)
{
    if (kind == TOKENIZER_GIVEN)
        return (tokenizer){.kind = kind, .unknown_id = -1};
    return (tokenizer){.kind = kind, .unknown_id = 0, .padding_id = 1, .first_word_id = 2};
}

/* Removes and returns the leading run of white space if `spaces` is set, or else the leading run of
 * other characters. */
static span take_run(span *text, bool spaces)
{
    const char *start = text->data, *end = start + text->size, *cursor = start;
    for (const char *next = cursor; cursor < end && utf8_is_space(utf8_next(&next, end)) == spaces;)
        cursor = next;
    *text = (span){cursor, (size_t)(end - cursor)};
    return (span){start, (size_t)(cursor - start)};
}

void tokenizer_clean(const tokenizer *rules, span text, buffer *out)
{
    if (rules->compat) {
        buffer_append(out, text.data, text.size);
        return;
    }
    for (take_run(&text, true); text.size > 0;) {
        unicode_put_composed(out, take_run(&text, false));
        take_run(&text, true);
        if (text.size > 0)
            buffer_put_char(out, ' ');
    }
}

/* Adds the parts of `word` to `words`. Each punctuation character is a part of its own. */
static void split_at_punctuation(span word, string_list *words)
{
    const char *part = word.data, *end = part + word.size;
    for (const char *cursor = part; cursor < end;) {
        const char *start = cursor;
        if (!unicode_is_punctuation(utf8_next(&cursor, end)))
            continue;
        if (start > part)
            string_list_add(words, (span){part, (size_t)(start - part)});
        string_list_add(words, (span){start, (size_t)(cursor - start)});
        part = cursor;
    }
    if (end > part)
        string_list_add(words, (span){part, (size_t)(end - part)});
}

/* Lower-cases and splits one word as the tokenizer requires. `lower` is scratch space. */
static void add_word(const tokenizer *rules, span word, buffer *lower, string_list *words)
{
    if (!rules->cased) {
        buffer_clear(lower);
        unicode_put_lower(lower, word);
        words->failed |= lower->failed;
        word = buffer_span(lower);
    }
    if (rules->kind == TOKENIZER_WORDS)
        split_at_punctuation(word, words);
    else
        string_list_add(words, word);
}

void tokenizer_split(const tokenizer *rules, span text, string_list *words)
{
    buffer lower = {0};
    for (bool after_word = false; text.size > 0; after_word = true) {
        /* The first space after a word is only a separator. Any further white space becomes a word,
         * as in spaCy. That only happens with --compat, which reproduces good_robot's tokens;
         * otherwise the text has been cleaned of such white space. */
        span gap = take_run(&text, true);
        if (after_word && *(const char *)gap.data == ' ')
            gap = (span){(const char *)gap.data + 1, gap.size - 1};
        if (gap.size > 0)
            string_list_add(words, gap);
        if (text.size > 0)
            add_word(rules, take_run(&text, false), &lower, words);
    }
    buffer_free(&lower);
}

void tokenizer_encode(const tokenizer *rules, const vocabulary *vocab, split_text text, buffer *ids)
{
    buffer_clear(ids);
    if (rules->special_tokens)
        buffer_append(ids, &rules->start_id, sizeof rules->start_id);
    if (rules->kind == TOKENIZER_WORDPIECE) {
        wordpiece_encode(rules, vocab, text.instruction, ids);
    } else {
        FOR_EACH_STRING (word, text.words) {
            const int64_t index = vocabulary_find(vocab, span_of(word));
            const int32_t id =
                index < 0 ? rules->unknown_id : rules->first_word_id + (int32_t)index;
            buffer_append(ids, &id, sizeof id);
        }
    }
    if (rules->special_tokens)
        buffer_append(ids, &rules->end_id, sizeof rules->end_id);
}

size_t tokenizer_truncate(const tokenizer *rules, int32_t *ids, size_t count, size_t max_len)
{
    if (count > max_len && rules->special_tokens)
        ids[max_len - 1] = rules->end_id;
    return MIN(count, max_len);
}

navpack_status tokenizer_prepare(const tokenizer *rules, span text, tokenized *out,
                                 navpack_error *error)
{
    buffer_clear(&out->instruction);
    buffer_clear(&out->words);
    tokenizer_clean(rules, text, &out->instruction);
    tokenizer_split(rules, buffer_span(&out->instruction), &out->words);
    TRY(buffer_status(&out->instruction, error));
    return buffer_status(&out->words, error);
}

navpack_status tokenizer_run(const tokenizer *rules, const vocabulary *vocab, span text,
                             size_t max_len, tokenized *out, navpack_error *error)
{
    if (rules->kind == TOKENIZER_GIVEN)
        return FAIL_USAGE(error, "the pack's token ids were given, so navpack cannot encode text "
                                 "like them; use the tokenizer that made them");
    TRY(tokenizer_prepare(rules, text, out, error));
    tokenizer_encode(rules, vocab,
                     (split_text){buffer_span(&out->instruction), buffer_span(&out->words)},
                     &out->ids);
    const size_t kept = tokenizer_truncate(rules, BUFFER_ITEMS(&out->ids, int32_t),
                                           BUFFER_COUNT(&out->ids, int32_t), max_len);
    buffer_truncate(&out->ids, kept * sizeof(int32_t));
    buffer_truncate(&out->words, string_list_first(buffer_span(&out->words), max_len).size);
    return buffer_status(&out->ids, error);
}

void tokenized_free(tokenized *result)
{
    buffer_free(&result->instruction);
    buffer_free(&result->words);
    buffer_free(&result->ids);
}

const char *tokenizer_token(const tokenizer *rules, const vocabulary *vocab, int64_t id)
{
    if (id >= rules->first_word_id) {
        const size_t index = (size_t)(id - rules->first_word_id);
        return index < vocabulary_size(vocab) ? vocabulary_at(vocab, index)->word : NULL;
    }
    if (id >= 0 && id == rules->unknown_id)
        return VOCABULARY_UNKNOWN;
    return id == rules->padding_id ? VOCABULARY_PADDING : NULL;
}

navpack_status tokenizer_decode(const tokenizer *rules, const vocabulary *vocab, const int64_t *ids,
                                size_t count, buffer *out, navpack_error *error)
{
    const size_t marker = strlen(WORDPIECE_CONTINUATION);
    if (rules->kind == TOKENIZER_GIVEN && vocabulary_size(vocab) == 0)
        return FAIL_USAGE(error, "the pack's token ids were given without their words; decode them "
                                 "with the tokenizer that made them, or build with --vocab");
    for (const int64_t *id = ids; id < ids + count; id++) {
        const char *token = tokenizer_token(rules, vocab, *id);
        if (!token)
            return FAIL_USAGE(error, "no token has the id %" PRId64, *id);
        if (*id == rules->padding_id ||
            (rules->special_tokens && (*id == rules->start_id || *id == rules->end_id)))
            continue;
        const bool continues = tokenizer_is_foreign(rules) && out->size > 0 &&
                               strncmp(token, WORDPIECE_CONTINUATION, marker) == 0;
        buffer_put(out, out->size > 0 && !continues ? " " : "");
        buffer_put(out, continues ? token + marker : token);
    }
    return buffer_status(out, error);
}
