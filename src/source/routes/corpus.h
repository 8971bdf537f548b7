/* What the published corpora share: their options, a graph, and maps drawn from it or given. */
#ifndef SOURCE_ROUTES_CORPUS_H
#define SOURCE_ROUTES_CORPUS_H

#include "os/thread_pool.h"
#include "route/drawing.h"
#include "source/kind.h"

typedef struct route_options {
    const char *graphs;
    const char *maps;
} route_options;

extern const option route_option_table[];
extern const char *const route_defaults[];
extern const char route_plural[];

void route_advise_on_units(double most, const source_options *common, buffer *out);

/* The members of a source_kind that are the same for all of these. */
#define ROUTE_KIND                                                                                 \
    .plural = route_plural, .options = route_option_table, .defaults = route_defaults,             \
    .advise_on_units = route_advise_on_units, .inputs_per_task = 8

/* A kind has this as the first member of its state, and sets `style`. */
typedef struct route_corpus {
    drawing_style style;
    nav_graph net;
    const char *graph_folder; /* NULL if there is no graph */
    const value *bounds;      /* of --maps, by scan */
} route_corpus;

/* A graph as it is read. Zero it to start. Its members are those of graph_tables. */
typedef struct graph_draft {
    buffer ids, scans, scan_starts, positions, points, links;
    bool counts_hops;
} graph_draft;

void graph_draft_free(graph_draft *draft);

/* The folder that --graphs gives, or one of that name in it or near the corpus. NULL if none. */
const char *route_graph_folder(source *corpus, const char *name);

/* Makes the draft, whose `scan_starts` lack their end, the corpus's graph. */
MUST_USE navpack_status route_adopt_graph(source *corpus, const char *folder, graph_draft *draft,
                                          navpack_error *error);

/* Reads the bounds.json of --maps, if that is given. */
MUST_USE navpack_status route_read_bounds(source *corpus, navpack_error *error);

void route_close(source *corpus);

/* Runs `count` tasks on the build's threads, and gives the failure of the first that has one. */
MUST_USE navpack_status route_in_parallel(const source *corpus, size_t count, pool_task run,
                                          void *context, navpack_error *error);

#endif
