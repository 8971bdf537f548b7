#include "source/records/record_files.h"

#include <strings.h>

#include "base/number.h"
#include "codec/utf8.h"
#include "source/record_text.h"
#include "text/unicode.h"

navpack_status record_file_name(const value *item, arena *memory, const char **out,
                                navpack_error *error)
{
    const char *text;
    TRY(value_text(item, &text, error));
    const span bare = utf8_trim(span_of(text));
    char *name = arena_copy(memory, bare.data, bare.size);
    if (!name)
        return FAIL_MEMORY(error);
    for (char *slash = name; (slash = strchr(slash, '\\'));)
        *slash = '/';
    while (strncmp(name, "./", 2) == 0)
        name += 2;
    *out = *name ? name : NULL;
    return NAVPACK_OK;
}

navpack_status record_file_label(const char *name, arena *memory, const char **out,
                                 navpack_error *error)
{
    const char *kept = *name == '/' ? file_base_name(name) : name;
    const value text = {.kind = VALUE_TEXT, .count = strlen(kept), .text = kept};
    return record_name(&text, memory, out, error);
}

static bool has_ending(const char *name, const char *const *endings)
{
    const span bare = utf8_trim(span_of(name));
    for (; *endings; endings++) {
        const size_t size = strlen(*endings);
        if (bare.size >= size && strncasecmp_l((const char *)bare.data + bare.size - size, *endings,
                                               size, number_locale()) == 0)
            return true;
    }
    return false;
}

bool record_file_is_layer(const char *name)
{
    return has_ending(name, (const char *const[]){".png", ".npy", ".pgm", ".ppm", ".pnm", NULL});
}

bool record_file_is_raster(const char *name)
{
    static const char *const others[] = {".npz", ".jpg", ".jpeg", ".tif", ".tiff",
                                         ".bmp", ".gif", ".webp", ".exr", NULL};
    return record_file_is_layer(name) || has_ending(name, others);
}

/* Tries the name as typed, composed and decomposed, because a file system may store accents in
 * another Unicode form than the record does. */
static bool find_in(sink *to, const char *folder, const char *typed, file_path *out)
{
    void (*const forms[])(buffer *, span) = {NULL, unicode_put_composed, unicode_put_decomposed};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(forms) && !found; i++) {
        buffer name = {0};
        if (forms[i])
            forms[i](&name, span_of(typed));
        const char *spelled = forms[i] ? buffer_text(&name) : typed;
        found = *spelled &&
                file_path_join(out, *spelled == '/' ? "" : folder, spelled, NULL) == NAVPACK_OK &&
                sink_file_exists(to, out->text);
        buffer_free(&name);
    }
    return found;
}

bool record_file_find(const file_search *search, const char *name, file_path *out)
{
    const char *path = search->records->path;
    const char *within = source_relative(search->corpus, path);
    file_path folder;
    if (strchr(within, '/') &&
        file_path_format(&folder, NULL, "%.*s", (int)(file_base_name(path) - path), path) ==
            NAVPACK_OK &&
        find_in(search->to, folder.text, name, out))
        return true;
    if (find_in(search->to, search->corpus->root, name, out))
        return true;
    if (!*path || file_path_resolve(&folder, path, NULL) != NAVPACK_OK)
        return false;
    folder.text[file_base_name(folder.text) - folder.text] = '\0';
    return find_in(search->to, folder.text, name, out);
}
