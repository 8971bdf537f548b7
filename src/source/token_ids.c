#include "source/token_ids.h"

#include <inttypes.h>

#include "source/record_text.h"

const char *const token_id_keys[] = {"instr_encodings",    "instr_encoding", "instr_enc",
                                     "instruction_tokens", "token_ids",      NULL};

/* Returns the first of the keys that holds a list, or NULL. */
static const char *find_key(const value *object)
{
    const char *const *key = token_id_keys;
    while (*key && !value_is(value_peek(object, *key), VALUE_LIST))
        key++;
    return *key;
}

static bool is_nested(const value *list)
{
    return value_is(record_first_item(list), VALUE_LIST);
}

size_t token_ids_count(const value *object)
{
    const char *key = find_key(object);
    const value *list = key ? value_peek(object, key) : NULL;
    return !list ? 0 : is_nested(list) ? list->count : 1;
}

static navpack_status read_list(const value *list, arena *memory, span *out, navpack_error *error)
{
    TRY(value_expect(list, VALUE_LIST, error));
    int32_t *ids = arena_alloc(memory, list->count + 1, sizeof *ids);
    if (!ids)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < list->count; i++) {
        int64_t id;
        TRY_AT(value_integer(list->items[i], &id, error), error, "token %zu", i + 1);
        if (id < 0 || id > LIMIT_TOKEN_ID)
            return FAIL_DATA(error, "token %zu: expected an id from 0 to %d, found %" PRId64, i + 1,
                             LIMIT_TOKEN_ID, id);
        ids[i] = (int32_t)id;
    }
    *out = (span){ids, list->count * sizeof *ids};
    return NAVPACK_OK;
}

navpack_status token_ids_read(const source *corpus, const value *object, size_t index, size_t count,
                              arena *memory, sample *item, navpack_error *error)
{
    const char *key = find_key(object);
    if (!corpus->options.given_tokens) {
        item->losses |= key ? HINT_TOKEN_IDS : 0;
        return NAVPACK_OK;
    }
    if (!key)
        return FAIL_DATA(error, "--tokenizer given needs a list of token ids, as \"token_ids\", "
                                "\"instr_encoding\", \"instr_encodings\" or VLN-CE's "
                                "\"instruction_tokens\", and there is none");
    const value *list;
    TRY(value_require(object, key, &list, error));
    if (token_ids_count(object) != count)
        return FAIL_DATA(error, "\"%s\" has ids for %zu instructions, but there are %zu", key,
                         token_ids_count(object), count);
    TRY_AT(read_list(is_nested(list) ? list->items[index] : list, memory, &item->token_ids, error),
           error, "\"%s\"", key);
    return NAVPACK_OK;
}

navpack_status token_ids_find_text(const source *corpus, const value *object, const char *key,
                                   const value **out, navpack_error *error)
{
    if (corpus->options.given_tokens)
        return record_optional(object, key, out, error);
    const navpack_status status = value_require(object, key, out, error);
    if (status != NAVPACK_OK && find_key(object))
        error_append(error, "; --tokenizer given takes its \"%s\" in place of text",
                     find_key(object));
    return status;
}
