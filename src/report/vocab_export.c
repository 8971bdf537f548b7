#include "report/vocab_export.h"

#include "decode/utf8.h"

static navpack_status write_lines(const navpack_pack *pack, buffer *out, navpack_error *error)
{
    for (size_t i = 0; i < vocabulary_size(&pack->words); i++) {
        const char *word = vocabulary_at(&pack->words, i)->word;
        if (!*word || utf8_trim(span_of(word)).size != strlen(word) || strchr(word, '\n'))
            return FAIL_DATA(
                error,
                "%s: word %zu is white space, which a line of text cannot hold; use --format json",
                pack->manifest->folder, i + 1);
        buffer_format(out, "%s\n", word);
    }
    return NAVPACK_OK;
}

navpack_status vocab_export(const navpack_pack *pack, const char *format, buffer *out,
                            navpack_error *error)
{
    if (strcmp(format, "json") == 0)
        vocabulary_write_json(&pack->words, out);
    else if (strcmp(format, "txt") == 0)
        TRY(write_lines(pack, out, error));
    else
        return FAIL_USAGE(error, "--format: expected json or txt, found \"%.80s\"", format);
    return buffer_status(out, error);
}
