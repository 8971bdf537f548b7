#include "pack/pack.h"

#include <stdio.h>
#include <stdlib.h>

#include "codec/utf8.h"
#include "pack/side_file.h"

static navpack_status load(navpack_pack *pack, const char *path, navpack_error *error)
{
    if (!path)
        return FAIL_USAGE(error, "expected a pack's folder, found NULL");
    TRY(manifest_load(&pack->manifest, path, error));
    return side_file_read_vocabulary(pack->manifest, &pack->words, error);
}

navpack_status navpack_pack_open(navpack_pack **pack, const char *path, navpack_error *error)
{
    *pack = calloc(1, sizeof **pack);
    const navpack_status status = *pack ? load(*pack, path, error) : FAIL_MEMORY(error);
    if (status != NAVPACK_OK) {
        navpack_pack_close(*pack);
        *pack = NULL;
    }
    return status;
}

void navpack_pack_close(navpack_pack *pack)
{
    if (!pack)
        return;
    vocabulary_free(&pack->words);
    manifest_free(pack->manifest);
    free(pack);
}

const char *navpack_pack_split(const navpack_pack *pack, size_t index)
{
    return index < pack->manifest->split_count ? pack->manifest->splits[index].name : NULL;
}

int64_t navpack_pack_samples(const navpack_pack *pack, const char *split)
{
    const pack_split *entry;
    const navpack_status status = manifest_find_split(pack->manifest, split, &entry, NULL);
    return status == NAVPACK_OK ? (int64_t)entry->samples : -1;
}

int64_t navpack_pack_token_count(const navpack_pack *pack)
{
    return (int64_t)tokenizer_count(&pack->manifest->settings.tokenizer, &pack->words);
}

const char *navpack_pack_token(const navpack_pack *pack, int64_t id)
{
    return tokenizer_token(&pack->manifest->settings.tokenizer, &pack->words, id);
}

navpack_status navpack_pack_encode(const navpack_pack *pack, const char *text, int64_t *ids,
                                   size_t capacity, size_t *count, navpack_error *error)
{
    tokenized result = {0};
    *count = 0;
    TRY(utf8_check(span_of(text), error));
    const navpack_status status =
        tokenizer_run(&pack->manifest->settings.tokenizer, &pack->words, span_of(text),
                      (size_t)pack->manifest->settings.max_len, &result, error);
    if (status == NAVPACK_OK)
        *count = BUFFER_COUNT(&result.ids, int32_t);
    for (size_t i = 0; i < MIN(*count, capacity); i++)
        ids[i] = BUFFER_ITEMS(&result.ids, int32_t)[i];
    tokenized_free(&result);
    return status;
}

navpack_status navpack_pack_decode(const navpack_pack *pack, const int64_t *ids, size_t count,
                                   char *text, size_t capacity, size_t *length,
                                   navpack_error *error)
{
    buffer joined = {0};
    const navpack_status status = count == 0
                                      ? NAVPACK_OK
                                      : tokenizer_decode(&pack->manifest->settings.tokenizer,
                                                         &pack->words, ids, count, &joined, error);
    *length = joined.size;
    if (capacity > 0)
        snprintf(text, capacity, "%s", buffer_text(&joined));
    buffer_free(&joined);
    return status;
}

const char *navpack_pack_manifest(const navpack_pack *pack)
{
    return pack->manifest->text;
}
