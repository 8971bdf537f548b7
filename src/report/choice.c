#include "report/choice.h"

#include "codec/utf8.h"
#include "dataset/pack_split.h"
#include "dataset/selection.h"

typedef struct search {
    vocabulary ids;     /* each entry's count is the number of samples with that id */
    vocabulary phrases; /* as put_phrase writes them */
    buffer tags;        /* of const char *, ending in NULL; or empty */
    tokenized text;
    buffer phrase;
    const pack_split *split;
    buffer *out;
} search;

/* Writes a text's words in lower case to `state->phrase`, each between two spaces. Punctuation
 * becomes a word of its own, so that " left " is found in "Turn left.". */
static navpack_status put_phrase(search *state, span text, navpack_error *error)
{
    const tokenizer rules = tokenizer_of_kind(TOKENIZER_WORDS);
    TRY(tokenizer_prepare(&rules, text, &state->text, error));
    const string_list_view words = buffer_span(&state->text.words);
    buffer_clear(&state->phrase);
    buffer_put_char(&state->phrase, ' ');
    FOR_EACH_STRING (word, words)
        buffer_format(&state->phrase, "%s ", word);
    return buffer_status(&state->phrase, error);
}

static navpack_status visit(const selected_sample *sample, void *context, navpack_error *error)
{
    search *state = context;
    const int64_t id = vocabulary_find(&state->ids, sample->cells[FIELD_ID]);
    if (id >= 0)
        vocabulary_at(&state->ids, (size_t)id)->count++;
    else if (vocabulary_size(&state->ids) > 0)
        return NAVPACK_OK;

    bool has_word = vocabulary_size(&state->phrases) == 0;
    if (!has_word)
        TRY(put_phrase(state, sample->cells[FIELD_INSTRUCTION], error));
    for (size_t i = 0; !has_word && i < vocabulary_size(&state->phrases); i++)
        has_word = strstr(state->phrase.data, vocabulary_at(&state->phrases, i)->word) != NULL;
    if (has_word)
        buffer_append(state->out, &(chosen_sample){state->split, sample->number},
                      sizeof(chosen_sample));
    return buffer_status(state->out, error);
}

static navpack_status search_split(search *state, const manifest *pack, navpack_error *error)
{
    const sample_walk walk = {
        {[FIELD_ID] = true, [FIELD_INSTRUCTION] = state->phrases.entries.size > 0},
        visit,
        state,
        NULL};
    const selection tagged = {.tags = state->tags.size ? BUFFER_ITEMS(&state->tags, const char *)
                                                       : NULL};
    return pack_split_walk(pack, state->split->name, &tagged, &walk, error);
}

static navpack_status prepare(search *state, const sample_choice *choice, navpack_error *error)
{
    const string_list_view ids = buffer_span(&choice->ids), tags = buffer_span(&choice->tags),
                           words = buffer_span(&choice->words);
    if (choice->ids.failed || choice->tags.failed || choice->words.failed)
        return FAIL_MEMORY(error);
    FOR_EACH_STRING (id, ids)
        TRY(vocabulary_add(&state->ids, span_of(id), 0, error));
    FOR_EACH_STRING (word, words) {
        if (utf8_check(span_of(word), NULL) != NAVPACK_OK || utf8_trim(span_of(word)).size == 0)
            return FAIL_USAGE(error, "--word needs a word or a phrase, as UTF-8 text");
        TRY(put_phrase(state, span_of(word), error));
        TRY(vocabulary_add(&state->phrases, buffer_span(&state->phrase), 0, error));
    }
    FOR_EACH_STRING (tag, tags)
        buffer_append(&state->tags, (const void *)&tag, sizeof tag);
    if (tags.size > 0)
        buffer_append(&state->tags, (const void *)&(const char *){NULL}, sizeof(char *));
    return buffer_status(&state->tags, error);
}

static navpack_status find(search *state, const manifest *pack, const pack_split *only,
                           navpack_error *error)
{
    for (state->split = pack->splits; state->split < pack->splits + pack->split_count;
         state->split++) {
        if (!only || state->split == only)
            TRY(search_split(state, pack, error));
    }
    for (size_t i = 0; i < vocabulary_size(&state->ids); i++) {
        const vocabulary_entry *id = vocabulary_at(&state->ids, i);
        if (id->count == 0)
            return FAIL_USAGE(error, "%s: no sample of %s%s has the id \"%.80s\"", pack->folder,
                              only ? only->name : "the pack",
                              state->tags.size ? " with those tags" : "", id->word);
    }
    return NAVPACK_OK;
}

navpack_status choice_find(const sample_choice *choice, const manifest *pack,
                           const pack_split *split, buffer *out, navpack_error *error)
{
    search state = {.out = out};
    navpack_status status = prepare(&state, choice, error);
    if (status == NAVPACK_OK)
        status = find(&state, pack, split, error);
    vocabulary_free(&state.ids);
    vocabulary_free(&state.phrases);
    buffer_free(&state.tags);
    tokenized_free(&state.text);
    buffer_free(&state.phrase);
    return status;
}

void choice_free(sample_choice *choice)
{
    buffer_free(&choice->ids);
    buffer_free(&choice->tags);
    buffer_free(&choice->words);
}
