#include "build/seed_vocabulary.h"

#include "codec/text_file.h"
#include "codec/utf8.h"
#include "pack/side_file.h"
#include "text/wordpiece.h"

#define REFERENCE_LIST "train/vocab.json"

/* The first character is not enough to recognise JSON: a plain list of words may also start with a
 * bracket, as BERT's does with "[PAD]". */
static bool looks_like_json(const char *text)
{
    static const char spaces[] = " \t\r\n";
    text += strspn(text, spaces);
    if (*text != '[' && *text != '{')
        return false;
    text += 1 + strspn(text + 1, spaces);
    return *text == '"' || *text == ']';
}

/* Adds one word for each line of `text`, which is modified. */
static navpack_status add_lines(build_run *run, char *text, size_t size, navpack_error *error)
{
    const char line_end = text_line_end((span){text, size});
    size_t number = 1;
    for (char *line = text, *end; line < text + size; line = end + 1, number++) {
        end = memchr(line, line_end, (size_t)(text + size - line));
        end = end ? end : text + size;
        /* A foreign token's id is its line index, so no line may be trimmed or skipped. */
        const bool exact = tokenizer_is_foreign(&run->rules);
        const span whole = {line, (size_t)(end - line) - (end > line && end[-1] == '\r')};
        const span word = exact ? whole : utf8_trim(whole);
        if (exact && word.size == 0 && end + strspn(end, "\r\n") < text + size)
            return FAIL_DATA(error, "line %zu is empty", number);
        TRY_AT(utf8_check(word, error), error, "line %zu", number);
        line += (const char *)word.data - line;
        line[word.size] = '\0';
        /* A list of all tokens by id starts with the two special tokens that every pack already
         * has. Do not add those as words. */
        const char *special = tokenizer_token(&run->rules, &run->words, (int64_t)number - 1);
        const bool implied =
            !exact && number <= (size_t)run->rules.first_word_id && strcmp(line, special) == 0;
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
    const navpack_status status = json ? vocabulary_add_json(&run->words, buffer_span(text), error)
                                       : add_lines(run, text->data, text->size, error);
    if (status != NAVPACK_OK)
        error_prefix(error, "%s", path);
    return text_file_explain(path, status, error);
}

/* Takes the vocabulary of another pack. The words only make sense with the tokenizer that produced
 * them, so the pack's tokenizer is adopted too. */
static navpack_status adopt_pack(build_run *run, const manifest *other, const char *name,
                                 navpack_error *error)
{
    build_options *options = &run->options;
    const tokenizer *rules = &other->settings.tokenizer;
    const bool omits_special_tokens = rules->kind == TOKENIZER_WORDPIECE && !rules->special_tokens;
    if ((options_given(options, &options->tokenizer) && options->tokenizer != rules->kind) ||
        (options_given(options, &options->cased) && options->cased != rules->cased) ||
        (options_given(options, &options->no_special_tokens) &&
         rules->kind == TOKENIZER_WORDPIECE && options->no_special_tokens != omits_special_tokens))
        return FAIL_USAGE(error,
                          "%s: the pack was built with another tokenizer (%s); leave out "
                          "--tokenizer, --cased and --no-special-tokens to use it",
                          name, tokenizer_names[rules->kind]);
    if (rules->compat != options->source.compat)
        summary_warn(run->result,
                     "%s was built %s --compat, so some texts will tokenize differently", name,
                     rules->compat ? "with" : "without");
    run->rules = *rules;
    run->rules.given_count = 0;
    options->source.given_tokens = rules->kind == TOKENIZER_GIVEN;
    if (options->source.given_tokens && !options_given(options, &options->pad_id))
        options->pad_id = rules->padding_id;
    run->rules.compat = options->source.compat;
    options->tokenizer = rules->kind;
    options->cased = rules->cased;
    options->no_special_tokens |= omits_special_tokens;
    TRY(side_file_read_vocabulary(other, &run->words, error));
    for (size_t i = 0; i < vocabulary_size(&run->words); i++)
        vocabulary_at(&run->words, i)->count = 0;
    return NAVPACK_OK;
}

static navpack_status read_fixed(build_run *run, const char *path, buffer *text,
                                 navpack_error *error)
{
    if (file_kind_of(path) == FILE_FOLDER || file_is_url(path)) {
        manifest *other;
        TRY(manifest_load(&other, path, error));
        const navpack_status status = adopt_pack(run, other, path, error);
        manifest_free(other);
        return status;
    }
    TRY(read_list(run, path, text, error));
    if (run->rules.kind == TOKENIZER_WORDPIECE)
        TRY_AT(wordpiece_set_special_ids(&run->rules, &run->words, error), error, "%s", path);
    return NAVPACK_OK;
}

static navpack_status seed(build_run *run, buffer *text, navpack_error *error)
{
    run->words_fixed = run->options.vocab != NULL;
    if (run->words_fixed)
        return read_fixed(run, run->options.vocab, text, error);
    if (run->like) {
        run->words_fixed = tokenizer_is_foreign(&run->like->settings.tokenizer);
        return adopt_pack(run, run->like, run->like->folder, error);
    }
    if (run->rules.kind == TOKENIZER_GIVEN)
        return NAVPACK_OK;

    /* Keep the order of the reference script's word list, if it left one. On resume, the reference
     * trainer copies that list over its checkpoint's, so a new order would ruin the model. */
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

static navpack_status prepare_given_ids(build_run *run, navpack_error *error)
{
    const build_options *options = &run->options;
    if (run->rules.kind != TOKENIZER_GIVEN)
        return options->pad_id == 0 ? NAVPACK_OK
                                    : FAIL_USAGE(error, "--pad-id is for --tokenizer given");
    if (options->min_count > 1)
        return FAIL_USAGE(error, "--min-count cannot change token ids that are given");
    run->words_fixed = true;
    run->rules.padding_id = (int32_t)options->pad_id;
    run->rules.given_count = (int32_t)vocabulary_size(&run->words);
    if (run->rules.given_count > 0 && options->pad_id >= run->rules.given_count)
        return FAIL_USAGE(error, "--pad-id must be below the %d tokens of %s",
                          run->rules.given_count,
                          options->vocab ? options->vocab : run->like->folder);
    return NAVPACK_OK;
}

navpack_status seed_vocabulary(build_run *run, navpack_error *error)
{
    const build_options *options = &run->options;
    const bool is_wordpiece = options->tokenizer == TOKENIZER_WORDPIECE;
    if (is_wordpiece && !options->vocab && !run->like)
        return FAIL_USAGE(error,
                          "--tokenizer wordpiece needs --vocab, with a BERT model's vocab.txt");
    if (options->vocab && options->min_count > 1)
        return FAIL_USAGE(error, "--min-count cannot change the list that --vocab fixes");
    run->rules = tokenizer_of_kind((tokenizer_kind)options->tokenizer);
    run->rules.compat = options->source.compat;
    run->rules.cased = options->cased;
    run->rules.special_tokens = is_wordpiece && !options->no_special_tokens;

    buffer text = {0};
    const navpack_status status = seed(run, &text, error);
    buffer_free(&text);
    TRY(status);
    if (options->no_special_tokens && run->rules.kind != TOKENIZER_WORDPIECE)
        return FAIL_USAGE(error, "--no-special-tokens is for --tokenizer wordpiece");
    if (run->rules.special_tokens && options->max_len < 2)
        return FAIL_USAGE(error, "--max-len 1 has no room for [CLS] and [SEP]");
    return prepare_given_ids(run, error);
}
