#include "export/tokenizer_json.h"

#include "codec/json_write.h"
#include "text/wordpiece.h"

/* Patterns for Oniguruma, written as the insides of JSON strings. */
#define SPACES "[\\\\t-\\\\r\\\\x1c-\\\\x20\\\\x{85}\\\\p{Z}]+"
#define PUNCTUATION "[\\\\p{P}!-/:-@\\\\[-`{-~]"
#define WHOLE_WORD(text) "(?<![^ ])" text "(?![^ ])"
#define CASED "\\\\p{Cased}"
#define IGNORABLE "\\\\p{Case_Ignorable}"

/* The library lower-cases one character at a time, so a sigma that ends a word is changed first. */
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

/* Names must differ, so <UNK> and <PAD> take a space where a word has their spelling. */
static const char *name_of(const navpack_pack *pack, int64_t id)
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
        /* In a text this is an unknown word like any other, and no word holds a tab. */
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
    static const char *const unset[] = {"single_word", "lstrip", "rstrip", "normalized"};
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
        for (size_t flag = 0; flag < COUNT_OF(unset); flag++)
            json_bool(json, unset[flag], false);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_pair(json_writer *json, const char *key, const navpack_pack *pack, int32_t id)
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
    json_text(json, "unk_token", name_of(pack, rules->unknown_id));
    if (pieces) {
        json_text(json, "continuing_subword_prefix", WORDPIECE_CONTINUATION);
        json_integer(json, "max_input_chars_per_word", WORDPIECE_LONGEST_WORD);
    }
    json_open(json, "vocab", '{');
    for (int64_t id = 0; id < navpack_pack_token_count(pack); id++)
        json_integer(json, name_of(pack, id), id);
    json_close(json, '}');
    json_close(json, '}');
}

navpack_status tokenizer_json_export(const navpack_pack *pack, buffer *out, navpack_error *error)
{
    const tokenizer *rules = &pack->manifest->settings.tokenizer;
    if (rules->compat)
        return FAIL_DATA(error,
                         "%s: a tokenizer.json cannot give the ids of a pack built with --compat, "
                         "where white space can be a word",
                         pack->manifest->folder);
    json_writer json = {.out = out, .spread = 3};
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
        write_pair(&json, "sep", pack, rules->end_id);
        write_pair(&json, "cls", pack, rules->start_id);
        json_close(&json, '}');
    }
    write_model(&json, pack);
    json_close(&json, '}');
    buffer_put_char(out, '\n');
    return buffer_status(out, error);
}
