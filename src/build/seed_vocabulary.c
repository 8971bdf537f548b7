/* The words that a build starts with. */
#include "build/run.h"
#include "decode/utf8.h"

#define REFERENCE_LIST "train/vocab.json"

/* A list of words may start with a bracket too, as BERT's does with "[PAD]". */
static bool looks_like_json(const char *text)
{
    static const char spaces[] = " \t\r\n";
    text += strspn(text, spaces);
    if (*text != '[' && *text != '{')
        return false;
    text += 1 + strspn(text + 1, spaces);
    return *text == '"' || *text == ']';
}

static navpack_status add_lines(build_run *run, char *text, size_t size, navpack_error *error)
{
    size_t number = 1;
    for (char *line = text, *end; line < text + size; line = end + 1, number++) {
        end = memchr(line, '\n', (size_t)(text + size - line));
        end = end ? end : text + size;
        const span word = utf8_trim((span){line, (size_t)(end - line)});
        TRY_AT(utf8_check(word, error), error, "line %zu", number);
        line += (const char *)word.data - line;
        line[word.size] = '\0';
        /* A list of all the ids starts with the two that every pack has. */
        const char *special = tokenizer_token(&run->rules, &run->words, (int64_t)number - 1);
        const bool implied =
            number <= (size_t)run->rules.first_word_id && strcmp(line, special) == 0;
        if (word.size > 0 && !implied)
            TRY_AT(vocabulary_add_new(&run->words, line, error), error, "line %zu", number);
    }
    return NAVPACK_OK;
}

static navpack_status read_list(build_run *run, const char *path, buffer *text,
                                navpack_error *error)
{
    TRY(text_file_read(path, text, error));
    const bool json = file_has_suffix(path, ".json") || looks_like_json(buffer_text(text));
    TRY_AT(json ? vocabulary_add_json(&run->words, buffer_span(text), error)
                : add_lines(run, text->data, text->size, error),
           error, "%s", path);
    return NAVPACK_OK;
}

static navpack_status seed(build_run *run, buffer *text, navpack_error *error)
{
    run->words_fixed = run->options.vocab != NULL;
    if (run->words_fixed)
        return read_list(run, run->options.vocab, text, error);

    /* On resume the reference's trainer copies this list over its checkpoint's, so a new order
     * would ruin the model. */
    file_path old;
    TRY(file_path_join(&old, run->options.out_path, REFERENCE_LIST, error));
    if (file_kind_of(old.text) == FILE_ABSENT)
        return NAVPACK_OK;
    TRY(read_list(run, old.text, text, error));
    summary_warn(run->result,
                 "%s: its %zu words come first, in its order, so that checkpoints keep their ids",
                 old.text, vocabulary_size(&run->words));
    return NAVPACK_OK;
}

navpack_status run_seed_vocabulary(build_run *run, navpack_error *error)
{
    buffer text = {0};
    run->rules =
        tokenizer_of_kind(run->options.source.compat ? TOKENIZER_COMPAT : TOKENIZER_WHITESPACE);
    const navpack_status status = seed(run, &text, error);
    buffer_free(&text);
    return status;
}
