/* What the published corpora (R2R and its relatives, VLN-CE and Touchdown) have in common: their
 * options, a navigation graph, and maps that are drawn from the graph or supplied with --maps. */
#ifndef SOURCE_ROUTES_CORPUS_H
#define SOURCE_ROUTES_CORPUS_H

#include "os/thread_pool.h"
#include "route/drawing.h"
#include "route/graph_draft.h"
#include "source/kind.h"

typedef struct route_options {
    const char *graphs;
    const char *maps;
    bool no_maps;
} route_options;

extern const option route_option_table[];
extern const char *const route_defaults[];
extern const char route_plural[];

void route_advise_on_units(double max_coordinate, const source_options *common, buffer *out);

/* The members of a source_kind that are the same for all of these. */
#define ROUTE_KIND                                                                                 \
    .plural = route_plural, .options = route_option_table, .defaults = route_defaults,             \
    .advise_on_units = route_advise_on_units, .inputs_per_task = 8

/* The common state of these corpora. Each kind has this as the first member of its own state, and
 * sets `style`. */
typedef struct route_corpus {
    drawing_style style;
    nav_graph graph;
    const char *graph_folder; /* NULL if there is no graph */
    const value *bounds;      /* the parsed bounds.json of --maps: an object keyed by scan */
} route_corpus;

/* Returns the folder of graphs. With --graphs, that is its subfolder `name` if there is one, and
 * otherwise the given folder itself. Without --graphs, it is a folder `name` near the corpus, or
 * NULL. */
const char *route_graph_folder(source *corpus, const char *name);

/* Builds the corpus's graph from a draft, and the graph file for the pack. The caller still frees
 * the draft. */
MUST_USE navpack_status route_adopt_graph(source *corpus, const char *folder, graph_draft *draft,
                                          navpack_error *error);

/* Reads bounds.json from the folder of --maps. Does nothing without that option. */
MUST_USE navpack_status route_read_bounds(source *corpus, navpack_error *error);

void route_close(source *corpus);

/* Runs `count` tasks on up to --threads threads. If tasks fail, returns the error of the one with
 * the lowest index, so that the error does not depend on timing. */
MUST_USE navpack_status route_in_parallel(const source *corpus, size_t count, pool_task run,
                                          void *context, navpack_error *error);

#endif
