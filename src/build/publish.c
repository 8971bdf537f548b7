#include "build/publish.h"

#include "codec/json.h"
#include "codec/json_write.h"
#include "pack/side_file.h"
#include "pack/verify.h"

#define USE_OVERWRITE "; --overwrite replaces it"

static navpack_status compare_options(const build_run *run, manifest *old, buffer texts[2],
                                      navpack_error *error)
{
    const value *wanted;
    TRY(json_parse(buffer_span(&run->recorded), JSON_START, &old->memory, &wanted, error));
    for (size_t i = 0; i < wanted->count; i += 2) {
        const char *key = wanted->items[i]->text;
        const value *old_value = value_find(old->options, key);
        /* With --like, the records themselves decide which kind of source is recorded. */
        if (old_value && !(run->like && strcmp(key, "source") == 0) &&
            strcmp(json_to_text(old_value, &texts[0]),
                   json_to_text(wanted->items[i + 1], &texts[1])) != 0)
            return FAIL(error, NAVPACK_ERROR_CONFLICT,
                        "%s: holds a pack built with %s %s, not %s" USE_OVERWRITE,
                        run->out.out.text, key, buffer_text(&texts[0]), buffer_text(&texts[1]));
    }
    return NAVPACK_OK;
}

/* Loads the manifest of an existing pack that must not be replaced. `*old` is NULL if there is no
 * pack, or if --overwrite is set. */
static navpack_status load_protected(const build_run *run, manifest **old, navpack_error *error)
{
    bool has_pack;
    *old = NULL;
    TRY(output_folder_has_pack(&run->out, &has_pack, error));
    if (!has_pack || run->options.overwrite)
        return NAVPACK_OK;
    const navpack_status status = manifest_load(old, run->out.out.text, error);
    if (status == NAVPACK_ERROR_DATA)
        error_append(error, USE_OVERWRITE);
    return status;
}

navpack_status publish_check_options(build_run *run, navpack_error *error)
{
    manifest *old;
    buffer texts[2] = {{0}, {0}};
    TRY(load_protected(run, &old, error));
    const navpack_status status = old ? compare_options(run, old, texts, error) : NAVPACK_OK;
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
    manifest_free(old);
    return status;
}

static navpack_status tick(double fraction, void *context, navpack_error *error)
{
    build_run *run = context;
    return run_tick(run, MAX(fraction, run->progress.fraction), error);
}

/* Checks that the existing pack is the one that was just built. It must have the same ID, and its
 * files must be intact. */
static navpack_status confirm_same(build_run *run, const manifest *old, digest id,
                                   navpack_error *error)
{
    if (memcmp(&old->id, &id, sizeof id) != 0)
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s: holds a different pack" USE_OVERWRITE,
                    run->out.out.text);
    const verify_listener listener = {.tick = tick, .context = run};
    const navpack_status status = verify_pack(old, (int)run->options.threads, &listener, error);
    if (status == NAVPACK_ERROR_DATA || status == NAVPACK_ERROR_NOT_FOUND)
        error_append(error, USE_OVERWRITE);
    TRY(status);
    run->result->unchanged = true;
    /* The build that published it may have died before it synced. */
    return file_sync(run->out.out.text, error);
}

/* Warns if any word of the old pack has a different token id in the new one, or none. */
static void compare_words(build_run *run, const vocabulary *old, int64_t old_first_id)
{
    const char *example = NULL;
    size_t changed = 0;
    for (size_t i = 0; i < vocabulary_size(old); i++) {
        const char *word = vocabulary_at(old, i)->word;
        const int64_t index = vocabulary_find(&run->words, span_of(word));
        const bool kept =
            index >= 0 && index + run->rules.first_word_id == (int64_t)i + old_first_id;
        if (!kept && changed++ == 0)
            example = word;
    }
    if (changed == 0)
        return;
    summary_warn(run->result,
                 "%s: the vocabulary has changed: %zu of the old pack's %zu words, such as \"%s\", "
                 "have another id or none, so a model trained on the old pack will misread this "
                 "one. For such a model, build again with --vocab set to its word list or to a "
                 "copy of the old pack%s",
                 run->out.out.text, changed, vocabulary_size(old), example,
                 run->words_fixed ? ""
                                  : ". In future, set --like to the output folder to keep its ids");
}

/* Does nothing if the old pack is absent or too damaged to read. */
static void warn_of_renumbered_words(build_run *run)
{
    manifest *old;
    vocabulary words = {0};
    if (manifest_load(&old, run->out.out.text, NULL) != NAVPACK_OK)
        return;
    if (side_file_read_vocabulary(old, &words, NULL) == NAVPACK_OK)
        compare_words(run, &words, old->settings.tokenizer.first_word_id);
    vocabulary_free(&words);
    manifest_free(old);
}

navpack_status publish(build_run *run, const char *staged, span manifest_text, digest id,
                       navpack_error *error)
{
    manifest *old;
    TRY(load_protected(run, &old, error));
    if (old) {
        const navpack_status status = confirm_same(run, old, id, error);
        manifest_free(old);
        return status;
    }
    warn_of_renumbered_words(run);
    TRY(output_folder_grant_access(&run->out, staged, error));
    TRY(run_sync_tree(run, staged, error));
    /* Force a progress report, which is the caller's last chance to cancel. */
    run->next_report = 0;
    TRY(run_tick(run, 1, error));
    return output_folder_publish(&run->out, staged, manifest_text, id, error);
}
