#include "source/finder.h"

#include "pack/manifest.h"
#include "pack/split_name.h"

navpack_status finder_set_root(source *corpus, const char *path, navpack_error *error)
{
    corpus->root = file_kind_of(path) == FILE_FOLDER
                       ? path
                       : arena_copy(&corpus->memory, path, (size_t)(file_base_name(path) - path));
    return corpus->root ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Checks the contents too, since a corpus may have a manifest.json of its own. */
static bool is_pack_manifest(const char *path)
{
    buffer text = {0};
    const bool is_ours = strcmp(file_base_name(path), MANIFEST_NAME) == 0 &&
                         file_read(path, &text, NULL) == NAVPACK_OK &&
                         manifest_has_signature(buffer_span(&text));
    buffer_free(&text);
    return is_ours;
}

static bool is_pack_data_folder(const char *path)
{
    const char *name = file_base_name(path);
    const size_t prefix = strlen(DATA_FOLDER_PREFIX);
    digest id;
    return strncmp(name, DATA_FOLDER_PREFIX, prefix) == 0 && digest_parse(name + prefix, &id) &&
           file_kind_of(path) == FILE_FOLDER;
}

bool finder_is_pack(const char *path)
{
    file_path inside;
    if (file_kind_of(path) != FILE_FOLDER)
        return is_pack_manifest(path);
    return file_path_join(&inside, path, MANIFEST_NAME, NULL) == NAVPACK_OK &&
           is_pack_manifest(inside.text);
}

typedef struct entry_filter {
    file_visitor visit;
    void *context;
} entry_filter;

static navpack_status filter_entry(const char *path, void *context, navpack_error *error)
{
    const entry_filter *filter = context;
    if (*file_base_name(path) == '.' || is_pack_manifest(path) || is_pack_data_folder(path))
        return NAVPACK_OK;
    return filter->visit(path, filter->context, error);
}

navpack_status finder_list(const char *folder, file_visitor visit, void *context,
                           navpack_error *error)
{
    return folder_list(folder, filter_entry, &(entry_filter){visit, context}, error);
}

span finder_json_stem(const char *name)
{
    static const char *const endings[] = {".json",    ".jsonl",    ".ndjson",
                                          ".json.gz", ".jsonl.gz", ".ndjson.gz"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (file_has_suffix(name, endings[i]))
            return (span){name, strlen(name) - strlen(endings[i])};
    }
    return (span){name, 0};
}

bool finder_strip_suffix(span *stem, const char *suffix)
{
    const size_t length = strlen(suffix);
    if (stem->size < length ||
        memcmp((const char *)stem->data + stem->size - length, suffix, length) != 0)
        return false;
    stem->size -= length;
    return true;
}

navpack_status finder_split_name(source *corpus, span name, const char **out, navpack_error *error)
{
    const char *text = arena_copy(&corpus->memory, name.data, name.size);
    *out = NULL;
    if (!text || split_name_normalize(text, &corpus->memory, out, NULL) == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);
    return NAVPACK_OK;
}

navpack_status finder_parent_folder(const char *path, file_path *out, navpack_error *error)
{
    const int length = (int)(file_base_name(path) - path);
    if (length == 0)
        return file_path_format(out, error, ".");
    return file_path_format(out, error, "%.*s", MAX(length - 1, 1), path);
}

bool finder_find_plain_or_gzipped(const char *folder, const char *name, file_path *out)
{
    file_path zipped;
    if (file_path_join(out, folder, name, NULL) != NAVPACK_OK)
        return false;
    if (file_kind_of(out->text) == FILE_ABSENT &&
        file_path_format(&zipped, NULL, "%s.gz", out->text) == NAVPACK_OK &&
        file_kind_of(zipped.text) != FILE_ABSENT)
        *out = zipped;
    return file_kind_of(out->text) != FILE_ABSENT;
}

static navpack_status compare_streams(text_file *a, text_file *b, bool *same, navpack_error *error)
{
    for (;;) {
        span first, second;
        TRY(text_file_peek(a, &first, error));
        TRY(text_file_peek(b, &second, error));
        const size_t size = MIN(first.size, second.size);
        *same = size ? memcmp(first.data, second.data, size) == 0 : first.size == second.size;
        if (size == 0 || !*same)
            return NAVPACK_OK;
        text_file_consume(a, size);
        text_file_consume(b, size);
    }
}

bool finder_same_text(const char *path, const char *other)
{
    text_file *a = NULL, *b = NULL;
    bool same = false;
    const bool read = text_file_open(&a, path, NULL) == NAVPACK_OK &&
                      text_file_open(&b, other, NULL) == NAVPACK_OK &&
                      compare_streams(a, b, &same, NULL) == NAVPACK_OK;
    text_file_close(a);
    text_file_close(b);
    return read && same;
}

void finder_warn_of_copy(source *corpus, const char *path, const char *copy)
{
    source_warn(corpus,
                "%s was passed over: its contents differ from those of %s, which was read; delete "
                "the one that is outdated or damaged",
                copy, file_base_name(path));
}

void finder_check_gzipped_copy(source *corpus, const char *path)
{
    file_path zipped;
    if (file_path_format(&zipped, NULL, "%s.gz", path) == NAVPACK_OK &&
        file_kind_of(zipped.text) != FILE_ABSENT && !finder_same_text(path, zipped.text))
        finder_warn_of_copy(corpus, path, zipped.text);
}
