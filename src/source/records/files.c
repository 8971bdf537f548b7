#include "source/records/files.h"

#include <inttypes.h>

#include "os/folder.h"
#include "pack/manifest.h"
#include "pack/split_name.h"
#include "source/records/parts.h"
#include "source/records/probe.h"
#include "source/records/tables.h"
#include "source/registry.h"

enum { MAX_NAMES_SHOWN = 4, SHARD_IDS_COMPARED = 256 };

/* A file that holds records. */
typedef struct found_file {
    source_file file;
    bool named_by_key; /* its split is the key of the array that it is */
    part_name part;
    const char *whole; /* the split that it would be a part of, by its name; or NULL */
} found_file;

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
    bool holds_pack;
} listing;

static void add_name(name_list *list, const char *name)
{
    if (list->count < MAX_NAMES_SHOWN)
        buffer_format(&list->text, "%s%s", list->count ? ", " : "", name);
    else if (list->count == MAX_NAMES_SHOWN)
        buffer_put(&list->text, " and more");
    list->count++;
}

/* The length of a record file's name without its endings, or 0 for any other file. */
static size_t stem_length(const char *name)
{
    static const char *const endings[] = {".jsonl",    ".ndjson",    ".json",
                                          ".jsonl.gz", ".ndjson.gz", ".json.gz"};
    for (size_t i = 0; i < COUNT_OF(endings) && name[0] != '.'; i++) {
        if (file_has_suffix(name, endings[i]))
            return strlen(name) - strlen(endings[i]);
    }
    return 0;
}

/* Empty if no split can have the name, which is an error only for a record without a "split". */
static navpack_status split_from(source *corpus, const char *name, size_t length, const char **out,
                                 navpack_error *error)
{
    const char *stem = arena_copy(&corpus->memory, name, length);
    *out = "";
    if (!stem || split_name_of(stem, &corpus->memory, out, NULL) == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);
    return NAVPACK_OK;
}

static bool is_manifest(const char *path)
{
    buffer text = {0};
    const bool ours = strcmp(file_base_name(path), MANIFEST_NAME) == 0 &&
                      file_read(path, &text, NULL) == NAVPACK_OK &&
                      manifest_is_ours(buffer_span(&text));
    buffer_free(&text);
    return ours;
}

static navpack_status fail_pack(const char *path, navpack_error *error)
{
    return FAIL_DATA(error,
                     "%s: this is already a pack; to read it, give its folder to a reader or "
                     "to `navpack info`",
                     path);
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
            TRY(split_from(found->corpus, key, strlen(key), &split, error));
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
    const char *name = file_base_name(path);
    const char *stem = arena_copy(&corpus->memory, name, stem_length(name));
    *out = (found_file){.file.path = arena_string(&corpus->memory, path)};
    if (!stem || !out->file.path)
        return FAIL_MEMORY(error);
    if (part_name_parse(stem, &out->part))
        TRY(split_from(corpus, stem, out->part.name_length, &out->whole, error));
    return split_from(corpus, stem, strlen(stem), &out->file.split, error);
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
    TRY(split_from(found->corpus, name, tables_stem_length(name), &split, error));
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
    if (stem_length(file_base_name(path)) == 0 || file_kind_of(path) == FILE_FOLDER)
        return note_other(found, path, error);
    /* OUT may lie within the corpus, and must make no difference to the next build. */
    if (is_manifest(path)) {
        found->holds_pack |= !found->subfolder;
        return NAVPACK_OK;
    }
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
    const char *name = file_base_name(path);
    const size_t prefix = strlen(DATA_FOLDER_PREFIX);
    digest id;
    if (name[0] == '.' || file_kind_of(path) != FILE_FOLDER ||
        (strncmp(name, DATA_FOLDER_PREFIX, prefix) == 0 && digest_parse(name + prefix, &id)))
        return NAVPACK_OK;
    TRY(split_from(found->corpus, name, strlen(name), &found->subfolder, error));
    return folder_list(path, visit_file, found, error);
}

/* The files that are numbered as parts of one split. */
typedef struct part_group {
    int64_t count, lowest, highest, total;
    bool certain;
    bool has_whole; /* a file has the split's own name too */
} part_group;

static bool is_part_of(const found_file *file, const char *split)
{
    return file->whole && !file->named_by_key && strcmp(file->whole, split) == 0;
}

static part_group group_of(const found_file *files, size_t count, const char *split)
{
    part_group group = {.lowest = INT64_MAX, .certain = true};
    for (const found_file *file = files; file < files + count; file++) {
        group.has_whole |= !file->whole && strcmp(file->file.split, split) == 0;
        if (!is_part_of(file, split))
            continue;
        group.count++;
        group.lowest = MIN(group.lowest, file->part.number);
        group.highest = MAX(group.highest, file->part.number);
        group.total = MAX(group.total, file->part.total);
        group.certain &= file->part.certain;
    }
    return group;
}

/* "test_2017" is a split of its own, and so is "fold_1". "train_1" is not, unless "train" is there.
 */
static bool makes_one_split(part_group group, const char *split)
{
    return *split &&
           (group.certain || (split_is_standard(split) && !group.has_whole && group.lowest <= 1));
}

/* Whether files that could each be a split have an id in common, and so cannot be one split. */
static bool share_ids(const found_file *files, size_t count, const char *split,
                      uint64_t most_records)
{
    hash_map seen = {0};
    bool shared = false, all_named = true;
    for (size_t i = 0; i < count; i++) {
        if (!is_part_of(&files[i], split))
            continue;
        all_named &= *files[i].file.split && !files[i].file.member;
        shared =
            shared || probe_repeats_ids(files[i].file.path, (uint32_t)i + 1, most_records, &seen);
    }
    hash_map_free(&seen);
    return shared && all_named;
}

static void join_group(source *corpus, found_file *files, size_t count, const char *split)
{
    const part_group group = group_of(files, count, split);
    const bool could_join = !files->file.is_part && makes_one_split(group, split);
    /* Files that are plainly shards may be many and large, so only their first ids are compared.
     * With --skip-bad the files are joined in any case, and repeated ids are skipped. */
    const uint64_t most_records = group.certain ? SHARD_IDS_COMPARED : UINT64_MAX;
    const bool joins = could_join && (group.count == 1 || corpus->options.skip_bad ||
                                      (group.certain && strcmp(split, "train") == 0) ||
                                      !share_ids(files, count, split, most_records));
    const int64_t expected = MAX(group.total, group.highest + 1 - MIN(group.lowest, 1));
    if (could_join && !joins)
        source_warn(corpus,
                    "%s and the files numbered like it have ids in common, so each is a split of "
                    "its own; make their ids distinct to read them as the one split \"%s\"",
                    files->file.path, split);
    if (joins)
        source_warn(corpus,
                    "%s and the files numbered like it, %" PRId64 " in all, were read as the "
                    "one split \"%s\"",
                    files->file.path, group.count, split);
    if ((joins || group.total > 0) && group.count < expected)
        source_warn(corpus,
                    "%s: by their numbers there should be %" PRId64 " such files, but there "
                    "are %" PRId64 "; fetch the others",
                    files->file.path, expected, group.count);
    for (found_file *file = files; file < files + count; file++) {
        if (!is_part_of(file, split))
            continue;
        file->whole = NULL;
        file->file.split = joins ? split : file->file.split;
        file->file.is_part |= joins;
    }
}

/* A file with the split's plain name counts its default ids on with the parts, or they would clash.
 */
static void join_whole(found_file *files, size_t count, const char *split)
{
    for (found_file *file = files; file < files + count; file++)
        file->file.is_part |= !file->whole && strcmp(file->file.split, split) == 0;
}

static void join_parts(listing *found)
{
    found_file *files = BUFFER_ITEMS(&found->files, found_file);
    const size_t count = BUFFER_COUNT(&found->files, found_file);
    for (size_t i = 0; i < count; i++) {
        if (!files[i].whole || files[i].named_by_key)
            continue;
        const char *split = files[i].whole;
        if (group_of(files, i, split).has_whole && !files[i].part.certain) {
            files[i].whole = NULL;
            continue;
        }
        join_group(found->corpus, files + i, count - i, split);
        if (files[i].file.split == split)
            join_whole(files, count, split);
    }
}

static navpack_status fail_no_records(const listing *found, const char *folder,
                                      navpack_error *error)
{
    if (found->holds_pack)
        return fail_pack(folder, error);
    file_probe probe;
    if (found->table && stem_length(file_base_name(found->table)) > 0)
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
    TRY(folder_list(folder, visit_file, found, error));
    if (found->files.size == 0)
        TRY(folder_list(folder, visit_subfolder, found, error));
    if (found->files.size == 0)
        return fail_no_records(found, folder, error);
    if (found->passed.count > 0)
        source_warn(found->corpus, "%s: passed over what holds no records: %s", folder,
                    buffer_text(&found->passed.text));
    join_parts(found);
    return NAVPACK_OK;
}

static navpack_status list_file(listing *found, const char *path, navpack_error *error)
{
    file_probe probe;
    if (is_manifest(path))
        return fail_pack(path, error);
    TRY(probe_file(path, stem_length(file_base_name(path)) > 0, &found->corpus->memory, &probe,
                   error));
    return add_found(found, (found_file){.file.path = path}, &probe, error);
}

navpack_status records_find_files(source *corpus, const char *path, navpack_error *error)
{
    const bool is_folder = file_kind_of(path) == FILE_FOLDER;
    corpus->root =
        is_folder ? path : arena_copy(&corpus->memory, path, (size_t)(file_base_name(path) - path));
    if (!corpus->root)
        return FAIL_MEMORY(error);
    listing found = {.corpus = corpus};
    navpack_status status = (is_folder ? list_folder : list_file)(&found, path, error);
    for (size_t i = 0; status == NAVPACK_OK && i < BUFFER_COUNT(&found.files, found_file); i++)
        status = source_add_file(corpus, BUFFER_ITEMS(&found.files, found_file)[i].file, error);
    buffer_free(&found.files);
    buffer_free(&found.others.text);
    buffer_free(&found.passed.text);
    return status;
}
