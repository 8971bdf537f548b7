#include "source/routes/files.h"

#include <strings.h>

#include "base/number.h"
#include "os/folder.h"
#include "pack/manifest.h"
#include "pack/split_name.h"

enum { PROBED_ENTRIES = 8, PROBED_MEMBERS = 4 };
#define LARGEST_PROBED_ENTRY (4 * MIB)

/* The cost of a claim to a split, where lower is better. */
enum { COST_OF_OTHER_NAME = 1, COST_OF_WORD = 2, COST_OF_FOLDER_NAME = 1000 };

static const char *const prefixes[] = {"r2r_", "reverie_", "r4r_", "rxr_", "fgr2r_", NULL};
static const char *const known_splits[] = {"train",      "dev",  "val", "val_seen",
                                           "val_unseen", "test", NULL};
static const char *const annotation_folders[] = {
    "data", "annotations", "tasks/R2R/data", "tasks/REVERIE/data", "splits", NULL};

typedef enum verdict { FILE_OF_OTHERS, FILE_OF_RECORDS, FILE_OF_ROUTES } verdict;

typedef struct candidate {
    const char *path;
    size_t member;
    bool matches;
    /* Earlier releases did not look at this file. A folder that has it must still build, so it gets
     * a warning where another file would get an error. */
    bool optional;
    bool in_subfolder;

    bool dropped;
    const char *own;     /* the split that its whole name gives; NULL if that is no valid name */
    const char *claimed; /* the standard split that its name or its folder's mentions, or NULL */
    int cost;            /* of that claim */
    const char *split;   /* once it is settled */
} candidate;

typedef struct survey {
    const route_format *format;
    buffer files; /* of candidate */
    size_t matching;
    bool has_records, has_optional_records;
    bool optional, in_subfolder; /* for the files of the folder being listed */
    bool splits_are_folders;     /* as VLN-CE's are */
    arena memory, scratch;
} survey;

static candidate *first_file(const survey *all)
{
    return BUFFER_ITEMS(&all->files, candidate);
}

static candidate *files_end(const survey *all)
{
    return all->files.size ? first_file(all) + BUFFER_COUNT(&all->files, candidate)
                           : first_file(all);
}

size_t route_files_stem(const char *name)
{
    static const char *const endings[] = {".json",     ".jsonl",  ".json.gz",
                                          ".jsonl.gz", ".ndjson", ".ndjson.gz"};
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

static navpack_status keep_file(survey *all, const char *path, candidate file, navpack_error *error)
{
    file.path = arena_string(&all->memory, path);
    buffer_append(&all->files, &file, sizeof file);
    return file.path ? buffer_status(&all->files, error) : FAIL_MEMORY(error);
}

static navpack_status note_file(survey *all, const char *path, navpack_error *error)
{
    candidate file = {.optional = all->optional || file_has_suffix(path, ".ndjson.gz"),
                      .in_subfolder = all->in_subfolder};
    verdict found = all->format->array_key ? probe(all, path, true, &file.member) : FILE_OF_OTHERS;
    if (found == FILE_OF_OTHERS)
        found = probe(all, path, false, &file.member);
    file.matches = found == FILE_OF_ROUTES;
    all->matching += file.matches;
    all->has_records |= found == FILE_OF_RECORDS && !file.optional;
    all->has_optional_records |= found == FILE_OF_RECORDS && file.optional;
    TRY(keep_file(all, path, file, error));
    return all->has_records || (found == FILE_OF_RECORDS && all->optional) ? NAVPACK_END
                                                                           : NAVPACK_OK;
}

static bool ends_with(const char *text, size_t length, const char *ending)
{
    return length >= strlen(ending) &&
           memcmp(text + length - strlen(ending), ending, strlen(ending)) == 0;
}

/* Whether a file may hold routes in a form that is not read. */
static bool is_unread_form(const char *name)
{
    static const char *const endings[] = {".gz",  ".bz2", ".xz",  ".zst",    ".zip",
                                          ".csv", ".tsv", ".pkl", ".parquet"};
    bool found = strstr(name, ".json") != NULL;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        found |= file_has_suffix(name, endings[i]);
    return found;
}

static navpack_status visit_file(const char *path, void *all, navpack_error *error)
{
    const char *name = file_base_name(path);
    const size_t stem = route_files_stem(name);
    const bool is_companion = ends_with(name, stem, "_connectivity") ||
                              strncmp(name, ROUTE_BOXES_FILE, strlen(ROUTE_BOXES_FILE)) == 0;
    if (*name == '.' || is_companion || (stem == 0 && !is_unread_form(name)) ||
        file_kind_of(path) == FILE_FOLDER)
        return NAVPACK_OK;
    if (stem == 0 || ends_with(name, stem, "_gt"))
        return keep_file(all, path, (candidate){.optional = true}, error);
    return note_file(all, path, error);
}

/* VLN-CE has a folder for each split. In any other layout, a folder counts if it names a split. */
static navpack_status visit_subfolder(const char *path, void *context, navpack_error *error)
{
    survey *all = context;
    const char *name = file_base_name(path);
    const size_t prefix = strlen(DATA_FOLDER_PREFIX);
    digest id;
    const bool is_pack =
        strncmp(name, DATA_FOLDER_PREFIX, prefix) == 0 && digest_parse(name + prefix, &id);
    if (*name == '.' || is_pack ||
        !(all->splits_are_folders || split_name_find(span_of(name)).split) ||
        file_kind_of(path) != FILE_FOLDER)
        return NAVPACK_OK;
    all->in_subfolder = true;
    all->optional = !all->splits_are_folders || strchr(name, '-');
    const navpack_status status = folder_list(path, visit_file, all, error);
    return all->optional && status != NAVPACK_ERROR_MEMORY ? NAVPACK_OK : status;
}

/* Optional files do not count, so they cannot hide a folder that has the corpus's other files. */
static bool has_routes(const survey *all)
{
    for (candidate *file = first_file(all); file != files_end(all); file++) {
        if (file->matches && !file->optional)
            return true;
    }
    return false;
}

static navpack_status take_survey(survey *all, const char *path, navpack_error *error)
{
    if (file_kind_of(path) != FILE_FOLDER)
        return note_file(all, path, error);
    TRY(folder_list(path, visit_file, all, error));
    all->splits_are_folders = all->format->array_key && !has_routes(all);
    for (const char *const *name = annotation_folders;
         *name && !all->format->array_key && !has_routes(all); name++) {
        file_path folder;
        TRY(file_path_join(&folder, path, *name, error));
        if (all->matching == 0)
            buffer_clear(&all->files);
        if (file_kind_of(folder.text) == FILE_FOLDER)
            TRY(folder_list(folder.text, visit_file, all, error));
    }
    return folder_list(path, visit_subfolder, all, error);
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
    const bool found = take_survey(&all, path, NULL) == NAVPACK_OK &&
                       (has_routes(&all) || (all.matching > 0 && !all.has_optional_records));
    end_survey(&all);
    return found;
}

/* The length of the corpus's name at the start of a file's, as in "R2R_train.json". */
static size_t prefix_length(const char *name)
{
    size_t length = 0;
    for (const char *const *prefix = prefixes; *prefix; prefix++) {
        if (strncasecmp_l(name + length, *prefix, strlen(*prefix), number_locale()) == 0)
            length += strlen(*prefix);
    }
    return length;
}

/* "val_seen_guide" of "rxr_val_seen_guide.jsonl.gz", or "val_seen" with `shortest`. */
static span bare_name(const candidate *file, bool shortest)
{
    static const char *const endings[] = {"_guide", "_enc", "_public", NULL};
    const char *name = file_base_name(file->path);
    name += prefix_length(name);
    size_t length = route_files_stem(name);
    for (const char *const *ending = endings; *ending && shortest; ending++)
        length -= ends_with(name, length, *ending) ? strlen(*ending) : 0;
    return (span){name, length};
}

/* `*out` is NULL if the name cannot be a split's. */
static navpack_status name_as_split(source *corpus, span name, const char **out,
                                    navpack_error *error)
{
    const char *text = arena_copy(&corpus->memory, name.data, name.size);
    *out = NULL;
    if (!text || split_name_of(text, &corpus->memory, out, NULL) == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);
    return NAVPACK_OK;
}

static bool same_name(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* Whether the file is named exactly as a published split is. */
static bool has_published_name(const candidate *file)
{
    const span name = bare_name(file, true);
    bool found = name.size > 4 && strncmp(name.data, "test_", strlen("test_")) == 0;
    for (const char *const *split = known_splits; *split; split++)
        found |= name.size == strlen(*split) && memcmp(name.data, *split, name.size) == 0;
    return found && !file->optional;
}

static split_mention mention_in_file(const candidate *file)
{
    const char *name = file_base_name(file->path);
    const size_t stem = route_files_stem(name);
    return split_name_find((span){name, stem ? stem : strlen(name)});
}

/* The folder that holds a corpus's only file is often named for another reason, as ~/dev is. So it
 * counts only if it names a validation split, or is exactly one of VLN-CE's folders. */
static split_mention mention_in_folder(const survey *all, const candidate *file)
{
    file_path folder, absolute;
    const bool counts = (file->in_subfolder || all->matching == 1) &&
                        route_files_folder_of(file->path, &folder, NULL) == NAVPACK_OK &&
                        file_path_resolve(&absolute, folder.text, NULL) == NAVPACK_OK;
    if (!counts)
        return (split_mention){0};
    const char *name = file_base_name(file->in_subfolder ? folder.text : absolute.text);
    const split_mention found = split_name_find(span_of(name));
    const bool is_sure =
        file->in_subfolder || (found.split && strncmp(found.split, "val_", strlen("val_")) == 0) ||
        (all->format->array_key && same_name(found.split, name) && strcmp(name, "dev") != 0);
    return is_sure ? found : (split_mention){0};
}

static navpack_status read_name(source *corpus, const survey *all, candidate *file,
                                navpack_error *error)
{
    split_mention found = mention_in_file(file);
    TRY(name_as_split(corpus, bare_name(file, true), &file->own, error));
    if (!found.split && !found.ambiguous && file->matches) {
        found = mention_in_folder(all, file);
        file->cost = COST_OF_FOLDER_NAME;
    }
    file->claimed = found.split;
    if (!same_name(file->own, found.split))
        file->cost += COST_OF_OTHER_NAME + COST_OF_WORD * found.other_words;
    /* One that is named as a split is read all the same, so that its fault is told. */
    file->dropped = !file->matches && !has_published_name(file);
    return NAVPACK_OK;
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
        text_file_pass(a, size);
        text_file_pass(b, size);
    }
}

/* False too if either file cannot be read. */
static bool have_same_text(const char *path, const char *other)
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

static void warn_of_copy(source *corpus, const char *path, const char *copy)
{
    source_warn(corpus,
                "%s was passed over: its contents differ from those of %s, which was read; delete "
                "the one that is outdated or damaged",
                copy, file_base_name(path));
}

/* Keeps one of the files that differ only in their endings, such as X.json and X.json.gz. */
static navpack_status drop_copies(source *corpus, const survey *all, candidate *file,
                                  navpack_error *error)
{
    const size_t stem = route_files_stem(file->path);
    for (candidate *other = first_file(all); other != files_end(all); other++) {
        if (other <= file || file->dropped || other->dropped ||
            route_files_stem(other->path) != stem || memcmp(other->path, file->path, stem) != 0)
            continue;
        other->dropped = true;
        if (have_same_text(file->path, other->path))
            continue;
        if (!file->optional && !other->optional)
            return FAIL_DATA(error,
                             "%s and %s should be copies of one split, but their contents differ; "
                             "delete the one that is outdated or damaged",
                             file->path, other->path);
        warn_of_copy(corpus, file->path, other->path);
    }
    return NAVPACK_OK;
}

/* Of the files that mention one split, the one with the plainest name is that split. Where none is
 * plainest, as with test_1 and test_2, each keeps its own name. */
static bool has_better_claim(const candidate *file, const candidate *other)
{
    if (file->cost != other->cost)
        return file->cost < other->cost;
    if (file->optional != other->optional)
        return other->optional;
    const bool are_variants = file->cost <= COST_OF_OTHER_NAME || same_name(file->own, other->own);
    return are_variants && bare_name(file, false).size < bare_name(other, false).size;
}

static void settle_claim(const survey *all, candidate *file)
{
    for (candidate *other = first_file(all); other != files_end(all); other++) {
        if (other != file && !other->dropped && same_name(other->claimed, file->claimed) &&
            !has_better_claim(file, other))
            return;
    }
    file->split = file->claimed;
}

/* The settled file that has this name as its split or as its own, or NULL. */
static const candidate *holder_of(const survey *all, const char *name)
{
    for (candidate *file = first_file(all); file != files_end(all); file++) {
        if (file->split && (same_name(file->split, name) || same_name(file->own, name)))
            return file;
    }
    return NULL;
}

static bool is_same_corpus(const candidate *file, const candidate *other)
{
    const char *a = file_base_name(file->path), *b = file_base_name(other->path);
    return prefix_length(a) == prefix_length(b) &&
           strncasecmp_l(a, b, prefix_length(a), number_locale()) == 0;
}

/* A file that is no standard split keeps its own name. R2R_train_enc.json, beside R2R_train.json,
 * keeps its ending too. */
static navpack_status settle_own_name(source *corpus, const survey *all, candidate *file,
                                      navpack_error *error)
{
    if (file->optional && file->in_subfolder && has_routes(all)) {
        source_warn(
            corpus,
            "%s was passed over, since it adds no standard split; to pack it too, give it a "
            "name of its own and put it with the other files",
            file->path);
        return NAVPACK_OK;
    }
    const char *name = file->own;
    const candidate *holder = holder_of(all, name);
    if (holder && is_same_corpus(file, holder)) {
        TRY(name_as_split(corpus, bare_name(file, false), &name, error));
        holder = holder_of(all, name);
    }
    if (name && !holder) {
        file->split = name;
        return NAVPACK_OK;
    }
    navpack_error fault;
    if (holder)
        error_format(
            &fault, NAVPACK_ERROR_DATA,
            "%s and %s are both the split \"%s\"; rename one, or move it to another folder",
            holder->path, file->path, holder->split);
    else
        error_format(&fault, NAVPACK_ERROR_DATA,
                     "%s: its name cannot name a split; rename it with 1 to %d letters, digits, _ "
                     "and -, or move it to another folder",
                     file->path, LIMIT_SPLIT_NAME);
    if (!file->optional)
        return FAIL_DATA(error, "%s", fault.message);
    source_warn(corpus, "passed over %s: %s", file_base_name(file->path), fault.message);
    return NAVPACK_OK;
}

static bool has_split(const survey *all, const char *split)
{
    for (candidate *file = first_file(all); file != files_end(all); file++) {
        if (same_name(file->split, split))
            return true;
    }
    return false;
}

static void warn_of_unread(source *corpus, const survey *all, const candidate *file)
{
    const char *name = file_base_name(file->path);
    const bool is_missing = file->claimed && !has_split(all, file->claimed);
    const bool is_dense = route_files_is_dense(name);
    if (is_missing && is_dense)
        source_warn(corpus, "%s was passed over: the split \"%s\" has no file of routes; add it",
                    file->path, file->claimed);
    else if (is_missing && route_files_stem(name) == 0)
        source_warn(corpus,
                    "%s was passed over, so the split \"%s\" is missing; unpack or convert it to "
                    ".json or .jsonl, which may be gzipped",
                    file->path, file->claimed);
    else if ((is_missing || !file->optional) && !is_dense && !strstr(name, "embeddings") &&
             !same_name(file->own, "manifest"))
        source_warn(corpus,
                    "%s was passed over: it holds no routes with instructions; if it should, check "
                    "that it is complete, and of the same corpus as the other files",
                    file->path);
}

/* Earlier releases named every split after its whole file, and programs still use those names. */
static const char *alias_of(const survey *all, const candidate *file)
{
    for (candidate *other = first_file(all); other != files_end(all); other++) {
        if (other != file && other->split && !other->optional && same_name(other->own, file->own))
            return NULL;
    }
    return file->optional || has_split(all, file->own) ? NULL : file->own;
}

static navpack_status settle_splits(source *corpus, const survey *all, navpack_error *error)
{
    for (candidate *file = first_file(all); file != files_end(all); file++)
        TRY(drop_copies(corpus, all, file, error));
    for (candidate *file = first_file(all); file != files_end(all); file++) {
        if (!file->dropped)
            settle_claim(all, file);
    }
    /* Optional files come last, so that they take no other file's name. */
    for (int optional = 0; optional <= 1; optional++) {
        for (candidate *file = first_file(all); file != files_end(all); file++) {
            if (!file->dropped && !file->split && file->optional == optional)
                TRY(settle_own_name(corpus, all, file, error));
        }
    }
    return NAVPACK_OK;
}

/* Earlier releases made "train" of a lone file without a published name. That name gets no alias,
 * since a reader of "train" must never be given a held-out split. */
static void settle_lone_split(source *corpus, candidate *file)
{
    const bool was_train = !has_published_name(file) || !file->own;
    file->split = file->claimed ? file->claimed : was_train ? "train" : file->own;
    if (!was_train)
        return;
    file->own = NULL;
    if (strcmp(file->split, "train") != 0)
        source_warn(corpus,
                    "%s is the split \"%s\", as its path says, where earlier releases made it "
                    "\"train\"; read it as \"%s\", or name the file train.json to train on it",
                    file->path, file->split, file->split);
    else if (mention_in_file(file).ambiguous)
        source_warn(corpus,
                    "%s: its name mentions several splits, so it is read as \"train\"; rename it "
                    "after the one split that it holds",
                    file->path);
}

static navpack_status add_files(source *corpus, survey *all, const char *path, bool alone,
                                navpack_error *error)
{
    TRY(take_survey(all, path, error));
    for (candidate *file = first_file(all); file != files_end(all); file++) {
        TRY(read_name(corpus, all, file, error));
        if (alone && !file->dropped)
            settle_lone_split(corpus, file);
    }
    if (!alone)
        TRY(settle_splits(corpus, all, error));
    for (candidate *file = first_file(all); file != files_end(all); file++) {
        const source_file added = {.path = file->path,
                                   .split = file->split,
                                   .alias = file->split ? alias_of(all, file) : NULL,
                                   .member = file->member};
        if (file->split)
            TRY(source_add_file(corpus, added, error));
        else if (!file->matches)
            warn_of_unread(corpus, all, file);
    }
    return NAVPACK_OK;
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
    const navpack_status status =
        corpus->root ? add_files(corpus, &all, path, alone, error) : FAIL_MEMORY(error);
    end_survey(&all);
    if (status == NAVPACK_END || (status == NAVPACK_OK && corpus->file_count == 0))
        return FAIL_DATA(error, "%s: it changed while it was read", path);
    return status;
}

navpack_status route_files_folder_of(const char *path, file_path *out, navpack_error *error)
{
    const int length = (int)(file_base_name(path) - path);
    if (length == 0)
        return file_path_format(out, error, ".");
    return file_path_format(out, error, "%.*s", MAX(length - 1, 1), path);
}

bool route_files_is_dense(const char *name)
{
    char words[NAME_WORDS_SIZE];
    split_name_words((span){name, route_files_stem(name)}, words);
    return strstr(words, "_gt_") != NULL;
}

const char *route_files_find_near(source *corpus, const char *name, file_kind kind)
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
    const char *const folders[] = {corpus->root, beside.text,
                                   *above.text ? above.text : beside.text};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (route_files_find_plain(folders[i], name, &found) && file_kind_of(found.text) == kind)
            return arena_string(&corpus->memory, found.text);
    }
    return NULL;
}

void route_files_check_copy(source *corpus, const char *path)
{
    file_path zipped;
    if (file_path_format(&zipped, NULL, "%s.gz", path) == NAVPACK_OK &&
        file_kind_of(zipped.text) != FILE_ABSENT && !have_same_text(path, zipped.text))
        warn_of_copy(corpus, path, zipped.text);
}

navpack_status route_files_each_entry(const source_file *file, entry_visitor visit, void *context,
                                      navpack_error *error)
{
    json_stream in;
    arena memory = {0};
    navpack_status status = NAVPACK_OK;
    bool going = (file->member ? json_stream_open_member(&in, file->path, file->member, NULL)
                               : json_stream_open(&in, file->path, NULL)) == NAVPACK_OK;
    while (going && json_stream_next(&in, NULL) == NAVPACK_OK) {
        const value *entry;
        arena_reset(&memory);
        status = json_stream_parse(&in, &memory, &entry, NULL);
        going =
            status == NAVPACK_OK ? visit(entry, &memory, context) : status != NAVPACK_ERROR_MEMORY;
    }
    json_stream_close(&in);
    arena_free(&memory);
    return status == NAVPACK_ERROR_MEMORY ? FAIL_MEMORY(error) : NAVPACK_OK;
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
