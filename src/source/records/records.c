/* Finds the files of a corpus of records. record.c reads one record. */
#include "source/records/records.h"

#include "base/limits.h"
#include "codec/utf8.h"
#include "os/file.h"
#include "os/folder.h"

enum { MOST_NAMES_SHOWN = 4 };

navpack_status records_split_name(const char *written, arena *memory, const char **out,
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

/* Keeps each split's first --read-limit records. A broken record counts in its file's split. */
static navpack_status filter(source *corpus, source_input *input, const value *entry, bool *wanted,
                             navpack_error *error)
{
    const char *split;
    if (records_split_of(input, entry, &corpus->scratch, &split, NULL) != NAVPACK_OK)
        split = source_default_split(input->file);
    uint32_t *taken = hash_map_put(&corpus->seen, split, strlen(split));
    if (!taken)
        return FAIL_MEMORY(error);
    *wanted = *taken < corpus->options.read_limit;
    *taken += *wanted;
    return NAVPACK_OK;
}

static navpack_status load(const source *corpus, const source_input *input, const value *entry,
                           arena *memory, sink *to, navpack_error *error)
{
    return records_load_with(corpus, input, entry, NULL, memory, to, error);
}

static const source_kind records = {"records", 16, filter, load};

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

typedef struct listing {
    source *corpus;
    buffer others; /* the first few names that are no record files */
    size_t other_count;
} listing;

static navpack_status add_entry(const char *path, void *context, navpack_error *error)
{
    listing *found = context;
    source *corpus = found->corpus;
    const char *name = file_base_name(path);
    if (stem_length(name) == 0 || file_kind_of(path) == FILE_FOLDER) {
        if (found->other_count++ < MOST_NAMES_SHOWN)
            buffer_format(&found->others, "%s%s", found->others.size ? ", " : "", name);
        return NAVPACK_OK;
    }
    /* A name that no split can have matters only to a record that gives none of its own. */
    const char *split = "", *stem = arena_copy(&corpus->memory, name, stem_length(name));
    if (!stem || records_split_name(stem, &corpus->memory, &split, NULL) == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);
    return source_add_file(corpus, path, split, error);
}

static navpack_status open_folder(source *corpus, const char *folder, navpack_error *error)
{
    listing found = {.corpus = corpus};
    corpus->root = folder;
    navpack_status status = folder_list(folder, add_entry, &found, error);
    if (status == NAVPACK_OK && corpus->file_count == 0)
        status = FAIL_DATA(
            error,
            "%s: expected a DRIF workspace (configs/train_annotations_6000.json) or files of "
            "records (train.jsonl, dev.jsonl), found %s%s",
            folder, found.other_count ? buffer_text(&found.others) : "an empty folder",
            found.other_count > MOST_NAMES_SHOWN ? " and more" : "");
    buffer_free(&found.others);
    return status;
}

/* Tells a file of another kind from one whose first record is broken. */
static navpack_status check_start(json_stream *in, const char *path, navpack_error *error)
{
    TRY(json_stream_open(in, path, error));
    if (in->state == JSON_STREAM_ARRAY)
        return NAVPACK_OK;
    const navpack_status status = json_stream_next(in, error);
    if (status != NAVPACK_OK)
        return status == NAVPACK_END ? NAVPACK_OK : status;
    if (memchr(buffer_text(&in->entry), '{', in->entry.size) ||
        stem_length(file_base_name(path)) > 0)
        return NAVPACK_OK;
    const bool readable = utf8_check(buffer_span(&in->entry), NULL) == NAVPACK_OK;
    return FAIL_DATA(error,
                     "%s: expected records as JSON Lines or a JSON array, or a DRIF workspace's "
                     "folder; found %s%.40s%s",
                     path, readable ? "text that starts \"" : "binary data",
                     readable ? buffer_text(&in->entry) : "", readable ? "\"" : "");
}

static navpack_status open_file(source *corpus, const char *path, navpack_error *error)
{
    json_stream in;
    const navpack_status status = check_start(&in, path, error);
    json_stream_close(&in);
    TRY(status);
    corpus->root = arena_copy(&corpus->memory, path, (size_t)(file_base_name(path) - path));
    return corpus->root ? source_add_file(corpus, path, NULL, error) : FAIL_MEMORY(error);
}

navpack_status records_open(source *corpus, const char *path, navpack_error *error)
{
    corpus->kind = &records;
    corpus->filtered = corpus->options.read_limit >= 0;
    corpus->search_hint = "; looked for records with \"instruction\" and \"path\", and for each "
                          "\"image\" beside their file";
    return file_kind_of(path) == FILE_FOLDER ? open_folder(corpus, path, error)
                                             : open_file(corpus, path, error);
}
