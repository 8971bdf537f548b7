#include "build/builder.h"

#include <stdlib.h>

#include "build/finalize.h"
#include "build/inherit.h"
#include "build/publish.h"
#include "build/seed_vocabulary.h"
#include "build/shard.h"
#include "os/clock.h"
#include "text/string_list.h"

navpack_builder *navpack_builder_new(void)
{
    navpack_builder *builder = calloc(1, sizeof *builder);
    if (builder)
        options_init(&builder->options);
    return builder;
}

void navpack_builder_free(navpack_builder *builder)
{
    if (!builder)
        return;
    options_free(&builder->options);
    summary_free(&builder->result);
    buffer_free(&builder->result_text);
    free(builder);
}

navpack_status navpack_builder_set(navpack_builder *builder, const char *name, const char *text,
                                   navpack_error *error)
{
    if (!name || !text)
        return FAIL_USAGE(error, "an option needs a name and a value");
    return options_set(&builder->options, name, text, error);
}

void navpack_builder_on_progress(navpack_builder *builder, navpack_progress_callback callback,
                                 void *context)
{
    builder->callback = callback;
    builder->context = context;
}

const char *navpack_builder_summary(const navpack_builder *builder)
{
    return builder->result_text.size ? builder->result_text.data : NULL;
}

navpack_status builder_begin(navpack_builder *builder, build_run *run, const char *source_path,
                             const char *out, navpack_error *error)
{
    memory_failure_reset();
    buffer_clear(&builder->result_text);
    summary_free(&builder->result);
    /* builder_end adds the end time, which leaves the elapsed time. */
    builder->result = (summary){.seconds = -monotonic_seconds()};
    *run = (build_run){.options = builder->options,
                       .result = &builder->result,
                       .callback = builder->callback,
                       .context = builder->context,
                       .progress.phase = "collect"};
    run->options.data_dir = source_path ? source_path : run->options.data_dir;
    run->options.out_path = out ? out : run->options.out_path;
    TRY(inherit_options(run, error));
    options_complete(&run->options);
    const string_list_view ignored = buffer_span(&builder->options.ignored);
    FOR_EACH_STRING (name, ignored)
        summary_warn(run->result, "--%s belongs to the trainer, and is ignored", name);
    return NAVPACK_OK;
}

navpack_status builder_lock(build_run *run, bool exclusive, navpack_error *error)
{
    if (!run->options.out_path || !*run->options.out_path)
        return FAIL_USAGE(error, "no output folder was given: name OUT, or set --out-path");
    if (file_is_url(run->options.out_path))
        return FAIL_USAGE(error, "%s: a build cannot write to a URL; build a folder, and upload it",
                          run->options.out_path);
    TRY(output_folder_open(&run->out, run->options.out_path, exclusive, run_may_delete, run,
                           error));
    return run_check(run, error);
}

navpack_status builder_prepare(build_run *run, const source_kind *kind, navpack_error *error)
{
    run->result->batch_size = run->options.batch_size;
    run->result->max_len = run->options.max_len;
    run->kind = kind;
    /* Register the reasons now, so that the summary lists them in the source's order. */
    for (const char *const *reason = kind->skip_reasons; reason && *reason; reason++)
        summary_count_skips(run->result, *reason, 0);
    TRY(options_check_source(&run->options, kind, error));
    TRY(seed_vocabulary(run, error));
    options_record(&run->options, inherit_kind(run, false), &run->recorded);
    TRY(buffer_status(&run->recorded, error));

    TRY(publish_check_options(run, error));
    TRY(syncer_start(&run->disk, error));
    return pool_start(&run->threads, (int)run->options.threads, error);
}

navpack_status builder_end(navpack_builder *builder, build_run *run, navpack_status outcome,
                           navpack_error *error)
{
    if (outcome != NAVPACK_OK)
        outcome = memory_failure_check(outcome, error);
    pool_stop(run->threads);
    syncer_stop(&run->disk);
    output_folder_close(&run->out);
    vocabulary_free(&run->words);
    graph_free(&run->like_graph);
    manifest_free(run->like);
    buffer_free(&run->recorded);
    TRY(outcome);
    builder->result.seconds += monotonic_seconds();
    summary_write(&builder->result, &builder->result_text);
    if (builder->result_text.failed)
        buffer_truncate(&builder->result_text, 0);
    return buffer_status(&builder->result_text, error);
}

/* Builds a pack in one run, without shards. */
static navpack_status build_unsharded(build_run *run, source *corpus, navpack_error *error)
{
    file_path folder;
    TRY(file_path_join(&folder, run->out.work.text, SCRATCH_PREFIX "collect", error));
    TRY(ingest(run, corpus, folder.text, error));
    const ingest_result ingested = {.folders = &(const char *){folder.text},
                                    .count = 1,
                                    .given_splits = source_given_splits(corpus),
                                    .corpus = run->options.data_dir,
                                    .search_hint = corpus->search_hint};
    return finalize(run, &ingested, error);
}

static navpack_status build(build_run *run, source *corpus, navpack_error *error)
{
    const build_options *options = &run->options;
    if (!options->data_dir || !*options->data_dir || !options->out_path)
        return FAIL_USAGE(error, "a build needs SOURCE and OUT: as arguments, as --data-dir and "
                                 "--out-path, or from --cfg");
    TRY(source_open(corpus, options->data_dir, &options->source, error));
    options_take_defaults(&run->options, corpus->kind);
    corpus->options = options->source;
    TRY(builder_lock(run, options->shard.count == 0, error));
    TRY(builder_prepare(run, corpus->kind, error));
    corpus->options.given_tokens = options->source.given_tokens; /* --vocab may have set it */
    const string_list_view warnings = buffer_span(&corpus->warnings),
                           suggestions = buffer_span(&corpus->suggestions);
    buffer_append(&run->result->warnings, warnings.data, warnings.size);
    buffer_append(&run->result->suggestions, suggestions.data, suggestions.size);
    return options->shard.count ? shard_build(run, corpus, error)
                                : build_unsharded(run, corpus, error);
}

navpack_status navpack_builder_run(navpack_builder *builder, const char *source_path,
                                   const char *out, navpack_error *error)
{
    build_run run;
    source corpus = {0};
    navpack_status outcome = builder_begin(builder, &run, source_path, out, error);
    if (outcome == NAVPACK_OK)
        outcome = build(&run, &corpus, error);
    source_close(&corpus);
    return builder_end(builder, &run, outcome, error);
}
