#include "source/registry.h"

/* Records come last, since that kind accepts any path. */
const source_kind *const source_kinds[] = {&drif_kind,    &r2r_kind,     &vlnce_kind,
                                           &streets_kind, &records_kind, NULL};

_Static_assert(COUNT_OF(source_kinds) - 1 <= MAX_SOURCE_KINDS, "each kind needs room for options");

size_t registry_recognize(const char *path)
{
    size_t index = 0;
    while (source_kinds[index + 1] && !source_kinds[index]->recognizes(path))
        index++;
    return index;
}

size_t registry_options_index(size_t index)
{
    size_t first = 0;
    while (source_kinds[first]->options != source_kinds[index]->options)
        first++;
    return first;
}

const source_kind *registry_find(const char *name)
{
    const source_kind *const *kind = source_kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

void registry_expect(const char *path, navpack_error *error)
{
    const size_t last = COUNT_OF(source_kinds) - 2;
    error_format(error, NAVPACK_ERROR_DATA, "%s: expected %s", path,
                 source_kinds[last]->description);
    for (size_t i = 0; i < last; i++)
        error_append(error, ", or %s", source_kinds[i]->description);
}

void registry_advise(const value *entry, navpack_error *error)
{
    for (const source_kind *const *kind = source_kinds; *kind; kind++) {
        const char *advice = (*kind)->advise ? (*kind)->advise(entry) : NULL;
        if (advice)
            error_append(error, "; %s", advice);
    }
}
