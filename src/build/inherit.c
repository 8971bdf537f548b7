#include "build/inherit.h"

#include "pack/graph_file.h"
#include "source/registry.h"

const source_kind *inherit_kind_of_pack(const manifest *pack)
{
    const char *name = value_scalar_text(value_find(pack->options, "source"));
    return name ? registry_find(name) : NULL;
}

const source_kind *inherit_kind(const build_run *run, bool has_official_routes)
{
    const bool continues = run->like && (run->options.base || has_official_routes);
    const source_kind *old = continues ? inherit_kind_of_pack(run->like) : NULL;
    return old && !run->kind->options ? old : run->kind;
}

/* The base's maps and masks are taken over as they are, so the options that shaped them must stay.
 */
static navpack_status check_base(const build_run *run, navpack_error *error)
{
    const build_options *options = &run->options;
    const manifest *base = run->like;
    const pack_settings *old = &base->settings;
    const bool has_given_ids = old->tokenizer.kind == TOKENIZER_GIVEN;
    const struct {
        const char *name;
        bool differs;
    } fixed[] = {
        {"image-size", options->source.image_size != old->mask.size},
        {"fit", options->source.fit != old->fit},
        {"channels", options->channels != old->channels},
        {"image-store", (options->image_store == STORE_PNG) != base->png_maps},
        {"path-width", options->path_width != old->mask.width},
        {"connect", options->connect != old->mask.connect},
        {"compat", options->source.compat != old->mask.compat},
        {"tokenizer", has_given_ids != (options->tokenizer == TOKENIZER_GIVEN)},
        {"pad-id", has_given_ids && options->pad_id != old->tokenizer.padding_id},
        {"max-len", has_given_ids && options->max_len > old->max_len},
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        if (fixed[i].differs)
            return FAIL_USAGE(error,
                              "%s: --base keeps its samples as they are, so --%s cannot change; "
                              "leave it out, or build the whole corpus again with --like",
                              options->base, fixed[i].name);
    }
    if (schema_has(&base->schema, FIELD_STEP_LENGTH))
        return FAIL_USAGE(error,
                          "%s: its samples have steps, which --base cannot carry over; build the "
                          "new samples with --like, and read both packs as a Mix",
                          options->base);
    if (options->shard.count > 0)
        return FAIL_USAGE(error, "--base cannot go with --shard; build the new samples in one run, "
                                 "or in shards with --like, and read both packs as a Mix");
    return NAVPACK_OK;
}

navpack_status inherit_options(build_run *run, navpack_error *error)
{
    build_options *options = &run->options;
    const char *folder = options->base ? options->base : options->like;
    if (!folder)
        return NAVPACK_OK;
    if (options->base && options->like && !file_is_same(options->base, options->like))
        return FAIL_USAGE(error, "--base takes its own pack's options and words; leave out --like");
    TRY(manifest_load(&run->like, folder, error));
    TRY_AT(options_inherit(options, run->like->options, error), error, "%s", folder);
    if (options->base)
        TRY(check_base(run, error));
    if (run->like->side_files[SIDE_GRAPH].name)
        TRY(graph_file_read(run->like, &run->like_graph, error));
    if (schema_has(&run->like->schema, FIELD_SCORING))
        options->source.like_graph = &run->like_graph;
    options->source.like_lacks_masks = schema_lacks_masks(&run->like->schema);
    return NAVPACK_OK;
}
