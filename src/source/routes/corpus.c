#include "source/routes/corpus.h"

#include <stdlib.h>

#include "codec/json_write.h"
#include "pack/graph_file.h"
#include "source/finder.h"
#include "source/routes/files.h"

// clang-format off
const option route_option_table[] = {
    {"graphs", OPTION_TEXT, 0, offsetof(route_options, graphs), "DIR", NULL,
     .help = "the folder of graphs, where that is not in SOURCE"},
    {"maps", OPTION_TEXT, 0, offsetof(route_options, maps), "DIR", NULL,
     .help = "your own SCAN.png or .jpg, with a bounds.json, in place of drawings"},
    {"no-maps", OPTION_FLAG, OPTION_RECORDED_IF_SET, offsetof(route_options, no_maps), NULL, NULL,
     .help = "store no maps and no masks, for a much smaller pack"},
    {0},
};
// clang-format on

const char *const route_defaults[] = {"max-len", "512", "fit", "native", "connect", "true", NULL};
const char route_plural[] = "R2R, VLN-CE and Touchdown";

void route_advise_on_units(double max_coordinate, const source_options *common, buffer *out)
{
    (void)max_coordinate, (void)common;
    buffer_put(out,
               "with --maps, check its bounds.json; a crop shows a route that is small on its map");
}

const char *route_graph_folder(source *corpus, const char *name)
{
    const char *given = ((const route_options *)corpus->own_options)->graphs;
    file_path subfolder;
    if (!given)
        return route_files_find_near(corpus, name, FILE_FOLDER);
    const bool nested = file_path_join(&subfolder, given, name, NULL) == NAVPACK_OK &&
                        file_kind_of(subfolder.text) == FILE_FOLDER;
    return nested ? arena_string(&corpus->memory, subfolder.text) : given;
}

navpack_status route_adopt_graph(source *corpus, const char *folder, graph_draft *draft,
                                 navpack_error *error)
{
    route_corpus *state = corpus->state;
    graph_tables tables;
    TRY(graph_draft_finish(draft, &tables, error));
    TRY_AT(graph_make(&state->graph, &tables, error), error, "%s", folder);
    state->graph_folder = folder;
    graph_file_make(&tables, &corpus->graph_file);
    source_depend_on(corpus, buffer_span(&corpus->graph_file));
    return buffer_status(&corpus->graph_file, error);
}

navpack_status route_read_bounds(source *corpus, navpack_error *error)
{
    route_corpus *state = corpus->state;
    const char *folder = ((const route_options *)corpus->own_options)->maps;
    file_path path;
    if (!folder)
        return NAVPACK_OK;
    if (((const route_options *)corpus->own_options)->no_maps)
        return FAIL_USAGE(error, "--maps and --no-maps contradict each other; give one");
    if (!finder_find_plain_or_gzipped(folder, "bounds.json", &path))
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: no such file; --maps needs it, as {\"SCAN\": [left, top, right, bottom]}",
                    path.text);
    finder_check_gzipped_copy(corpus, path.text);
    TRY(json_read_file(path.text, &corpus->memory, &state->bounds, error));
    TRY_AT(value_expect(state->bounds, VALUE_DICT, error), error, "%s", path.text);
    buffer text = {0};
    source_depend_on(corpus, span_of(json_to_text(state->bounds, &text)));
    const navpack_status status = buffer_status(&text, error);
    buffer_free(&text);
    return status;
}

void route_close(source *corpus)
{
    graph_free(&((route_corpus *)corpus->state)->graph);
}

navpack_status route_in_parallel(const source *corpus, size_t count, pool_task run, void *context,
                                 navpack_error *error)
{
    if (count == 0)
        return NAVPACK_OK;
    navpack_error *results = calloc(count, sizeof *results);
    if (!results)
        return FAIL_MEMORY(error);
    thread_pool *workers;
    navpack_status status =
        pool_start(&workers, (int)CLAMP(corpus->options.threads, 1, (int64_t)count), error);
    if (status == NAVPACK_OK)
        pool_run_all(workers, count, run, context, results);
    for (size_t i = 0; status == NAVPACK_OK && i < count; i++) {
        if (results[i].code != NAVPACK_OK)
            status = FAIL(error, results[i].code, "%s", results[i].message);
    }
    pool_stop(workers);
    free(results);
    return status;
}
