/* Finds the files of a corpus of records. record.c reads one record. */
#include "source/records/records.h"

#include "base/hash_map.h"
#include "codec/utf8.h"
#include "os/file.h"
#include "os/folder.h"
#include "source/records/record.h"
#include "source/records/split_name.h"
#include "source/registry.h"

enum { MOST_NAMES_SHOWN = 4 };

/* Keeps each split's first --read-limit records. A broken record counts in its file's split. */
static navpack_status filter(source *corpus, source_input *input, const value *entry, bool *wanted,
                             navpack_error *error)
{
    const char *split;
    if (record_split(input, entry, &corpus->scratch, &split, NULL) != NAVPACK_OK)
        split = source_default_split(input->file);
    uint32_t *taken = hash_map_put(corpus->state, split, strlen(split));
    if (!taken)
        return FAIL_MEMORY(error);
    *wanted = *taken < corpus->options.read_limit;
    *taken += *wanted;
    return NAVPACK_OK;
}

static navpack_status load(const source *corpus, const source_input *input, const value *entry,
                           arena *memory, sink *to, navpack_error *error)
{
    return record_load(corpus, input, entry, NULL, memory, to, error);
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
    /* If no split can have the file's name, that is an error only for a record without a "split".
     */
    const char *split = "", *stem = arena_copy(&corpus->memory, name, stem_length(name));
    if (!stem || split_name_of(stem, &corpus->memory, &split, NULL) == NAVPACK_ERROR_MEMORY)
        return FAIL_MEMORY(error);
    return source_add_file(corpus, path, split, error);
}

static navpack_status open_folder(source *corpus, const char *folder, navpack_error *error)
{
    listing found = {.corpus = corpus};
    corpus->root = folder;
    navpack_status status = folder_list(folder, add_entry, &found, error);
    if (status == NAVPACK_OK && corpus->file_count == 0) {
        status = NAVPACK_ERROR_DATA;
        registry_expect(folder, error);
        error_append(error, "; found %s%s",
                     found.other_count ? buffer_text(&found.others) : "an empty folder",
                     found.other_count > MOST_NAMES_SHOWN ? " and more" : "");
    }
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
    registry_expect(path, error);
    if (readable)
        error_append(error, "; found text that starts \"%.40s\"", buffer_text(&in->entry));
    else
        error_append(error, "; found binary data");
    return NAVPACK_ERROR_DATA;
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

static navpack_status open_records(source *corpus, const char *path, navpack_error *error)
{
    corpus->filtered = corpus->options.read_limit >= 0;
    corpus->search_hint = "; looked for records with \"instruction\" and \"path\", and for each "
                          "\"image\" beside their file";
    return file_kind_of(path) == FILE_FOLDER ? open_folder(corpus, path, error)
                                             : open_file(corpus, path, error);
}

static void close_records(source *corpus)
{
    hash_map_free(corpus->state);
}

const source_kind records_kind = {
    .name = "records",
    .description =
        "records as JSON Lines or a JSON array, in a file or a folder (train.jsonl, dev.jsonl)",
    .units_remedy = RECORD_UNITS_REMEDY,
    .promises_splits = true,
    .skip_reasons = (const char *const[]){SKIP_MISSING_MAP, SKIP_EMPTY_PATH, NULL},
    .open = open_records,
    .close = close_records,
    .state_size = sizeof(hash_map), /* how many records each split has taken */
    .filter = filter,
    .load = load,
    .inputs_per_task = 16,
};
