#include "export/vocab_export.h"

#include <inttypes.h>

#include "codec/json_write.h"
#include "codec/utf8.h"
#include "text/wordpiece.h"

/* The txt and tsv formats. */

static void put_escaping_controls(buffer *out, int32_t code)
{
    if (code < 0x20 || (code >= 0x7f && code < 0xa0))
        buffer_format(out, "\\x%02x", (unsigned)code);
    else
        utf8_put(out, code);
}

static void put_line(buffer *out, const char *word, bool for_terminal)
{
    if (for_terminal) {
        for (const char *cursor = word, *end = word + strlen(word); cursor < end;)
            put_escaping_controls(out, utf8_next(&cursor, end));
    } else {
        buffer_put(out, word);
    }
    buffer_put_char(out, '\n');
}

static navpack_status write_txt(const navpack_pack *pack, bool for_terminal, buffer *out,
                                navpack_error *error)
{
    for (size_t i = 0; i < vocabulary_size(&pack->words); i++) {
        const char *word = vocabulary_at(&pack->words, i)->word;
        if (!*word || utf8_trim(span_of(word)).size != strlen(word) || strchr(word, '\n'))
            return FAIL_DATA(
                error,
                "%s: word %zu is white space, which a line of text cannot hold; use --format json",
                pack->manifest->folder, i + 1);
        put_line(out, word, for_terminal);
    }
    return NAVPACK_OK;
}

/* Appends a word as a TSV cell. A leading apostrophe keeps a spreadsheet from running the word as a
 * formula. Control characters are escaped, so that each row stays on one line. */
static void put_cell(buffer *out, const char *word)
{
    const bool quoted = strchr(word, '"') != NULL;
    buffer_put(out, quoted ? "\"" : "");
    buffer_put(out, *word && strchr("=+-@'", *word) ? "'" : "");
    for (const char *cursor = word, *end = word + strlen(word); cursor < end;) {
        const int32_t code = utf8_next(&cursor, end);
        if (code == '"')
            buffer_put(out, "\"\"");
        else
            put_escaping_controls(out, code);
    }
    buffer_put(out, quoted ? "\"" : "");
}

static void write_tsv(const navpack_pack *pack, buffer *out)
{
    buffer_put(out, "id\tword\tcount\n");
    for (int64_t id = 0; id < navpack_pack_token_count(pack); id++) {
        const int64_t index = id - pack->manifest->settings.tokenizer.first_word_id;
        buffer_format(out, "%" PRId64 "\t", id);
        put_cell(out, navpack_pack_token(pack, id));
        buffer_format(out, "\t%" PRIu64 "\n",
                      index < 0 ? 0 : vocabulary_at(&pack->words, (size_t)index)->count);
    }
}

/* The tokenizer format: a tokenizer.json for Hugging Face's `tokenizers` library. */

/* Regular expressions for Oniguruma, which `tokenizers` uses. They are escaped twice: once for JSON
 * and once for C. */
#define SPACES "[\\\\t-\\\\r\\\\x1c-\\\\x20\\\\x{85}\\\\p{Z}]+"
#define PUNCTUATION "[\\\\p{P}!-/:-@\\\\[-`{-~]"
#define WHOLE_WORD(text) "(?<![^ ])" text "(?![^ ])"
#define CASED "\\\\p{Cased}"
#define IGNORABLE "\\\\p{Case_Ignorable}"

/* `tokenizers` lower-cases one character at a time, so it never produces a final sigma. This
 * pattern matches a capital sigma at the end of a word, to replace it beforehand. */
#define FINAL_SIGMA "(?!" IGNORABLE ")" CASED IGNORABLE "*\\\\K\\u03a3(?!" IGNORABLE "*+" CASED ")"

#define REPLACE(pattern, text)                                                                     \
    "{\"type\": \"Replace\", \"pattern\": {\"Regex\": \"" pattern "\"}, \"content\": \"" text "\"" \
    "}"
#define SPLIT(pattern, behavior)                                                                   \
    "{\"type\": \"Split\", \"pattern\": {\"Regex\": \"" pattern "\"}, \"behavior\": \"" behavior   \
    "\", \"invert\": false}"

static void open_typed(json_writer *json, const char *key, const char *type)
{
    json_open(json, key, '{');
    json_text(json, "type", type);
}

static bool is_word(const navpack_pack *pack, const char *text)
{
    return vocabulary_find(&pack->words, span_of(text)) >= 0;
}

/* Returns the token's key in the "vocab" object. Keys must be unique, so <UNK> or <PAD> gets a
 * trailing space if an ordinary word has the same spelling. */
static const char *token_name(const navpack_pack *pack, int64_t id)
{
    const tokenizer *rules = &pack->manifest->settings.tokenizer;
    const char *token = navpack_pack_token(pack, id);
    if (id >= rules->first_word_id || !is_word(pack, token))
        return token;
    return id == rules->unknown_id ? VOCABULARY_UNKNOWN " " : VOCABULARY_PADDING " ";
}

static void write_normalizer(json_writer *json, const navpack_pack *pack)
{
    const tokenizer *rules = &pack->manifest->settings.tokenizer;
    open_typed(json, "normalizer", "Sequence");
    json_open(json, "normalizers", '[');
    json_raw(json, NULL, REPLACE(SPACES, " "));
    json_raw(json, NULL, "{\"type\": \"NFC\"}");
    if (rules->kind == TOKENIZER_WORDPIECE) {
        open_typed(json, NULL, "BertNormalizer");
        json_bool(json, "clean_text", true);
        json_bool(json, "handle_chinese_chars", true);
        json_text(json, "strip_accents", NULL);
        json_bool(json, "lowercase", !rules->cased);
        json_close(json, '}');
    } else if (!rules->cased) {
        json_raw(json, NULL, REPLACE(FINAL_SIGMA, "\\u03c2"));
        json_raw(json, NULL, "{\"type\": \"Lowercase\"}");
    } else if (rules->kind == TOKENIZER_WHITESPACE && !is_word(pack, VOCABULARY_PADDING)) {
        /* A literal <PAD> in a text must be encoded as an unknown word, not as padding. Replace it
         * with a tab, which is in no word of the vocabulary. */
        json_raw(json, NULL, REPLACE(WHOLE_WORD(VOCABULARY_PADDING), "\\t"));
    }
    json_close(json, ']');
    json_close(json, '}');
}

static const char *pre_tokenizer_of(tokenizer_kind kind)
{
    switch (kind) {
    case TOKENIZER_WORDPIECE: return "{\"type\": \"BertPreTokenizer\"}";
    case TOKENIZER_WORDS:
        return "{\"type\": \"Sequence\", \"pretokenizers\": [" SPLIT(" ", "Removed") ", " SPLIT(
            PUNCTUATION, "Isolated") "]}";
    default: return SPLIT(" ", "Removed");
    }
}

static void write_added_tokens(json_writer *json, const navpack_pack *pack)
{
    static const char *const false_flags[] = {"single_word", "lstrip", "rstrip", "normalized"};
    json_open(json, "added_tokens", '[');
    for (size_t i = 0;
         i < SPECIALS && pack->manifest->settings.tokenizer.kind == TOKENIZER_WORDPIECE; i++) {
        const int64_t id = vocabulary_find(&pack->words, span_of(wordpiece_specials[i]));
        if (id < 0)
            continue;
        json_open(json, NULL, '{');
        json_integer(json, "id", id);
        json_text(json, "content", wordpiece_specials[i]);
        json_bool(json, "special", true);
        for (size_t flag = 0; flag < COUNT_OF(false_flags); flag++)
            json_bool(json, false_flags[flag], false);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_token_and_id(json_writer *json, const char *key, const navpack_pack *pack,
                               int32_t id)
{
    json_open(json, key, '[');
    json_text(json, NULL, navpack_pack_token(pack, id));
    json_integer(json, NULL, id);
    json_close(json, ']');
}

static void write_model(json_writer *json, const navpack_pack *pack)
{
    const tokenizer *rules = &pack->manifest->settings.tokenizer;
    const bool pieces = rules->kind == TOKENIZER_WORDPIECE;
    json_raw(json, "decoder",
             pieces ? "{\"type\": \"WordPiece\", \"prefix\": \"" WORDPIECE_CONTINUATION
                      "\", \"cleanup\": false}"
                    : "null");
    open_typed(json, "model", pieces ? "WordPiece" : "WordLevel");
    json_text(json, "unk_token", token_name(pack, rules->unknown_id));
    if (pieces) {
        json_text(json, "continuing_subword_prefix", WORDPIECE_CONTINUATION);
        json_integer(json, "max_input_chars_per_word", WORDPIECE_MAX_WORD_CHARS);
    }
    json_open(json, "vocab", '{');
    for (int64_t id = 0; id < navpack_pack_token_count(pack); id++)
        json_integer(json, token_name(pack, id), id);
    json_close(json, '}');
    json_close(json, '}');
}

/* Appends a tokenizer.json with which Hugging Face's `tokenizers` gives the same ids as the
 * pack. */
static navpack_status write_tokenizer_json(const navpack_pack *pack, buffer *out,
                                           navpack_error *error)
{
    const tokenizer *rules = &pack->manifest->settings.tokenizer;
    if (rules->compat)
        return FAIL_DATA(error,
                         "%s: a tokenizer.json cannot give the ids of a pack built with --compat, "
                         "where white space can be a word",
                         pack->manifest->folder);
    json_writer json = {.out = out, .indented_levels = 3};
    json_open(&json, NULL, '{');
    json_text(&json, "version", "1.0");
    json_open(&json, "truncation", '{');
    json_text(&json, "direction", "Right");
    json_integer(&json, "max_length", pack->manifest->settings.max_len);
    json_text(&json, "strategy", "LongestFirst");
    json_integer(&json, "stride", 0);
    json_close(&json, '}');
    json_text(&json, "padding", NULL);
    write_added_tokens(&json, pack);
    write_normalizer(&json, pack);
    json_raw(&json, "pre_tokenizer", pre_tokenizer_of(rules->kind));
    if (rules->special_tokens) {
        open_typed(&json, "post_processor", "BertProcessing");
        write_token_and_id(&json, "sep", pack, rules->end_id);
        write_token_and_id(&json, "cls", pack, rules->start_id);
        json_close(&json, '}');
    }
    write_model(&json, pack);
    json_close(&json, '}');
    buffer_put_char(out, '\n');
    return buffer_status(out, error);
}

navpack_status vocab_export(const navpack_pack *pack, const char *format, bool for_terminal,
                            buffer *out, navpack_error *error)
{
    if (strcmp(format, "json") == 0)
        vocabulary_write_json(&pack->words, out);
    else if (strcmp(format, "txt") == 0)
        TRY(write_txt(pack, for_terminal, out, error));
    else if (strcmp(format, "tsv") == 0)
        write_tsv(pack, out);
    else if (strcmp(format, "tokenizer") == 0)
        TRY(write_tokenizer_json(pack, out, error));
    else
        return FAIL_USAGE(error, "--format: expected json, txt, tsv or tokenizer, found \"%.80s\"",
                          format);
    return buffer_status(out, error);
}
