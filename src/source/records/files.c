#include "source/records/files.h"

#include "pack/split_name.h"
#include "source/finder.h"
#include "source/records/parts.h"
#include "source/records/probe.h"
#include "source/records/tables.h"
#include "source/registry.h"

enum { MAX_NAMES_SHOWN = 4 };

/* The first few of some names. */
typedef struct name_list {
    buffer text;
    size_t count;
} name_list;

typedef struct listing {
    source *corpus;
    const char
        *subfolder;   /* the split that the folder at hand is named after, or NULL at the top */
    buffer files;     /* of found_file */
    name_list others; /* at the top, whatever is not named as records are */
    name_list passed; /* JSON without records */
    const char *reject_reason; /* about the first of those */
    const char *table;         /* the path of the first table */
} listing;

static void add_name(name_list *list, const char *name)
{
    if (list->count < MAX_NAMES_SHOWN)
        buffer_format(&list->text, "%s%s", list->count ? ", " : "", name);
    else if (list->count == MAX_NAMES_SHOWN)
        buffer_put(&list->text, " and more");
    list->count++;
}

static bool is_json(const char *path)
{
    return finder_json_stem(file_base_name(path)).size > 0;
}

/* Sets `*out` to "" if the name is not valid for a split. That is an error only for a record that
 * has no "split" of its own. */
static navpack_status split_from(source *corpus, span name, const char **out, navpack_error *error)
{
    TRY(finder_split_name(corpus, name, out, error));
    if (!*out)
        *out = "";
    return NAVPACK_OK;
}

/* An object's only array of records is the file's own split, unless its key is a usual one. */
static navpack_status add_found(listing *found, found_file own, const file_probe *probe,
                                navpack_error *error)
{
    own.file.reject_reason = probe->reject_reason;
    for (size_t i = 0; i < MAX(probe->wrapped_count, 1); i++) {
        found_file array = own;
        if (probe->wrapped_count > 0) {
            const char *key = probe->wrapped[i].key, *split;
            TRY(split_from(found->corpus, span_of(key), &split, error));
            array.named_by_key = probe->wrapped_count > 1 || split_is_standard(split);
            array.file.split = array.named_by_key ? split : own.file.split;
            array.file.member = probe->wrapped[i].member;
        }
        buffer_append(&found->files, &array, sizeof array);
    }
    return buffer_status(&found->files, error);
}

static navpack_status name_file(source *corpus, const char *path, found_file *out,
                                navpack_error *error)
{
    const span name = finder_json_stem(file_base_name(path));
    const char *stem = arena_copy(&corpus->memory, name.data, name.size);
    *out = (found_file){.file.path = arena_string(&corpus->memory, path)};
    if (!stem || !out->file.path)
        return FAIL_MEMORY(error);
    if (part_name_parse(stem, &out->part))
        TRY(split_from(corpus, (span){stem, out->part.name_length}, &out->whole, error));
    return split_from(corpus, name, &out->file.split, error);
}

/* In a subfolder, a file is a part of the split that the folder names. Where that is no usual one,
 * as with Hugging Face's data/, the file's own name may say more. */
static void place_in_subfolder(const listing *found, found_file *own)
{
    const char *named = own->whole ? own->whole : own->file.split;
    const bool telling =
        split_is_standard(named) || (own->whole && strcmp(found->subfolder, "data") == 0);
    own->file.split = telling && !split_is_standard(found->subfolder) ? named : found->subfolder;
    own->file.is_part = true;
}

static void warn_of_table(listing *found, const char *path)
{
    source_warn(found->corpus,
                "%s was passed over, since it is a table; build it alone to see how to convert it",
                path);
}

static navpack_status pass_over_table(listing *found, const char *path, navpack_error *error)
{
    warn_of_table(found, path);
    found->table = found->table ? found->table : arena_string(&found->corpus->memory, path);
    return found->table ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status note_other(listing *found, const char *path, navpack_error *error)
{
    const char *name = file_base_name(path), *split;
    if (!found->subfolder)
        add_name(&found->others, name);
    if (tables_stem_length(name) == 0)
        return NAVPACK_OK;
    TRY(split_from(found->corpus, (span){name, tables_stem_length(name)}, &split, error));
    if (split_is_standard(split))
        warn_of_table(found, path);
    found->table = found->table ? found->table : arena_string(&found->corpus->memory, path);
    return NAVPACK_OK;
}

static navpack_status visit_file(const char *path, void *context, navpack_error *error)
{
    listing *found = context;
    found_file own;
    file_probe probe;
    if (!is_json(path) || file_kind_of(path) == FILE_FOLDER)
        return note_other(found, path, error);
    TRY(name_file(found->corpus, path, &own, error));
    const bool is_usual = split_is_standard(own.whole ? own.whole : own.file.split);
    const navpack_status status = probe_file(path, true, &found->corpus->memory, &probe, error);
    if (probe.is_table && !is_usual)
        return pass_over_table(found, path, error);
    TRY(status);
    if (!probe.meant && !is_usual) {
        add_name(&found->passed, source_relative(found->corpus, path));
        found->reject_reason = found->reject_reason ? found->reject_reason : probe.reject_reason;
        return NAVPACK_OK;
    }
    if (found->subfolder)
        place_in_subfolder(found, &own);
    return add_found(found, own, &probe, error);
}

static navpack_status visit_subfolder(const char *path, void *context, navpack_error *error)
{
    listing *found = context;
    if (file_kind_of(path) != FILE_FOLDER)
        return NAVPACK_OK;
    TRY(split_from(found->corpus, span_of(file_base_name(path)), &found->subfolder, error));
    return finder_list(path, visit_file, found, error);
}

static navpack_status fail_pack(const char *path, navpack_error *error)
{
    return FAIL_DATA(error,
                     "%s: this is already a pack; to read it, give its folder to a reader or "
                     "to `navpack info`",
                     path);
}

static navpack_status fail_no_records(const listing *found, const char *folder,
                                      navpack_error *error)
{
    if (finder_is_pack(folder))
        return fail_pack(folder, error);
    file_probe probe;
    if (found->table && is_json(found->table))
        TRY(probe_file(found->table, true, &found->corpus->memory, &probe, error));
    if (found->table)
        TRY(tables_refuse_file(found->table, error));
    registry_expect(folder, error);
    if (found->passed.count > 0)
        error_append(error, "; found no records in %s: %s", buffer_text(&found->passed.text),
                     found->reject_reason);
    else
        error_append(error, "; found %s",
                     found->others.count ? buffer_text(&found->others.text) : "an empty folder");
    return NAVPACK_ERROR_DATA;
}

static navpack_status list_folder(listing *found, const char *folder, navpack_error *error)
{
    TRY(finder_list(folder, visit_file, found, error));
    if (found->files.size == 0)
        TRY(finder_list(folder, visit_subfolder, found, error));
    if (found->files.size == 0)
        return fail_no_records(found, folder, error);
    if (found->passed.count > 0)
        source_warn(found->corpus, "%s: passed over what holds no records: %s", folder,
                    buffer_text(&found->passed.text));
    parts_join(found->corpus, BUFFER_ITEMS(&found->files, found_file),
               BUFFER_COUNT(&found->files, found_file));
    return NAVPACK_OK;
}

static navpack_status list_file(listing *found, const char *path, navpack_error *error)
{
    file_probe probe;
    if (finder_is_pack(path))
        return fail_pack(path, error);
    TRY(probe_file(path, is_json(path), &found->corpus->memory, &probe, error));
    return add_found(found, (found_file){.file.path = path}, &probe, error);
}

navpack_status records_find_files(source *corpus, const char *path, navpack_error *error)
{
    const bool is_folder = file_kind_of(path) == FILE_FOLDER;
    TRY(finder_set_root(corpus, path, error));
    listing found = {.corpus = corpus};
    navpack_status status = (is_folder ? list_folder : list_file)(&found, path, error);
    for (size_t i = 0; status == NAVPACK_OK && i < BUFFER_COUNT(&found.files, found_file); i++)
        status = source_add_file(corpus, BUFFER_ITEMS(&found.files, found_file)[i].file, error);
    buffer_free(&found.files);
    buffer_free(&found.others.text);
    buffer_free(&found.passed.text);
    return status;
}
