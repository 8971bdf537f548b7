/* Checks that OUT's shards make up one build, takes their options, and finalizes them. */
#include <inttypes.h>
#include <stdlib.h>

#include "build/finalize.h"
#include "build/fingerprints.h"
#include "build/shard.h"
#include "codec/json_write.h"
#include "os/folder.h"
#include "text/string_list.h"

enum { MAX_SHARDS_NAMED = 32 };

/* Shards for a message to name. */
typedef struct shard_list {
    int64_t count;
    buffer names;
} shard_list;

typedef struct merger {
    build_run *run;
    build_options adopted;
    file_path shards;
    int64_t count;  /* of the latest shard's build; 0 if there is none */
    int64_t latest; /* when that shard was made */
    const char **folders;
    shard_label first;
    shard_list missing, other_compressors;
    arena memory;
    buffer texts[2];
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

/* Shards left by an earlier try with another N are not part of this build. */
static navpack_status note_shard(const char *path, void *context, navpack_error *error)
{
    merger *all = context;
    file_info info;
    const char *count = strstr(file_base_name(path), "-of-");
    (void)error;
    if (!count || file_examine(path, &info, NULL) != NAVPACK_OK)
        return NAVPACK_OK;
    if (info.modified > all->latest) {
        const int64_t number = strtoll(count + strlen("-of-"), NULL, 10);
        all->count = CLAMP(number, 0, LIMIT_SHARDS);
        all->latest = info.modified;
    }
    return NAVPACK_OK;
}

static navpack_status find_shards(merger *all, navpack_error *error)
{
    const output_folder *to = &all->run->out;
    all->folders = ARENA_NEW(&all->memory, const char *, (size_t)all->count);
    for (int64_t i = 0; all->folders && i < all->count; i++) {
        file_path path;
        TRY(shard_path(&path, to, i, all->count, error));
        all->folders[i] = arena_string(&all->memory, path.text);
        if (!all->folders[i])
            return FAIL_MEMORY(error);
        if (file_kind_of(path.text) == FILE_ABSENT)
            list_shard(&all->missing, i, all->count);
    }
    if (all->missing.count > 0)
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: %" PRId64 " of %" PRId64 " shards are missing: %s", to->out.text,
                    all->missing.count, all->count, buffer_text(&all->missing.names));
    return all->folders ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* A flag that is off may be left out, so the keys of both are compared. */
static navpack_status check_same(merger *all, const value *found, const value *wanted,
                                 navpack_error *error)
{
    for (size_t i = 0; i < wanted->count + found->count; i += 2) {
        const char *key =
            (i < wanted->count ? wanted->items[i] : found->items[i - wanted->count])->text;
        const value *own = value_find(found, key), *other = value_find(wanted, key);
        if (value_is(own, VALUE_DICT) && value_is(other, VALUE_DICT))
            TRY(check_same(all, own, other, error));
        else if (strcmp(json_to_text(own, &all->texts[0]), json_to_text(other, &all->texts[1])) !=
                 0)
            return FAIL(error, NAVPACK_ERROR_CONFLICT,
                        "it has other %s than shard 0: %s is %s, not %s",
                        strcmp(key, "inputs") == 0 || strstr(key, " files") ? "inputs" : "options",
                        key, buffer_text(&all->texts[0]), buffer_text(&all->texts[1]));
    }
    return NAVPACK_OK;
}

/* The inputs need not be within reach of the machine that merges. Where they are, they must agree.
 */
static navpack_status check_inputs(const merger *all, const char *folder, const shard_label *label,
                                   navpack_error *error)
{
    if (file_kind_of(label->root) != FILE_FOLDER)
        return NAVPACK_OK;
    const input_folders inputs = {
        label->root, file_kind_of(label->working) == FILE_FOLDER ? label->working : NULL};
    TRY(fingerprints_check(folder, inputs, error));
    const bool elsewhere =
        strcmp(label->root, all->first.root) != 0 && file_kind_of(all->first.root) == FILE_FOLDER;
    return elsewhere ? fingerprints_compare(folder, inputs, all->first.root, error) : NAVPACK_OK;
}

static navpack_status check_shard(merger *all, int64_t index, navpack_error *error)
{
    shard_label label;
    TRY(shard_read_label(all->folders[index], &all->memory, &label, error));
    if (index == 0)
        all->first = label;
    TRY(check_same(all, label.shared, all->first.shared, error));
    all->run->options.overwrite |= label.overwrite;
    if (strcmp(label.compressors, all->first.compressors) != 0)
        list_shard(&all->other_compressors, index, all->count);
    return check_inputs(all, all->folders[index], &label, error);
}

static navpack_status check_shards(merger *all, navpack_error *error)
{
    const char *out = all->run->out.out.text;
    for (int64_t i = 0; i < all->count; i++) {
        TRY(run_tick(all->run, 0, error));
        TRY_AT(check_shard(all, i, error), error,
               "%s: shard %" PRId64 "/%" PRId64 " must be run again", out, i, all->count);
    }
    if (all->other_compressors.count > 0)
        summary_warn(all->run->result,
                     "%s: these shards used another compressor (zlib or libdeflate) than shard "
                     "0/%" PRId64 ": %s. Every pixel is the same, but the pack's ID may differ "
                     "from a single build's; for a repeatable ID, run all shards with the same "
                     "libraries",
                     out, all->count, buffer_text(&all->other_compressors.names));
    return NAVPACK_OK;
}

static bool is_true(const value *item)
{
    return value_is(item, VALUE_BOOL) && item->integer;
}

static navpack_status adopt_options(merger *all, const source_kind **kind, navpack_error *error)
{
    const build_options *own = &all->run->options;
    const value *shared = all->first.shared;
    build_options *options = &all->adopted;
    TRY_AT(options_restore(options, value_find(shared, "options"), kind, error), error,
           "%s/" SHARD_LABEL, all->folders[0]);
    options->out_path = own->out_path;
    options->threads = own->threads;
    options->overwrite = own->overwrite;
    options->source.skip_bad = is_true(value_find(shared, "skip_bad"));
    if (value_is(value_find(shared, "vocab"), VALUE_TEXT)) {
        options->vocab = arena_format(&all->memory, "%s/" SHARD_WORDS, all->folders[0]);
        if (!options->vocab)
            return FAIL_MEMORY(error);
    }
    all->run->options = *options;
    return NAVPACK_OK;
}

/* A merge that died after it had published, or one that is simply run twice, has nothing to do. */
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

static void add_lines(buffer *lines, const value *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (value_is(list->items[i], VALUE_TEXT))
            string_list_add(lines, span_of(list->items[i]->text));
    }
}

static navpack_status merge(merger *all, navpack_error *error)
{
    build_run *run = all->run;
    const source_kind *kind;
    file_path spent;
    run->progress.phase = "finish";
    TRY(builder_lock(run, true, error));
    TRY(file_path_join(&all->shards, run->out.work.text, SHARDS_FOLDER, error));
    if (file_kind_of(all->shards.text) != FILE_ABSENT)
        TRY(folder_list(all->shards.text, note_shard, all, error));
    if (all->count == 0)
        return report_merged(run, error);
    TRY(find_shards(all, error));
    TRY(check_shards(all, error));
    TRY(adopt_options(all, &kind, error));
    TRY(builder_prepare(run, kind, error));
    add_lines(&run->result->warnings, all->first.warnings);
    add_lines(&run->result->suggestions, all->first.suggestions);
    const value *given = value_find(all->first.shared, "given_splits");
    const ingest_result ingested = {all->folders,
                                    (size_t)all->count,
                                    .keep = true,
                                    .given_splits =
                                        given && given->whole ? (unsigned)given->integer : 0,
                                    .corpus = all->first.corpus,
                                    .search_hint = all->first.search_hint};
    TRY(finalize(run, &ingested, error));
    /* One rename, so that no later merge finds only some of them. */
    TRY(file_path_join(&spent, run->out.work.text, SCRATCH_PREFIX SHARDS_FOLDER, error));
    return file_rename(all->shards.text, spent.text, error);
}

navpack_status navpack_builder_merge(navpack_builder *builder, const char *out,
                                     navpack_error *error)
{
    build_run run;
    merger all = {.run = &run};
    options_init(&all.adopted);
    builder_begin(builder, &run, NULL, out);
    const navpack_status status = builder_end(builder, &run, merge(&all, error), error);
    options_free(&all.adopted);
    buffer_free(&all.missing.names);
    buffer_free(&all.other_compressors.names);
    buffer_free(&all.texts[0]);
    buffer_free(&all.texts[1]);
    arena_free(&all.memory);
    return status;
}
