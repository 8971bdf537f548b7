/* Reads the names, tags and meta of a JSON entry, and normalises them, so that different ways of
 * writing the same value give the same pack. */
#ifndef SOURCE_RECORD_TEXT_H
#define SOURCE_RECORD_TEXT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "codec/value.h"
#include "text/string_list.h"

/* Like value_member, but also treats NaN as absent, because pandas writes NaN for a missing
 * value. */
MUST_USE navpack_status record_optional(const value *record, const char *key, const value **out,
                                        navpack_error *error);

/* Returns the first item of a list. Returns NULL for an empty list, any other value, or NULL. */
static inline const value *record_first_item(const value *list)
{
    return value_is(list, VALUE_LIST) && list->count > 0 ? list->items[0] : NULL;
}

/* Reads a name, such as an id. Text is trimmed and put in Unicode's composed form. A number is
 * converted to text. */
MUST_USE navpack_status record_name(const value *item, arena *memory, const char **out,
                                    navpack_error *error);

/* Appends the tags in `item`, which is one name or a list of names. Null, NaN and empty names are
 * left out. */
MUST_USE navpack_status record_tags(const value *item, arena *memory, string_list *out,
                                    navpack_error *error);

/* Appends an object as JSON with sorted keys. This sorts the keys within `item` too. */
MUST_USE navpack_status record_meta(const value *item, buffer *out, navpack_error *error);

#endif
