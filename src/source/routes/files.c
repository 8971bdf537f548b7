#include "source/routes/files.h"

#include <strings.h>

#include "base/number.h"
#include "os/folder.h"
#include "pack/split_name.h"

enum { PROBED_ENTRIES = 8, PROBED_MEMBERS = 4 };
#define LARGEST_PROBED_ENTRY (4 * MIB)

static const char *const prefixes[] = {"r2r_", "reverie_", "r4r_", "rxr_", "fgr2r_", NULL};
static const char *const known_splits[] = {"train",      "dev",  "val", "val_seen",
                                           "val_unseen", "test", NULL};
static const char *const annotation_folders[] = {"data", "annotations", "tasks/R2R/data",
                                                 "tasks/REVERIE/data", NULL};

typedef enum verdict { FILE_OF_OTHERS, FILE_OF_RECORDS, FILE_OF_ROUTES } verdict;

typedef struct candidate {
    const char *path;
    size_t member;
    bool matches;
} candidate;

typedef struct survey {
    const route_format *format;
    buffer files; /* of candidate */
    size_t matching;
    bool has_records;
    arena memory, scratch;
} survey;

size_t route_files_stem(const char *name)
{
    static const char *const endings[] = {".json", ".jsonl", ".json.gz", ".jsonl.gz", ".ndjson"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (file_has_suffix(name, endings[i]))
            return strlen(name) - strlen(endings[i]);
    }
    return 0;
}

static bool is_one_of(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static const value *parse_entry(survey *all, const json_stream *in)
{
    const value *entry;
    arena_reset(&all->scratch);
    const bool parsed =
        in->entry.size <= LARGEST_PROBED_ENTRY &&
        json_parse(buffer_span(&in->entry), in->start, &all->scratch, &entry, NULL) == NAVPACK_OK;
    return parsed ? entry : NULL;
}

/* Moves to the format's array, unless some other array comes first. */
static bool enter_array(survey *all, json_stream *in)
{
    bool going = json_stream_enter_object(in);
    while (going && in->members < PROBED_MEMBERS && json_stream_next_key(in, NULL) == NAVPACK_OK) {
        const value *key = parse_entry(all, in);
        const bool wanted =
            value_is(key, VALUE_TEXT) && strcmp(key->text, all->format->array_key) == 0;
        going = json_stream_next_value(in, NULL) == NAVPACK_OK;
        if (in->state == JSON_STREAM_ARRAY)
            return wanted;
    }
    return false;
}

static bool is_record(const value *entry)
{
    const value *path = value_peek(entry, "path");
    const bool has_points =
        value_is(path, VALUE_LIST) && path->count > 0 && !value_is(path->items[0], VALUE_TEXT);
    return (value_peek(entry, "instruction") || value_peek(entry, "instructions")) &&
           (has_points || value_is(value_peek(entry, "start"), VALUE_LIST));
}

static verdict probe_stream(survey *all, json_stream *in, bool wrapped)
{
    if (wrapped && !enter_array(all, in))
        return FILE_OF_OTHERS;
    while (in->count < PROBED_ENTRIES && json_stream_next(in, NULL) == NAVPACK_OK) {
        const value *entry = parse_entry(all, in);
        if (is_record(entry))
            return FILE_OF_RECORDS;
        if (wrapped == (all->format->array_key != NULL) && all->format->matches(entry))
            return FILE_OF_ROUTES;
    }
    return FILE_OF_OTHERS;
}

static verdict probe(survey *all, const char *path, bool wrapped, size_t *member)
{
    json_stream in;
    const verdict found = json_stream_open(&in, path, NULL) == NAVPACK_OK
                              ? probe_stream(all, &in, wrapped)
                              : FILE_OF_OTHERS;
    *member = found == FILE_OF_ROUTES ? in.members : 0;
    json_stream_close(&in);
    return found;
}

static navpack_status note_file(survey *all, const char *path, navpack_error *error)
{
    candidate file = {.path = arena_string(&all->memory, path)};
    verdict found = all->format->array_key ? probe(all, path, true, &file.member) : FILE_OF_OTHERS;
    if (found == FILE_OF_OTHERS)
        found = probe(all, path, false, &file.member);
    file.matches = found == FILE_OF_ROUTES;
    all->matching += file.matches;
    all->has_records |= found == FILE_OF_RECORDS;
    buffer_append(&all->files, &file, sizeof file);
    if (!file.path || all->files.failed)
        return FAIL_MEMORY(error);
    return all->has_records ? NAVPACK_END : NAVPACK_OK;
}

static bool ends_with(const char *text, size_t length, const char *ending)
{
    return length >= strlen(ending) &&
           memcmp(text + length - strlen(ending), ending, strlen(ending)) == 0;
}

static navpack_status visit_file(const char *path, void *all, navpack_error *error)
{
    const char *name = file_base_name(path);
    const size_t stem = route_files_stem(name);
    const bool is_companion =
        ends_with(name, stem, "_gt") || ends_with(name, stem, "_connectivity");
    if (stem == 0 || *name == '.' || is_companion || file_kind_of(path) == FILE_FOLDER)
        return NAVPACK_OK;
    return note_file(all, path, error);
}

/* VLN-CE has a folder for each split. */
static navpack_status visit_subfolder(const char *path, void *all, navpack_error *error)
{
    const char *name = file_base_name(path);
    if (*name == '.' || strchr(name, '-') || file_kind_of(path) != FILE_FOLDER)
        return NAVPACK_OK;
    return folder_list(path, visit_file, all, error);
}

static navpack_status take_survey(survey *all, const char *path, navpack_error *error)
{
    if (file_kind_of(path) != FILE_FOLDER)
        return note_file(all, path, error);
    TRY(folder_list(path, visit_file, all, error));
    if (all->format->array_key && all->matching == 0)
        return folder_list(path, visit_subfolder, all, error);
    for (const char *const *name = annotation_folders; *name && all->matching == 0; name++) {
        file_path folder;
        TRY(file_path_join(&folder, path, *name, error));
        buffer_clear(&all->files);
        if (file_kind_of(folder.text) == FILE_FOLDER)
            TRY(folder_list(folder.text, visit_file, all, error));
    }
    return NAVPACK_OK;
}

static void end_survey(survey *all)
{
    buffer_free(&all->files);
    arena_free(&all->memory);
    arena_free(&all->scratch);
}

bool route_files_recognize(const route_format *format, const char *path)
{
    survey all = {.format = format};
    const bool found = take_survey(&all, path, NULL) == NAVPACK_OK && all.matching > 0;
    end_survey(&all);
    return found;
}

/* A file's name, less what is not its split's: "val_seen" of "rxr_val_seen_guide.jsonl.gz". */
static char *split_in_name(arena *memory, const char *path)
{
    static const char *const endings[] = {"_guide", "_enc", "_public", NULL};
    const char *name = file_base_name(path);
    for (const char *const *prefix = prefixes; *prefix; prefix++) {
        if (strncasecmp_l(name, *prefix, strlen(*prefix), number_locale()) == 0)
            name += strlen(*prefix);
    }
    size_t length = route_files_stem(name);
    for (const char *const *ending = endings; *ending; ending++)
        length -= ends_with(name, length, *ending) ? strlen(*ending) : 0;
    return arena_copy(memory, name, length);
}

static navpack_status add_file(source *corpus, const candidate *file, bool alone,
                               navpack_error *error)
{
    const char *split = split_in_name(&corpus->memory, file->path);
    if (!split)
        return FAIL_MEMORY(error);
    const bool known =
        is_one_of(known_splits, split) || strncmp(split, "test_", strlen("test_")) == 0;
    /* One that is named as a split is read all the same, so that its fault is told. */
    if (!file->matches && !known) {
        if (!strstr(split, "embeddings") && strcmp(split, "manifest") != 0)
            source_warn(corpus, "%s was passed over: it holds no routes with instructions",
                        file->path);
        return NAVPACK_OK;
    }
    TRY_AT(split_name_of(alone && !known ? "train" : split, &corpus->memory, &split, error), error,
           "%s", file->path);
    for (size_t i = 0; i < corpus->file_count; i++) {
        const source_file *other = &corpus->files[i];
        if (strcmp(other->split, split) == 0)
            return FAIL_DATA(
                error, "%s and %s are both the split \"%s\"; give each corpus a folder of its own",
                other->path, file->path, split);
    }
    return source_add_file(
        corpus, (source_file){.path = file->path, .split = split, .member = file->member}, error);
}

navpack_status route_files_add(const route_format *format, source *corpus, const char *path,
                               navpack_error *error)
{
    const bool alone = file_kind_of(path) != FILE_FOLDER;
    survey all = {.format = format};
    corpus->root =
        alone ? arena_copy(&corpus->memory, path, (size_t)(file_base_name(path) - path)) : path;
    corpus->limit_per_file = true;
    corpus->search_hint = "";
    navpack_status status = corpus->root ? take_survey(&all, path, error) : FAIL_MEMORY(error);
    for (size_t i = 0; status == NAVPACK_OK && i < BUFFER_COUNT(&all.files, candidate); i++)
        status = add_file(corpus, &BUFFER_ITEMS(&all.files, candidate)[i], alone, error);
    end_survey(&all);
    if (status == NAVPACK_END || (status == NAVPACK_OK && corpus->file_count == 0))
        return FAIL_DATA(error, "%s: it changed while it was read", path);
    return status;
}

const char *route_files_find_folder(source *corpus, const char *name)
{
    const char *first = corpus->files->path;
    file_path beside, above = {""}, found;
    if (file_path_format(&beside, NULL, "%.*s", (int)(file_base_name(first) - first), first) !=
        NAVPACK_OK)
        return NULL;
    if (file_path_resolve(&above, beside.text, NULL) == NAVPACK_OK) {
        char *last = above.text + (file_base_name(above.text) - above.text);
        *(is_one_of(annotation_folders, last) ? last : above.text) = '\0';
    }
    const char *const places[] = {corpus->root, beside.text,
                                  *above.text ? above.text : beside.text};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (file_path_join(&found, places[i], name, NULL) == NAVPACK_OK &&
            file_kind_of(found.text) == FILE_FOLDER)
            return arena_string(&corpus->memory, found.text);
    }
    return NULL;
}

bool route_files_find_plain(const char *folder, const char *name, file_path *out)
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
