#include "build/shard.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "build/fingerprints.h"
#include "build/ingest.h"
#include "build/spool.h"
#include "codec/json_write.h"
#include "codec/png_libpng.h"
#include "os/folder.h"
#include "os/process.h"
#include "pack/tile_file.h"
#include "text/string_list.h"

enum { RENAME_ATTEMPTS = 16, TEST_IMAGE_SIDE = 256 };

/* Raise this when the layout of the label or of the list of inputs changes. */
enum { LABEL_VERSION = 2 };

typedef struct shard_maker {
    build_run *run;
    source *corpus;
    file_path root, working; /* see shard_label */
    file_path shards;        /* the folder that holds all shards */
    file_path scratch;       /* where this shard is written */
    file_path destination;   /* where it is renamed to once it is complete */
    char given_paths[DIGEST_TEXT_SIZE], compressors[DIGEST_TEXT_SIZE];
    buffer words;  /* the vocabulary as JSON, if --vocab fixes it */
    buffer shared; /* the label's "shared" object, as JSON */
    buffer text;
    arena memory;
} shard_maker;

navpack_status shard_path(file_path *out, const output_folder *output, int64_t index, int64_t count,
                          navpack_error *error)
{
    return file_path_format(out, error, "%s/" SHARDS_FOLDER "/%" PRId64 "-of-%" PRId64,
                            output->work.text, index, count);
}

static bool read_text(const value *label, const char *key, const char **out)
{
    const value *member = value_find(label, key);
    *out = value_is(member, VALUE_TEXT) ? member->text : NULL;
    return *out != NULL;
}

static navpack_status measure_spool(const char *folder, file_path *path, uint64_t *size,
                                    navpack_error *error)
{
    int fd;
    TRY(file_path_join(path, folder, SPOOL_NAME, error));
    TRY(file_open(path->text, &fd, size, error));
    file_close(&fd);
    return NAVPACK_OK;
}

static bool has_number(const value *shared, const char *key, int64_t expected)
{
    int64_t actual;
    return value_integer(value_find(shared, key), &actual, NULL) == NAVPACK_OK &&
           actual == expected;
}

/* The labels of all releases have "shared" and "release". Their other keys vary, so this check must
 * come before the others. */
static navpack_status check_release(const value *shared, navpack_error *error)
{
    const char *release;
    if (!read_text(shared, "release", &release))
        return NAVPACK_OK;
    if (strcmp(release, navpack_version()) != 0)
        return FAIL(error, NAVPACK_ERROR_CONFLICT,
                    "it comes from another release of navpack: %.40s, not %s", release,
                    navpack_version());
    if (!has_number(shared, "spool", SPOOL_VERSION) || !has_number(shared, "label", LABEL_VERSION))
        return FAIL(error, NAVPACK_ERROR_CONFLICT,
                    "it comes from another release of navpack, whose shards have another format");
    return NAVPACK_OK;
}

/* Also checks the spool's size. Its entries have checksums, but those cannot reveal that the file
 * was truncated. */
navpack_status shard_read_label(const char *folder, arena *memory, shard_label *out,
                                navpack_error *error)
{
    file_path path;
    const value *label;
    int64_t expected;
    uint64_t actual;
    TRY(file_path_join(&path, folder, SHARD_LABEL, error));
    TRY(json_read_file(path.text, memory, &label, error));
    *out = (shard_label){.shared = value_find(label, "shared"),
                         .warnings = value_find(label, "warnings"),
                         .suggestions = value_find(label, "suggestions"),
                         .overwrite = value_find(label, "overwrite") != NULL};
    TRY(check_release(out->shared, error));
    if (!value_is(value_find(out->shared, "release"), VALUE_TEXT) ||
        !read_text(label, "root", &out->root) || !read_text(label, "working", &out->working) ||
        !read_text(label, "given_paths", &out->given_paths) ||
        !read_text(label, "compressors", &out->compressors) ||
        !read_text(label, "corpus", &out->corpus) ||
        !read_text(label, "search_hint", &out->search_hint) ||
        !value_is(out->warnings, VALUE_LIST) || !value_is(out->suggestions, VALUE_LIST) ||
        value_integer(value_find(label, "spool_bytes"), &expected, NULL) != NAVPACK_OK ||
        value_integer(value_find(label, "samples"), &out->samples, NULL) != NAVPACK_OK)
        return FAIL_DATA(error, "%s: the file is damaged; run that shard again", path.text);
    TRY(measure_spool(folder, &path, &actual, error));
    if (actual != (uint64_t)expected)
        return FAIL_DATA(error, "%s: the file has %" PRIu64 " bytes, expected %" PRId64, path.text,
                         actual, expected);
    return NAVPACK_OK;
}

/* Digests all of the corpus's entries, including those of other shards. Shards of the same corpus
 * therefore get the same digest. */
static navpack_status digest_entries(build_run *run, source *corpus, digest *out,
                                     navpack_error *error)
{
    for (*out = (digest){0};;) {
        source_input input;
        const navpack_status status = source_next_unfiltered(corpus, &input, error);
        if (status != NAVPACK_OK)
            return status == NAVPACK_END ? NAVPACK_OK : status;
        const span parts[] = {
            {out, sizeof *out}, span_of(source_default_split(input.file)), input.text};
        *out = digest_of_parts(parts, COUNT_OF(parts));
        TRY(run_tick(run, 0, error));
    }
}

/* Digests the paths given to options such as --maps. The manifest does not record those options,
 * but a shard is out of date once one of them names a different folder. */
static digest digest_given_paths(const build_options *options)
{
    digest combined = {0};
    for (const option *entry = build_option_table(); entry->name; entry++) {
        if (!entry->only_for || entry->kind != OPTION_TEXT || entry->traits & OPTION_RECORDED)
            continue;
        const void *member = (const char *)options + entry->offset;
        const char *path = *(const char *const *)member;
        file_path resolved;
        if (!path)
            continue;
        if (file_path_resolve(&resolved, path, NULL) == NAVPACK_OK)
            path = resolved.text;
        combined = digest_of_parts(
            (span[]){{&combined, sizeof combined}, span_of(entry->name), span_of(path)}, 3);
    }
    return combined;
}

/* Draws, from top to bottom: a flat band, bands of gradients with increasing noise, and a band of
 * pure noise. */
static void draw_test_image(const image *picture)
{
    static const unsigned noise_levels[] = {1, 1, 1, 2, 4, 16, 256, 256};
    for (size_t i = 0; i < image_bytes(picture); i++) {
        const size_t row = i / (size_t)(picture->width * picture->channels);
        const size_t band = row * COUNT_OF(noise_levels) / (size_t)picture->height;
        const size_t steps = band < 2 ? 0 : i / (3 + row % 61);
        picture->pixels[i] = (uint8_t)(steps + checksum_block(&i, sizeof i) % noise_levels[band]);
    }
}

/* Identifies the compression libraries by their output: compresses a test image both as tiles and
 * as a PNG, and digests the results. Version numbers are not reliable, because one version can be
 * built or patched to produce different bytes, and two versions often produce the same. Some differ
 * only on flat or tiny tiles, so every level of the pyramid is compressed. */
static navpack_status digest_compressors(shard_maker *maker, navpack_error *error)
{
    image picture = {TEST_IMAGE_SIDE, TEST_IMAGE_SIDE, 3, NULL};
    const int level_count = pyramid_level_count(&picture);
    pyramid levels = {0};
    digest name;
    picture.pixels = ARENA_NEW(&maker->memory, uint8_t, image_bytes(&picture));
    if (!picture.pixels)
        return FAIL_MEMORY(error);
    draw_test_image(&picture);
    navpack_status status = pyramid_make(&levels, &picture, level_count, error);
    if (status == NAVPACK_OK)
        status = tile_file_make(&levels, level_count, true, &maker->text, &name, error);
    buffer_free(&levels.smaller);
    TRY(status);
    TRY(png_file_encode(&picture, &maker->text, error));
    digest_format(maker->compressors, digest_of(maker->text.data, maker->text.size));
    return NAVPACK_OK;
}

/* Gathers the parts of the label that may differ between the shards of one build. */
static navpack_status describe_machine(shard_maker *maker, navpack_error *error)
{
    const build_options *options = &maker->run->options;
    TRY(file_path_resolve(&maker->root, maker->corpus->root, error));
    /* The working directory may have been deleted. That is no error, since a build with absolute
     * paths does not need it. */
    if (file_path_resolve(&maker->working, ".", NULL) != NAVPACK_OK)
        maker->working = maker->root;
    digest_format(maker->given_paths, digest_given_paths(options));
    return options->image_store == STORE_PNG ? digest_compressors(maker, error) : NAVPACK_OK;
}

/* Writes the label's "shared" object, which must be equal in all shards of one build. */
static navpack_status describe_build(shard_maker *maker, navpack_error *error)
{
    build_run *run = maker->run;
    char digits[DIGEST_TEXT_SIZE];
    digest entries;
    TRY(digest_entries(run, maker->corpus, &entries, error));
    source_rewind(maker->corpus);
    if (run->words_fixed)
        vocabulary_write_json(&run->words, &maker->words);

    json_writer json = {.out = &maker->shared};
    json_open(&json, NULL, '{');
    json_text(&json, "release", navpack_version());
    json_integer(&json, "spool", SPOOL_VERSION);
    json_integer(&json, "label", LABEL_VERSION);
    json_raw(&json, "options", run->recorded.data);
    json_bool(&json, "skip_bad", run->options.source.skip_bad);
    json_text(&json, "vocab",
              run->words_fixed
                  ? digest_format(digits, digest_of(maker->words.data, maker->words.size))
                  : NULL);
    if (run->like) {
        json_text(&json, "like", run->like->folder);
        json_text(&json, "like id", digest_format(digits, run->like->id));
    }
    json_text(&json, "inputs", digest_format(digits, entries));
    json_count(&json, "given_splits", source_given_splits(maker->corpus));
    json_text(&json, "graph or other files", digest_format(digits, maker->corpus->context));
    json_bool(&json, "has_maps", !maker->corpus->without_maps);
    json_close(&json, '}');
    TRY(buffer_status(&maker->words, error));
    return buffer_status(&maker->shared, error);
}

/* Returns true if the shard at `destination` is what this run would build. If so, also updates its
 * modification time, because a merge takes the number of shards from the newest one. */
static bool is_up_to_date(shard_maker *maker)
{
    const input_folders inputs = {maker->root.text, maker->working.text};
    shard_label label;
    if (shard_read_label(maker->destination.text, &maker->memory, &label, NULL) != NAVPACK_OK)
        return false;
    if (strcmp(json_to_text(label.shared, &maker->text), maker->shared.data) != 0 ||
        strcmp(label.root, maker->root.text) != 0 ||
        strcmp(label.given_paths, maker->given_paths) != 0 ||
        strcmp(label.compressors, maker->compressors) != 0 ||
        label.overwrite != maker->run->options.overwrite ||
        fingerprints_check(maker->destination.text, inputs, NULL) != NAVPACK_OK)
        return false;
    maker->run->progress.samples = (uint64_t)label.samples;
    file_touch(maker->destination.text);
    return true;
}

static navpack_status write_shard_file(const shard_maker *maker, const char *name,
                                       const buffer *contents, navpack_error *error)
{
    file_path path;
    TRY(buffer_status(contents, error));
    TRY(file_path_join(&path, maker->scratch.text, name, error));
    return file_write(path.text, &(span){contents->data, contents->size}, 1, error);
}

static navpack_status write_label(shard_maker *maker, navpack_error *error)
{
    const build_run *run = maker->run;
    file_path spool;
    uint64_t spool_bytes;
    TRY(measure_spool(maker->scratch.text, &spool, &spool_bytes, error));
    buffer_clear(&maker->text);
    json_writer json = {.out = &maker->text, .indented_levels = 1};
    json_open(&json, NULL, '{');
    json_raw(&json, "shared", maker->shared.data);
    json_text(&json, "root", maker->root.text);
    json_text(&json, "corpus", run->options.data_dir);
    json_text(&json, "working", maker->working.text);
    json_text(&json, "given_paths", maker->given_paths);
    json_text(&json, "compressors", maker->compressors);
    json_text(&json, "search_hint", maker->corpus->search_hint);
    string_list_write_json(&json, "warnings", buffer_span(&maker->corpus->warnings));
    string_list_write_json(&json, "suggestions", buffer_span(&maker->corpus->suggestions));
    json_count(&json, "samples", run->progress.samples);
    json_count(&json, "spool_bytes", spool_bytes);
    if (run->options.overwrite)
        json_bool(&json, "overwrite", true);
    json_close(&json, '}');
    if (run->words_fixed)
        TRY(write_shard_file(maker, SHARD_WORDS, &maker->words, error));
    return write_shard_file(maker, SHARD_LABEL, &maker->text, error);
}

static navpack_status scratch_name(const build_run *run, file_path *out, navpack_error *error)
{
    char name[DIGEST_TEXT_SIZE];
    TRY(process_unique_name(name, error));
    return file_path_format(out, error, "%s/" SCRATCH_PREFIX "%s", run->out.work.text, name);
}

/* Renames the finished shard to its destination, replacing a stale shard if there is one. Another
 * run of the same shard may get there first. It wrote the same bytes, so its shard is kept. */
static navpack_status rename_to_destination(shard_maker *maker, navpack_error *error)
{
    TRY(folder_make(maker->shards.text, error));
    access_grant(maker->shards.text, maker->run->out.access.folders);
    for (int attempt = 0;; attempt++) {
        navpack_status status = folder_rename(maker->scratch.text, maker->destination.text, error);
        if (status != NAVPACK_ERROR_CONFLICT || attempt == RENAME_ATTEMPTS)
            return status;
        if (is_up_to_date(maker))
            return NAVPACK_OK;
        file_path stale;
        TRY(scratch_name(maker->run, &stale, error));
        status = folder_rename(maker->destination.text, stale.text, error);
        if (status != NAVPACK_ERROR_NOT_FOUND)
            TRY(status);
        TRY(output_folder_discard(&maker->run->out, stale.text, error));
    }
}

static navpack_status build_new_shard(shard_maker *maker, navpack_error *error)
{
    build_run *run = maker->run;
    TRY(scratch_name(run, &maker->scratch, error));
    TRY(ingest(run, maker->corpus, maker->scratch.text, error));
    TRY(write_label(maker, error));
    run->progress.fraction = 1;
    TRY(output_folder_grant_access(&run->out, maker->scratch.text, error));
    TRY(run_sync_tree(run, maker->scratch.text, error));
    return rename_to_destination(maker, error);
}

static navpack_status build_or_reuse(shard_maker *maker, navpack_error *error)
{
    build_run *run = maker->run;
    const shard_option shard = run->options.shard;
    TRY(file_path_join(&maker->shards, run->out.work.text, SHARDS_FOLDER, error));
    TRY(shard_path(&maker->destination, &run->out, shard.index, shard.count, error));
    TRY(describe_build(maker, error));
    TRY(describe_machine(maker, error));
    run->result->unchanged = is_up_to_date(maker);
    if (!run->result->unchanged)
        TRY(build_new_shard(maker, error));
    /* Sync even if the shard already existed: the run that built it may have died before this
     * point. */
    TRY(file_sync(maker->shards.text, error));
    return file_sync(run->out.work.text, error);
}

navpack_status shard_build(build_run *run, source *corpus, navpack_error *error)
{
    shard_maker maker = {.run = run, .corpus = corpus};
    const navpack_status status = build_or_reuse(&maker, error);
    run->result->is_shard = true;
    run->result->samples = run->progress.samples;
    if (*maker.scratch.text)
        output_folder_discard(&run->out, maker.scratch.text, NULL);
    buffer_free(&maker.words);
    buffer_free(&maker.shared);
    buffer_free(&maker.text);
    arena_free(&maker.memory);
    return status;
}
