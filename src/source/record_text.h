/* A record's names, tags and meta, each brought to one form however it was written. */
#ifndef SOURCE_RECORD_TEXT_H
#define SOURCE_RECORD_TEXT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "codec/value.h"

/* As value_member, but NaN, which pandas writes for a gap, is absent too. */
MUST_USE navpack_status record_optional(const value *record, const char *key, const value **out,
                                        navpack_error *error);

/* Returns the first item of a list. Returns NULL for an empty list, any other value, or NULL. */
static inline const value *record_first_item(const value *list)
{
    return value_is(list, VALUE_LIST) && list->count > 0 ? list->items[0] : NULL;
}

/* Text, trimmed and composed, or a number as text. */
MUST_USE navpack_status record_name(const value *item, arena *memory, const char **out,
                                    navpack_error *error);

/* Appends one name or a list of them, as text/words.h has them. */
MUST_USE navpack_status record_tags(const value *item, arena *memory, buffer *out,
                                    navpack_error *error);

/* Appends an object as JSON, its keys sorted. */
MUST_USE navpack_status record_meta(const value *item, buffer *out, navpack_error *error);

#endif
