#include "export/vocab_export.h"

#include <inttypes.h>

#include "codec/utf8.h"
#include "export/tokenizer_json.h"

static void put_visible(buffer *out, int32_t code)
{
    if (code < 0x20 || (code >= 0x7f && code < 0xa0))
        buffer_format(out, "\\x%02x", (unsigned)code);
    else
        utf8_put(out, code);
}

static void put_line(buffer *out, const char *word, bool for_terminal)
{
    if (for_terminal) {
        for (const char *at = word, *end = word + strlen(word); at < end;)
            put_visible(out, utf8_next(&at, end));
    } else {
        buffer_put(out, word);
    }
    buffer_put_char(out, '\n');
}

static navpack_status write_lines(const navpack_pack *pack, bool for_terminal, buffer *out,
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

/* An apostrophe keeps a spreadsheet from running a word as a formula. Controls are spelled out, so
 * that a row stays one line. */
static void put_cell(buffer *out, const char *word)
{
    const bool quoted = strchr(word, '"') != NULL;
    buffer_put(out, quoted ? "\"" : "");
    buffer_put(out, *word && strchr("=+-@'", *word) ? "'" : "");
    for (const char *at = word, *end = word + strlen(word); at < end;) {
        const int32_t code = utf8_next(&at, end);
        if (code == '"')
            buffer_put(out, "\"\"");
        else
            put_visible(out, code);
    }
    buffer_put(out, quoted ? "\"" : "");
}

static void write_table(const navpack_pack *pack, buffer *out)
{
    buffer_put(out, "id\tword\tcount\n");
    for (int64_t id = 0; id < navpack_pack_token_count(pack); id++) {
        const int64_t place = id - pack->manifest->settings.tokenizer.first_word_id;
        buffer_format(out, "%" PRId64 "\t", id);
        put_cell(out, navpack_pack_token(pack, id));
        buffer_format(out, "\t%" PRIu64 "\n",
                      place < 0 ? 0 : vocabulary_at(&pack->words, (size_t)place)->count);
    }
}

navpack_status vocab_export(const navpack_pack *pack, const char *format, bool for_terminal,
                            buffer *out, navpack_error *error)
{
    if (strcmp(format, "json") == 0)
        vocabulary_write_json(&pack->words, out);
    else if (strcmp(format, "txt") == 0)
        TRY(write_lines(pack, for_terminal, out, error));
    else if (strcmp(format, "tsv") == 0)
        write_table(pack, out);
    else if (strcmp(format, "tokenizer") == 0)
        TRY(tokenizer_json_export(pack, out, error));
    else
        return FAIL_USAGE(error, "--format: expected json, txt, tsv or tokenizer, found \"%.80s\"",
                          format);
    return buffer_status(out, error);
}
