#include "pack/side_file.h"

#include "codec/json.h"
#include "codec/json_write.h"

navpack_status side_file_write(manifest *pack, side_file which, const char *folder,
                               const buffer *contents, navpack_error *error)
{
    file_path path;
    const span bytes = buffer_span(contents);
    TRY(buffer_status(contents, error));
    TRY(file_path_join(&path, folder, side_file_names[which], error));
    pack->side_files[which] = (pack_file){.name = side_file_names[which],
                                          .bytes = bytes.size,
                                          .checksum = digest_of(bytes.data, bytes.size)};
    return file_write(path.text, &bytes, 1, error);
}

navpack_status side_file_read(const manifest *pack, side_file which, buffer *out,
                              navpack_error *error)
{
    file_path path;
    TRY(file_path_join(&path, pack->data_folder, side_file_names[which], error));
    TRY(file_read(path.text, out, error));
    if (!digest_matches(digest_of(buffer_text(out), out->size), pack->side_files[which].checksum))
        return FAIL_DATA(error, "%s: the file is damaged: it fails its checksum", path.text);
    return NAVPACK_OK;
}

static navpack_status write_words(manifest *pack, const char *folder, const vocabulary *words,
                                  buffer *text, navpack_error *error)
{
    vocabulary_write_json(words, text);
    TRY(side_file_write(pack, SIDE_VOCAB, folder, text, error));

    buffer_clear(text);
    json_writer json = {.out = text};
    json_open(&json, NULL, '[');
    for (size_t i = 0; i < vocabulary_size(words); i++)
        json_count(&json, NULL, vocabulary_at(words, i)->count);
    json_close(&json, ']');
    buffer_put_char(text, '\n');
    return side_file_write(pack, SIDE_WORD_COUNTS, folder, text, error);
}

navpack_status side_file_write_vocabulary(manifest *pack, const char *folder,
                                          const vocabulary *words, navpack_error *error)
{
    buffer text = {0};
    const navpack_status status = write_words(pack, folder, words, &text, error);
    buffer_free(&text);
    return status;
}

static navpack_status parse_counts(span text, arena *memory, vocabulary *words,
                                   navpack_error *error)
{
    const value *counts;
    TRY(json_parse(text, JSON_START, memory, &counts, error));
    if (!value_is(counts, VALUE_LIST) || counts->count != vocabulary_size(words))
        return FAIL_DATA(error, "expected one count for each word");
    for (size_t i = 0; i < counts->count; i++) {
        int64_t count;
        TRY(value_integer(counts->items[i], &count, error));
        vocabulary_at(words, i)->count = (uint64_t)count;
    }
    return NAVPACK_OK;
}

static navpack_status read_words(const manifest *pack, vocabulary *words, buffer *text,
                                 arena *memory, navpack_error *error)
{
    TRY(side_file_read(pack, SIDE_VOCAB, text, error));
    TRY_AT(vocabulary_add_json(words, buffer_span(text), error), error, "%s/%s", pack->data_folder,
           side_file_names[SIDE_VOCAB]);
    TRY(side_file_read(pack, SIDE_WORD_COUNTS, text, error));
    TRY_AT(parse_counts(buffer_span(text), memory, words, error), error, "%s/%s", pack->data_folder,
           side_file_names[SIDE_WORD_COUNTS]);
    return NAVPACK_OK;
}

navpack_status side_file_read_vocabulary(const manifest *pack, vocabulary *words,
                                         navpack_error *error)
{
    buffer text = {0};
    arena memory = {0};
    const navpack_status status = read_words(pack, words, &text, &memory, error);
    arena_free(&memory);
    buffer_free(&text);
    return status;
}
