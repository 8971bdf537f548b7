#include "source/record_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "codec/json_write.h"
#include "codec/utf8.h"
#include "text/unicode.h"

navpack_status record_optional(const value *record, const char *key, const value **out,
                               navpack_error *error)
{
    TRY(value_member(record, key, out, error));
    if (value_is_null_or_nan(*out))
        *out = NULL;
    return NAVPACK_OK;
}

navpack_status record_name(const value *item, arena *memory, const char **out, navpack_error *error)
{
    if (value_is(item, VALUE_NUMBER)) {
        /* pandas turns a column of integers into floats if a value is missing. To undo that, a
         * whole number such as 7.0 becomes the name "7". */
        *out = item->whole ? arena_format(memory, "%" PRId64, item->integer) : item->text;
    } else {
        const char *text;
        buffer composed = {0};
        TRY(value_text(item, &text, error));
        unicode_put_composed(&composed, utf8_trim(span_of(text)));
        *out = composed.failed ? NULL : arena_string(memory, buffer_text(&composed));
        buffer_free(&composed);
    }
    return *out ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status record_tags(const value *item, arena *memory, string_list *out, navpack_error *error)
{
    const bool is_list = item->kind == VALUE_LIST;
    for (size_t i = 0; i < (is_list ? item->count : 1); i++) {
        const value *member = is_list ? item->items[i] : item;
        const char *tag = "";
        if (!value_is_null_or_nan(member))
            TRY(record_name(member, memory, &tag, error));
        if (*tag)
            string_list_add(out, span_of(tag));
    }
    return buffer_status(out, error);
}

static int by_key(const void *a, const void *b)
{
    return strcmp((*(const value *const *)a)->text, (*(const value *const *)b)->text);
}

static navpack_status sort_and_check_keys(const value *item, navpack_error *error)
{
    const bool is_dict = item->kind == VALUE_DICT;
    if (is_dict && item->count > 0)
        qsort(item->items, item->count / 2, 2 * sizeof(value *), by_key);
    for (size_t i = 0; (is_dict || item->kind == VALUE_LIST) && i < item->count; i++) {
        if (is_dict && i % 2 == 0 && i > 0 && by_key(&item->items[i], &item->items[i - 2]) == 0)
            return FAIL_DATA(error, "the key \"%.80s\" appears twice", item->items[i]->text);
        TRY(sort_and_check_keys(item->items[i], error));
    }
    return NAVPACK_OK;
}

navpack_status record_meta(const value *item, buffer *out, navpack_error *error)
{
    TRY(value_expect(item, VALUE_DICT, error));
    TRY(sort_and_check_keys(item, error));
    json_value(&(json_writer){.out = out}, NULL, item);
    return buffer_status(out, error);
}
