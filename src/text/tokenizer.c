#include "text/tokenizer.h"

#include "decode/utf8.h"
#include "text/unicode.h"
#include "text/words.h"

const char *const tokenizer_names[] = {
    [TOKENIZER_WHITESPACE] = "whitespace", [TOKENIZER_COMPAT] = "compat", NULL};

tokenizer tokenizer_of_kind(tokenizer_kind kind)
{
    return (tokenizer){.kind = kind, .unknown_id = 0, .padding_id = 1, .first_word_id = 2};
}

/* Takes the longest run of white space, or of anything else, off the front of `*text`. */
static span take_run(span *text, bool spaces)
{
    const char *start = text->data, *end = start + text->size, *at = start;
    for (const char *next = at; at < end && utf8_is_space(utf8_next(&next, end)) == spaces;)
        at = next;
    *text = (span){at, (size_t)(end - at)};
    return (span){start, (size_t)(at - start)};
}

void tokenizer_clean(const tokenizer *rules, span text, buffer *out)
{
    if (rules->kind == TOKENIZER_COMPAT) {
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

void tokenizer_split(const tokenizer *rules, span text, buffer *words)
{
    (void)rules;
    for (bool after_word = false; text.size > 0; after_word = true) {
        /* One space after a word only ends it. A cleaned text has no other white space. */
        span gap = take_run(&text, true);
        if (after_word && *(const char *)gap.data == ' ')
            gap = (span){(const char *)gap.data + 1, gap.size - 1};
        if (gap.size > 0)
            words_add(words, gap);
        if (text.size > 0) {
            unicode_put_lower(words, take_run(&text, false));
            buffer_put_char(words, '\0');
        }
    }
}

size_t tokenizer_encode(const tokenizer *rules, const vocabulary *known, span words, size_t max_len,
                        buffer *ids)
{
    buffer_clear(ids);
    const span kept = words_first(words, max_len);
    FOR_EACH_WORD (word, kept) {
        const int64_t place = vocabulary_find(known, span_of(word));
        const int32_t id = place < 0 ? rules->unknown_id : rules->first_word_id + (int32_t)place;
        buffer_append(ids, &id, sizeof id);
    }
    return words_count(words);
}

const char *tokenizer_token(const tokenizer *rules, const vocabulary *known, int64_t id)
{
    if (id >= rules->first_word_id) {
        const size_t place = (size_t)(id - rules->first_word_id);
        return place < vocabulary_size(known) ? vocabulary_at(known, place)->word : NULL;
    }
    if (id == rules->unknown_id)
        return VOCABULARY_UNKNOWN;
    return id == rules->padding_id ? VOCABULARY_PADDING : NULL;
}
