/* navpack_builder_merge: checks that the shards in the output folder belong to one build, adopts
 * their options, and finalizes them into a pack. */
#include <inttypes.h>
#include <stdlib.h>

#include "build/finalize.h"
#include "build/fingerprints.h"
#include "build/inherit.h"
#include "build/shard.h"
#include "codec/json_write.h"
#include "os/folder.h"
#include "text/string_list.h"

enum { MAX_SHARDS_NAMED = 32 };

/* A list of shards for a message. It counts all of them, but names only the first few. */
typedef struct shard_list {
    int64_t count;
    buffer names;
} shard_list;

typedef struct merger {
    build_run *run;
    build_options adopted; /* the options that the shards were built with */
    file_path shards;      /* the folder that holds the shards */
    int64_t count;         /* the N of the newest shard's I/N; 0 if there are no shards */
    int64_t newest_time;   /* the newest shard's modification time */
    const char **folders;
    shard_label first; /* the label of shard 0, which the others must match */
    shard_list missing, other_compressors;
    arena memory;
    buffer texts[2]; /* scratch space for comparing two JSON values */
} merger;

static void list_shard(shard_list *list, int64_t index, int64_t shards)
{
    if (list->count < MAX_SHARDS_NAMED)
        buffer_format(&list->names, "%s%" PRId64 "/%" PRId64, list->count ? ", " : "", index,
                      shards);
    else if (list->count == MAX_SHARDS_NAMED)
        buffer_format(&list->names, " and more");
    list->count++;
}

/* Takes the number of shards from the newest one. Shards left by an earlier attempt with a
 * different N are not part of this build. */
static navpack_status find_shard_count(const char *path, void *context, navpack_error *error)
{
    merger *state = context;
    file_info info;
    const char *count = strstr(file_base_name(path), "-of-");
    (void)error;
    if (!count || file_examine(path, &info, NULL) != NAVPACK_OK)
        return NAVPACK_OK;
    if (info.modified > state->newest_time) {
        const int64_t number = strtoll(count + strlen("-of-"), NULL, 10);
        state->count = CLAMP(number, 0, LIMIT_SHARDS);
        state->newest_time = info.modified;
    }
    return NAVPACK_OK;
}

static navpack_status find_shards(merger *state, navpack_error *error)
{
    const output_folder *output = &state->run->out;
    state->folders = ARENA_NEW(&state->memory, const char *, (size_t)state->count);
    for (int64_t i = 0; state->folders && i < state->count; i++) {
        file_path path;
        TRY(shard_path(&path, output, i, state->count, error));
        state->folders[i] = arena_string(&state->memory, path.text);
        if (!state->folders[i])
            return FAIL_MEMORY(error);
        if (file_kind_of(path.text) == FILE_ABSENT)
            list_shard(&state->missing, i, state->count);
    }
    if (state->missing.count > 0)
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: %" PRId64 " of %" PRId64 " shards are missing: %s", output->out.text,
                    state->missing.count, state->count, buffer_text(&state->missing.names));
    return state->folders ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Checks that two JSON objects are equal, and names the first key that differs. A flag that is off
 * may be absent from either object, so the loop goes over the keys of both. */
static navpack_status check_same(merger *state, const value *actual, const value *expected,
                                 navpack_error *error)
{
    for (size_t i = 0; i < expected->count + actual->count; i += 2) {
        const char *key =
            (i < expected->count ? expected->items[i] : actual->items[i - expected->count])->text;
        const value *actual_item = value_find(actual, key),
                    *expected_item = value_find(expected, key);
        if (value_is(actual_item, VALUE_DICT) && value_is(expected_item, VALUE_DICT))
            TRY(check_same(state, actual_item, expected_item, error));
        else if (strcmp(json_to_text(actual_item, &state->texts[0]),
                        json_to_text(expected_item, &state->texts[1])) != 0)
            return FAIL(error, NAVPACK_ERROR_CONFLICT,
                        "it has other %s than shard 0: %s is %s, not %s",
                        strcmp(key, "inputs") == 0 || strstr(key, " files") ? "inputs" : "options",
                        key, buffer_text(&state->texts[0]), buffer_text(&state->texts[1]));
    }
    return NAVPACK_OK;
}

/* Checks that a shard's inputs have not changed, and that they match shard 0's copy of the corpus.
 * The machine that merges may have no access to the inputs, in which case they are not checked. */
static navpack_status check_inputs(const merger *state, const char *folder,
                                   const shard_label *label, navpack_error *error)
{
    if (file_kind_of(label->root) != FILE_FOLDER)
        return NAVPACK_OK;
    const input_folders inputs = {
        label->root, file_kind_of(label->working) == FILE_FOLDER ? label->working : NULL};
    TRY(fingerprints_check(folder, inputs, error));
    const bool elsewhere = strcmp(label->root, state->first.root) != 0 &&
                           file_kind_of(state->first.root) == FILE_FOLDER;
    return elsewhere ? fingerprints_compare(folder, inputs, state->first.root, error) : NAVPACK_OK;
}

static navpack_status check_shard(merger *state, int64_t index, navpack_error *error)
{
    shard_label label;
    TRY(shard_read_label(state->folders[index], &state->memory, &label, error));
    if (index == 0)
        state->first = label;
    TRY(check_same(state, label.shared, state->first.shared, error));
    state->run->options.overwrite |= label.overwrite;
    if (strcmp(label.compressors, state->first.compressors) != 0)
        list_shard(&state->other_compressors, index, state->count);
    return check_inputs(state, state->folders[index], &label, error);
}

static navpack_status check_shards(merger *state, navpack_error *error)
{
    const char *out = state->run->out.out.text;
    for (int64_t i = 0; i < state->count; i++) {
        TRY(run_tick(state->run, 0, error));
        TRY_AT(check_shard(state, i, error), error,
               "%s: shard %" PRId64 "/%" PRId64 " must be run again", out, i, state->count);
    }
    if (state->other_compressors.count > 0)
        summary_warn(state->run->result,
                     "%s: these shards used another compressor (zlib or libdeflate) than shard "
                     "0/%" PRId64 ": %s. Every pixel is the same, but the pack's ID may differ "
                     "from a single build's; for a repeatable ID, run all shards with the same "
                     "libraries",
                     out, state->count, buffer_text(&state->other_compressors.names));
    return NAVPACK_OK;
}

static bool is_true(const value *item)
{
    return value_is(item, VALUE_BOOL) && item->integer;
}

/* Shards that were built with --like leave it to the merge to take that pack's words and graph. */
static navpack_status adopt_like(merger *state, navpack_error *error)
{
    build_run *run = state->run;
    char digits[DIGEST_TEXT_SIZE];
    const value *folder = value_find(state->first.shared, "like"),
                *id = value_find(state->first.shared, "like id");
    if (!value_is(folder, VALUE_TEXT) || !value_is(id, VALUE_TEXT))
        return NAVPACK_OK;
    run->options.like = folder->text;
    TRY_AT(inherit_options(run, error), error, "the shards were built with --like");
    if (strcmp(digest_format(digits, run->like->id), id->text) != 0)
        return FAIL(error, NAVPACK_ERROR_CONFLICT,
                    "%s: it has changed since the shards were built with --like; run them again",
                    folder->text);
    return NAVPACK_OK;
}

static navpack_status adopt_options(merger *state, const source_kind **kind, navpack_error *error)
{
    const build_options *given = &state->run->options;
    const value *shared = state->first.shared;
    build_options *options = &state->adopted;
    TRY_AT(options_restore(options, value_find(shared, "options"), kind, error), error,
           "%s/" SHARD_LABEL, state->folders[0]);
    options->out_path = given->out_path;
    options->threads = given->threads;
    options->overwrite = given->overwrite;
    options->source.skip_bad = is_true(value_find(shared, "skip_bad"));
    if (value_is(value_find(shared, "vocab"), VALUE_TEXT)) {
        options->vocab = arena_format(&state->memory, "%s/" SHARD_WORDS, state->folders[0]);
        if (!options->vocab)
            return FAIL_MEMORY(error);
    }
    state->run->options = *options;
    return adopt_like(state, error);
}

/* Handles an output folder with no shards. If it holds a pack, then the merge was run twice, or an
 * earlier one died after publishing, and there is nothing to do. */
static navpack_status report_merged(build_run *run, navpack_error *error)
{
    bool has_pack;
    manifest *pack;
    TRY(output_folder_has_pack(&run->out, &has_pack, error));
    if (!has_pack)
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: there are no shards; `navpack build SOURCE OUT --shard I/N` makes them",
                    run->out.out.text);
    TRY(manifest_load(&pack, run->out.out.text, error));
    summary_of_pack(run->result, pack);
    summary_warn(run->result, "%s: there are no shards to merge, so its pack stays as it is",
                 run->out.out.text);
    manifest_free(pack);
    return NAVPACK_OK;
}

static void add_lines(string_list *lines, const value *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (value_is(list->items[i], VALUE_TEXT))
            string_list_add(lines, span_of(list->items[i]->text));
    }
}

static navpack_status merge(merger *state, navpack_error *error)
{
    build_run *run = state->run;
    const source_kind *kind;
    file_path retired;
    run->progress.phase = "finish";
    if (run->like)
        return FAIL_USAGE(error, "a merge takes its options from the shards; give --like to those");
    TRY(builder_lock(run, true, error));
    TRY(file_path_join(&state->shards, run->out.work.text, SHARDS_FOLDER, error));
    if (file_kind_of(state->shards.text) != FILE_ABSENT)
        TRY(folder_list(state->shards.text, find_shard_count, state, error));
    if (state->count == 0)
        return report_merged(run, error);
    TRY(find_shards(state, error));
    TRY(check_shards(state, error));
    TRY(adopt_options(state, &kind, error));
    TRY(builder_prepare(run, kind, error));
    add_lines(&run->result->warnings, state->first.warnings);
    add_lines(&run->result->suggestions, state->first.suggestions);
    const value *given = value_find(state->first.shared, "given_splits");
    const ingest_result ingested = {state->folders,
                                    (size_t)state->count,
                                    .keep = true,
                                    .given_splits =
                                        given && given->whole ? (unsigned)given->integer : 0,
                                    .corpus = state->first.corpus,
                                    .search_hint = state->first.search_hint};
    TRY(finalize(run, &ingested, error));
    /* Retire all the shards with one rename, so that a later merge never finds only some of them.
     * They are deleted with the other scratch files. */
    TRY(file_path_join(&retired, run->out.work.text, SCRATCH_PREFIX SHARDS_FOLDER, error));
    return file_rename(state->shards.text, retired.text, error);
}

navpack_status navpack_builder_merge(navpack_builder *builder, const char *out,
                                     navpack_error *error)
{
    build_run run;
    merger state = {.run = &run};
    options_init(&state.adopted);
    navpack_status status = builder_begin(builder, &run, NULL, out, error);
    status =
        builder_end(builder, &run, status == NAVPACK_OK ? merge(&state, error) : status, error);
    options_free(&state.adopted);
    buffer_free(&state.missing.names);
    buffer_free(&state.other_compressors.names);
    buffer_free(&state.texts[0]);
    buffer_free(&state.texts[1]);
    arena_free(&state.memory);
    return status;
}
