#include "source/records/files.h"

#include "pack/split_name.h"
#include "source/finder.h"
#include "source/records/parts.h"
#include "source/records/probe.h"
#include "source/records/tables.h"
#include "source/registry.h"

enum { MAX_NAMES_SHOWN = 4 };

/* A list of names for a message. `text` shows only the first few. */
typedef struct name_list {
    buffer text;
    size_t count;
} name_list;

/* The state of a search for files of records. */
typedef struct record_search {
    source *corpus;
    /* The split that the current subfolder is named after, or NULL in the top folder. */
    const char *subfolder;
    buffer files;              /* of found_file */
    name_list others;          /* the entries of the top folder that are not JSON files */
    name_list without_records; /* JSON files that hold no records */
    const char *reject_reason; /* why the first of those was rejected */
    const char *table;         /* the path of the first table that was found, or NULL */
} record_search;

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

/* Lists a file, or each of its arrays of records if it is one object. An array's key names its
 * split. The exception is a file's only array whose key is not a standard split, such as "data",
 * which gets the file's split. */
static navpack_status list_arrays(record_search *search, found_file found, const file_probe *probe,
                                  navpack_error *error)
{
    found.file.reject_reason = probe->reject_reason;
    for (size_t i = 0; i < MAX(probe->wrapped_count, 1); i++) {
        found_file array = found;
        if (probe->wrapped_count > 0) {
            const char *key = probe->wrapped[i].key, *split;
            TRY(split_from(search->corpus, span_of(key), &split, error));
            array.named_by_key = probe->wrapped_count > 1 || split_is_standard(split);
            array.file.split = array.named_by_key ? split : found.file.split;
            array.file.member = probe->wrapped[i].member;
        }
        buffer_append(&search->files, &array, sizeof array);
    }
    return buffer_status(&search->files, error);
}

/* Fills in what a file's name says: its split, and its number if it may be a part. */
static navpack_status name_file(source *corpus, const char *path, found_file *out,
                                navpack_error *error)
{
    const span name = finder_json_stem(file_base_name(path));
    const char *stem = arena_copy(&corpus->memory, name.data, name.size);
    *out = (found_file){.file.path = arena_string(&corpus->memory, path)};
    if (!stem || !out->file.path)
        return FAIL_MEMORY(error);
    if (part_name_parse(stem, &out->part))
        TRY(split_from(corpus, (span){stem, out->part.name_length}, &out->base_split, error));
    return split_from(corpus, name, &out->file.split, error);
}

/* A file in a subfolder is a part of the split that the subfolder names. But if that is not a
 * standard split, as with Hugging Face's data/, the file's own name may decide. */
static void assign_subfolder_split(const record_search *search, found_file *found)
{
    const char *named = found->base_split ? found->base_split : found->file.split;
    const bool name_decides =
        split_is_standard(named) || (found->base_split && strcmp(search->subfolder, "data") == 0);
    found->file.split =
        name_decides && !split_is_standard(search->subfolder) ? named : search->subfolder;
    found->file.is_part = true;
}

static void warn_of_table(record_search *search, const char *path)
{
    source_warn(search->corpus,
                "%s was passed over, since it is a table; build it alone to see how to convert it",
                path);
}

static navpack_status pass_over_table(record_search *search, const char *path, navpack_error *error)
{
    warn_of_table(search, path);
    search->table = search->table ? search->table : arena_string(&search->corpus->memory, path);
    return search->table ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Remembers an entry that is not a JSON file, for the error if no records are found. Warns of a
 * table that is named as a standard split. */
static navpack_status note_other(record_search *search, const char *path, navpack_error *error)
{
    const char *name = file_base_name(path), *split;
    if (!search->subfolder)
        add_name(&search->others, name);
    if (tables_stem_length(name) == 0)
        return NAVPACK_OK;
    TRY(split_from(search->corpus, (span){name, tables_stem_length(name)}, &split, error));
    if (split_is_standard(split))
        warn_of_table(search, path);
    search->table = search->table ? search->table : arena_string(&search->corpus->memory, path);
    return NAVPACK_OK;
}

static navpack_status visit_file(const char *path, void *context, navpack_error *error)
{
    record_search *search = context;
    found_file found;
    file_probe probe;
    if (!is_json(path) || file_kind_of(path) == FILE_FOLDER)
        return note_other(search, path, error);
    TRY(name_file(search->corpus, path, &found, error));
    /* A file that is named as a standard split is always read, so that its faults are reported. */
    const bool is_standard =
        split_is_standard(found.base_split ? found.base_split : found.file.split);
    const navpack_status status = probe_file(path, true, &search->corpus->memory, &probe, error);
    if (probe.is_table && !is_standard)
        return pass_over_table(search, path, error);
    TRY(status);
    if (!probe.looks_like_records && !is_standard) {
        add_name(&search->without_records, source_relative(search->corpus, path));
        search->reject_reason = search->reject_reason ? search->reject_reason : probe.reject_reason;
        return NAVPACK_OK;
    }
    if (search->subfolder)
        assign_subfolder_split(search, &found);
    return list_arrays(search, found, &probe, error);
}

static navpack_status visit_subfolder(const char *path, void *context, navpack_error *error)
{
    record_search *search = context;
    if (file_kind_of(path) != FILE_FOLDER)
        return NAVPACK_OK;
    TRY(split_from(search->corpus, span_of(file_base_name(path)), &search->subfolder, error));
    return finder_list(path, visit_file, search, error);
}

static navpack_status fail_pack(const char *path, navpack_error *error)
{
    return FAIL_DATA(error,
                     "%s: this is already a pack; to read it, give its folder to a reader or "
                     "to `navpack info`",
                     path);
}

/* Reports the most likely reason why a folder has no records. */
static navpack_status fail_no_records(const record_search *search, const char *folder,
                                      navpack_error *error)
{
    if (finder_is_pack(folder))
        return fail_pack(folder, error);
    file_probe probe;
    if (search->table && is_json(search->table))
        TRY(probe_file(search->table, true, &search->corpus->memory, &probe, error));
    if (search->table)
        TRY(tables_refuse_file(search->table, error));
    registry_expect(folder, error);
    if (search->without_records.count > 0)
        error_append(error, "; found no records in %s: %s",
                     buffer_text(&search->without_records.text), search->reject_reason);
    else
        error_append(error, "; found %s",
                     search->others.count
                         ? buffer_text(&search->others.text)
                         : "an empty folder, apart from any hidden files and packs");
    return NAVPACK_ERROR_DATA;
}

static navpack_status list_folder(record_search *search, const char *folder, navpack_error *error)
{
    TRY(finder_list(folder, visit_file, search, error));
    if (search->files.size == 0)
        TRY(finder_list(folder, visit_subfolder, search, error));
    if (search->files.size == 0)
        return fail_no_records(search, folder, error);
    if (search->without_records.count > 0)
        source_warn(search->corpus, "%s: passed over files that hold no records: %s", folder,
                    buffer_text(&search->without_records.text));
    parts_join(search->corpus, BUFFER_ITEMS(&search->files, found_file),
               BUFFER_COUNT(&search->files, found_file));
    return NAVPACK_OK;
}

static navpack_status list_file(record_search *search, const char *path, navpack_error *error)
{
    file_probe probe;
    if (finder_is_pack(path))
        return fail_pack(path, error);
    TRY(probe_file(path, is_json(path), &search->corpus->memory, &probe, error));
    return list_arrays(search, (found_file){.file.path = path}, &probe, error);
}

navpack_status records_find_files(source *corpus, const char *path, navpack_error *error)
{
    const bool is_folder = file_kind_of(path) == FILE_FOLDER;
    TRY(finder_set_root(corpus, path, error));
    record_search search = {.corpus = corpus};
    navpack_status status = (is_folder ? list_folder : list_file)(&search, path, error);
    for (size_t i = 0; status == NAVPACK_OK && i < BUFFER_COUNT(&search.files, found_file); i++)
        status = source_add_file(corpus, BUFFER_ITEMS(&search.files, found_file)[i].file, error);
    buffer_free(&search.files);
    buffer_free(&search.others.text);
    buffer_free(&search.without_records.text);
    return status;
}
