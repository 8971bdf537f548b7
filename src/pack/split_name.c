#include "pack/split_name.h"

#include "base/limits.h"
#include "codec/utf8.h"

const char *const usual_splits[USUAL_SPLITS] = {"train", "dev", "test"};

size_t split_place(const char *name)
{
    size_t place = 0;
    while (place < USUAL_SPLITS && strcmp(name, usual_splits[place]) != 0)
        place++;
    return place;
}

navpack_status split_name_of(const char *written, arena *memory, const char **out,
                             navpack_error *error)
{
    const span bare = utf8_trim(span_of(written));
    char *name = arena_copy(memory, bare.data, bare.size);
    if (!name)
        return FAIL_MEMORY(error);
    for (char *at = name; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    if (!*name || bare.size > LIMIT_SPLIT_NAME ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-")])
        return FAIL_DATA(error,
                         "\"%.80s\" cannot name a split: use 1 to %d letters, digits, _ and -",
                         written, LIMIT_SPLIT_NAME);
    const bool is_dev =
        strcmp(name, "val") == 0 || strcmp(name, "valid") == 0 || strcmp(name, "validation") == 0;
    *out = is_dev ? "dev" : name;
    return NAVPACK_OK;
}
