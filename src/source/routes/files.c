#include "source/routes/files.h"

#include "pack/split_name.h"
#include "source/finder.h"
#include "source/record_text.h"
#include "source/routes/splits.h"

/* How much of a file is read to find out what it holds. */
enum { PROBED_ENTRIES = 8, PROBED_MEMBERS = 4 };
#define MAX_PROBED_ENTRY_BYTES (4 * MIB)

/* Where projects keep their annotation files, in the order in which they are searched. */
static const char *const annotation_folders[] = {"data", "annotations", "tasks/R2R/data",
                                                 "tasks/REVERIE/data", "splits"};

typedef enum file_contents {
    HOLDS_OTHER,
    HOLDS_RECORDS,
    HOLDS_ROUTES,
    HOLDS_ONLY_IDS
} file_contents;

/* The state of a search for one format's files. A function that returns NAVPACK_END has found a
 * file of records, which ends the listing of its folder. */
typedef struct route_search {
    const route_format *format;
    route_listing listing;
    bool takes_only_ids;       /* routes with token ids and no text count as routes */
    bool saw_only_ids;         /* some file has such routes */
    bool has_records;          /* a file that is not optional holds records */
    bool has_optional_records; /* an optional file does */
    bool splits_are_folders;   /* every subfolder is a split, as in VLN-CE */
    bool folder_is_optional;   /* all files of the folder being listed are optional */
    bool in_subfolder;         /* that folder is a split's subfolder */
    arena memory;              /* for the files' paths */
    arena scratch;             /* for one entry */
} route_search;

/* Returns NULL if the stream's current entry is too large or is not valid JSON. */
static const value *parse_entry(route_search *search, const json_stream *in)
{
    const value *entry;
    arena_reset(&search->scratch);
    const bool parsed = in->entry.size <= MAX_PROBED_ENTRY_BYTES &&
                        json_parse(buffer_span(&in->entry), in->start, &search->scratch, &entry,
                                   NULL) == NAVPACK_OK;
    return parsed ? entry : NULL;
}

/* Advances to the array of entries within the file's object. Returns false if another array comes
 * first, or if the array is not among the first few members. */
static bool enter_array(route_search *search, json_stream *in)
{
    bool can_continue = json_stream_enter_object(in);
    while (can_continue && in->members < PROBED_MEMBERS &&
           json_stream_next_key(in, NULL) == NAVPACK_OK) {
        const value *key = parse_entry(search, in);
        const bool wanted =
            value_is(key, VALUE_TEXT) && strcmp(key->text, search->format->array_key) == 0;
        can_continue = json_stream_next_value(in, NULL) == NAVPACK_OK;
        if (in->state == JSON_STREAM_ARRAY)
            return wanted;
    }
    return false;
}

/* Returns true for a record of the user's own, whose route is a list of coordinates and not of node
 * ids. */
static bool is_record(const value *entry)
{
    const value *first = record_first_item(value_peek(entry, "path"));
    const bool has_points = first && first->kind != VALUE_TEXT;
    return (value_peek(entry, "instruction") || value_peek(entry, "instructions")) &&
           (has_points || value_is(value_peek(entry, "start"), VALUE_LIST));
}

/* Classifies a file by its first entries. With `wrapped`, those are looked for under the format's
 * `array_key`. */
static file_contents probe_stream(route_search *search, json_stream *in, bool wrapped)
{
    if (wrapped && !enter_array(search, in))
        return HOLDS_OTHER;
    file_contents otherwise = HOLDS_OTHER;
    while (in->count < PROBED_ENTRIES && json_stream_next(in, NULL) == NAVPACK_OK) {
        const value *entry = parse_entry(search, in);
        if (is_record(entry))
            return HOLDS_RECORDS;
        if (wrapped == (search->format->array_key != NULL) && search->format->matches(entry))
            return HOLDS_ROUTES;
        if (search->format->matches_without_text && search->format->matches_without_text(entry))
            otherwise = HOLDS_ONLY_IDS;
    }
    return otherwise;
}

static file_contents probe(route_search *search, const char *path, bool wrapped, size_t *member)
{
    json_stream in;
    const file_contents contents = json_stream_open(&in, path, NULL) == NAVPACK_OK
                                       ? probe_stream(search, &in, wrapped)
                                       : HOLDS_OTHER;
    *member = contents == HOLDS_ROUTES ? in.members : 0;
    json_stream_close(&in);
    return contents;
}

static navpack_status keep_file(route_search *search, const char *path, route_file file,
                                navpack_error *error)
{
    route_listing *listing = &search->listing;
    file.path = arena_string(&search->memory, path);
    file.is_dense = route_files_is_dense(file_base_name(path));
    buffer_append(&listing->files, &file, sizeof file);
    listing->files_with_routes += file.has_routes;
    listing->has_required_routes |= file.has_routes && !file.optional;
    return file.path ? buffer_status(&listing->files, error) : FAIL_MEMORY(error);
}

static navpack_status examine_file(route_search *search, const char *path, navpack_error *error)
{
    route_file file = {.optional =
                           search->folder_is_optional || file_has_suffix(path, ".ndjson.gz"),
                       .in_subfolder = search->in_subfolder};
    file_contents contents =
        search->format->array_key ? probe(search, path, true, &file.member) : HOLDS_OTHER;
    if (contents == HOLDS_OTHER)
        contents = probe(search, path, false, &file.member);
    const bool has_records = contents == HOLDS_RECORDS;
    file.has_only_ids = contents == HOLDS_ONLY_IDS;
    file.has_routes = contents == HOLDS_ROUTES || (file.has_only_ids && search->takes_only_ids);
    search->saw_only_ids |= file.has_only_ids;
    search->has_records |= has_records && !file.optional;
    search->has_optional_records |= has_records && file.optional;
    TRY(keep_file(search, path, file, error));
    const bool ends_listing = search->has_records || (has_records && search->folder_is_optional);
    return ends_listing ? NAVPACK_END : NAVPACK_OK;
}

/* Returns true if a file might hold routes in a format that navpack does not read. */
static bool is_unread_form(const char *name)
{
    static const char *const endings[] = {".gz",  ".bz2", ".xz",  ".zst",    ".zip",
                                          ".csv", ".tsv", ".pkl", ".parquet"};
    bool might_hold_routes = strstr(name, ".json") != NULL;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        might_hold_routes |= file_has_suffix(name, endings[i]);
    return might_hold_routes;
}

static navpack_status visit_file(const char *path, void *search, navpack_error *error)
{
    const char *name = file_base_name(path);
    span stem = finder_json_stem(name);
    const bool is_json = stem.size > 0;
    const bool is_graph_or_boxes = finder_strip_suffix(&stem, ROUTE_GRAPH_SUFFIX) ||
                                   strncmp(name, ROUTE_BOXES_FILE, strlen(ROUTE_BOXES_FILE)) == 0;
    if (is_graph_or_boxes || (!is_json && !is_unread_form(name)) ||
        file_kind_of(path) == FILE_FOLDER)
        return NAVPACK_OK;
    /* These files are not opened. They are listed for a warning, in case their split is missing. */
    if (!is_json || finder_strip_suffix(&stem, "_gt"))
        return keep_file(search, path, (route_file){.optional = true}, error);
    return examine_file(search, path, error);
}

/* VLN-CE has a folder for each split. In any other layout, a subfolder is searched only if its name
 * mentions a split. */
static navpack_status visit_subfolder(const char *path, void *context, navpack_error *error)
{
    route_search *search = context;
    const char *name = file_base_name(path);
    if (!(search->splits_are_folders || split_name_find(span_of(name)).split) ||
        file_kind_of(path) != FILE_FOLDER)
        return NAVPACK_OK;
    search->in_subfolder = true;
    search->folder_is_optional = !search->splits_are_folders || strchr(name, '-');
    const navpack_status status = finder_list(path, visit_file, search, error);
    return search->folder_is_optional && status != NAVPACK_ERROR_MEMORY ? NAVPACK_OK : status;
}

/* Optional files do not end this search, so they cannot hide a later folder that has the corpus's
 * other files. */
static navpack_status search_annotation_folders(route_search *search, const char *root,
                                                navpack_error *error)
{
    route_listing *listing = &search->listing;
    for (size_t i = 0; i < COUNT_OF(annotation_folders) && !listing->has_required_routes; i++) {
        file_path folder;
        TRY(file_path_join(&folder, root, annotation_folders[i], error));
        /* Files in a folder without routes are unrelated to the corpus, and get no warning. */
        if (listing->files_with_routes == 0)
            buffer_clear(&listing->files);
        if (file_kind_of(folder.text) == FILE_FOLDER)
            TRY(finder_list(folder.text, visit_file, search, error));
    }
    return NAVPACK_OK;
}

static navpack_status run_search(route_search *search, const char *path, navpack_error *error)
{
    route_listing *listing = &search->listing;
    listing->has_split_folders = search->format->array_key != NULL;
    listing->is_lone_file = file_kind_of(path) != FILE_FOLDER;
    if (listing->is_lone_file)
        return examine_file(search, path, error);
    TRY(finder_list(path, visit_file, search, error));
    if (listing->has_split_folders)
        search->splits_are_folders = !listing->has_required_routes;
    else
        TRY(search_annotation_folders(search, path, error));
    return finder_list(path, visit_subfolder, search, error);
}

static void free_search(route_search *search)
{
    buffer_free(&search->listing.files);
    arena_free(&search->memory);
    arena_free(&search->scratch);
}

/* Runs a search, and frees it. */
static bool finds_corpus(route_search *search, const char *path)
{
    const bool found = run_search(search, path, NULL) == NAVPACK_OK &&
                       (search->listing.has_required_routes ||
                        (search->listing.files_with_routes > 0 && !search->has_optional_records));
    free_search(search);
    return found;
}

bool route_files_recognize(const route_format *format, const char *path)
{
    route_search search = {.format = format};
    return finds_corpus(&search, path) ||
           (search.saw_only_ids &&
            finds_corpus(&(route_search){.format = format, .takes_only_ids = true}, path));
}

static navpack_status add_files(source *corpus, route_search *search, const char *path,
                                navpack_error *error)
{
    TRY(run_search(search, path, error));
    TRY(route_splits_assign(corpus, &search->listing, error));
    for (size_t i = 0; i < BUFFER_COUNT(&search->listing.files, route_file); i++) {
        const route_file *file = &BUFFER_ITEMS(&search->listing.files, route_file)[i];
        const source_file added = {
            .path = file->path, .split = file->split, .alias = file->alias, .member = file->member};
        if (file->split)
            TRY(source_add_file(corpus, added, error));
    }
    return NAVPACK_OK;
}

navpack_status route_files_add(const route_format *format, source *corpus, const char *path,
                               navpack_error *error)
{
    TRY(finder_set_root(corpus, path, error));
    corpus->limit_per_file = true;
    corpus->search_hint = "";
    /* Without --tokenizer given, files without text are passed over. If there are no others, they
     * are read all the same, for an error that names that option. */
    route_search search = {.format = format};
    search.takes_only_ids =
        corpus->options.given_tokens ||
        (format->matches_without_text && !finds_corpus(&(route_search){.format = format}, path));
    const navpack_status status = add_files(corpus, &search, path, error);
    free_search(&search);
    /* route_files_recognize has just accepted this path. */
    if (status == NAVPACK_END || (status == NAVPACK_OK && corpus->file_count == 0))
        return FAIL_DATA(error, "%s: it changed while it was read", path);
    return status;
}

bool route_files_is_dense(const char *name)
{
    char words[NAME_WORDS_SIZE];
    split_name_words(finder_json_stem(name), words);
    return strstr(words, "_gt_") != NULL;
}

static bool is_annotation_folder(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(annotation_folders); i++) {
        if (strcmp(annotation_folders[i], name) == 0)
            return true;
    }
    return false;
}

const char *route_files_find_near(source *corpus, const char *name, file_kind kind)
{
    const char *first = corpus->files->path;
    file_path beside, above = {""}, candidate;
    if (file_path_format(&beside, NULL, "%.*s", (int)(file_base_name(first) - first), first) !=
        NAVPACK_OK)
        return NULL;
    if (file_path_resolve(&above, beside.text, NULL) == NAVPACK_OK) {
        char *last = above.text + (file_base_name(above.text) - above.text);
        /* Cuts off the annotation folder's name, or leaves `above` empty if it is not one. */
        *(is_annotation_folder(last) ? last : above.text) = '\0';
    }
    const char *const folders[] = {corpus->root, beside.text,
                                   *above.text ? above.text : beside.text};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (finder_find_plain_or_gzipped(folders[i], name, &candidate) &&
            file_kind_of(candidate.text) == kind)
            return arena_string(&corpus->memory, candidate.text);
    }
    return NULL;
}
