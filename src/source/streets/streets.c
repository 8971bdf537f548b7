/* Touchdown and map2seq. */
#include <math.h>

#include "source/record_text.h"
#include "source/registry.h"
#include "source/routes/files.h"
#include "source/routes/route.h"
#include "source/streets/street_graph.h"

#define TOUCHDOWN_ID "route_id"
#define MAP2SEQ_ID "id"
#define DOWNLOAD_ID "instructions_id"
#define MAP2SEQ_PREFIX "map2seq-"

typedef struct street_corpus {
    route_corpus base;
    projection around;
    hash_map kinds; /* by id_key: a bit for each of the two corpora that has the id */
} street_corpus;

enum { IN_TOUCHDOWN = 1, IN_MAP2SEQ = 2, IN_BOTH = 3 };

/* map2seq's own download has other keys than the copies in Touchdown's format. */
static bool is_download(const value *entry)
{
    return !value_peek(entry, "route_panoids") &&
           value_peek(value_peek(entry, "route"), "pano_path");
}

static bool matches(const value *entry)
{
    return is_download(entry)
               ? value_peek(entry, "instructions") != NULL
               : value_peek(entry, "route_panoids") && value_peek(entry, "navigation_text");
}

static const route_format format = {matches, NULL};

static digest id_key(const source_input *input, const char *id)
{
    const char *split = input->file->split;
    return digest_of_parts((span[]){{split, strlen(split) + 1}, span_of(id)}, 2);
}

/* The merged data sets have both corpora in one file, under ids that collide. An entry that is
 * broken is left for its own error. */
static navpack_status find_collisions(source *corpus, navpack_error *error)
{
    street_corpus *self = corpus->state;
    source_input input;
    size_t collisions = 0;
    navpack_status status;
    while ((status = source_next_unfiltered(corpus, &input, error)) == NAVPACK_OK) {
        const value *entry;
        const char *id;
        arena_reset(&corpus->scratch);
        if (source_parse(&input, &corpus->scratch, &entry, NULL) != NAVPACK_OK)
            continue;
        const value *own = value_peek(entry, TOUCHDOWN_ID);
        if (record_name(own ? own : value_peek(entry, MAP2SEQ_ID), &corpus->scratch, &id, NULL) !=
            NAVPACK_OK)
            continue;
        const digest key = id_key(&input, id);
        uint32_t *kinds = hash_map_put(&self->kinds, &key, sizeof key);
        if (!kinds)
            return FAIL_MEMORY(error);
        collisions += *kinds == (own ? IN_MAP2SEQ : IN_TOUCHDOWN);
        *kinds |= own ? IN_TOUCHDOWN : IN_MAP2SEQ;
    }
    source_rewind(corpus);
    if (collisions > 0)
        source_warn(corpus,
                    "%zu of map2seq's ids are Touchdown's too, and have become \"" MAP2SEQ_PREFIX
                    "ID\"",
                    collisions);
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

static void project_bounds(const source *corpus, map_bounds *edges)
{
    const projection *around = &((const street_corpus *)corpus->state)->around;
    double first[2], second[2];
    projection_apply(around, edges->left, edges->top, first);
    projection_apply(around, edges->right, edges->bottom, second);
    *edges = (map_bounds){first[0], first[1], second[0], second[1]};
}

typedef struct entry_keys {
    const char *text, *nodes, *heading;
    const char *used[4]; /* which are left out of meta */
} entry_keys;

static const entry_keys touchdown_keys = {"navigation_text",
                                          "route_panoids",
                                          "start_heading",
                                          {"navigation_text", "route_panoids", "start_heading"}};
/* "route" stays in meta, for its "osm_path". */
static const entry_keys download_keys = {
    "instructions", "pano_path", "initial_heading", {"instructions"}};

static navpack_status load_route(route *way, const source_input *input)
{
    const street_corpus *self = way->corpus->state;
    const bool download = is_download(way->entry);
    const bool touchdown =
        !download && (value_peek(way->entry, TOUCHDOWN_ID) || !value_peek(way->entry, MAP2SEQ_ID));
    const entry_keys *keys = download ? &download_keys : &touchdown_keys;
    const value *text, *path = download ? value_peek(way->entry, "route") : way->entry;
    const char *id;
    double degrees;
    TRY(route_read_name(way, download ? DOWNLOAD_ID : touchdown ? TOUCHDOWN_ID : MAP2SEQ_ID, &id));
    way->to->label = id;
    const digest key = id_key(input, id);
    if (!touchdown && hash_map_get(&self->kinds, &key, sizeof key) == IN_BOTH)
        id = arena_format(way->memory, MAP2SEQ_PREFIX "%s", id);
    way->scan = STREET_SCAN;
    way->tag = touchdown ? "touchdown" : "map2seq";
    way->used_keys = keys->used;
    way->project = project_bounds;
    TRY(value_require(way->entry, keys->text, &text, way->error));
    TRY(route_read_nodes(way, path, keys->nodes));
    TRY(route_read_heading(way, path, keys->heading, &degrees));
    way->heading = M_PI_2 - fmod(degrees, 360) * (M_PI / 180);
    TRY(route_place(way));
    return route_add(way, id, text, (scoring){RULE_STREETS, true});
}

static navpack_status load(const source *corpus, const source_input *input, arena *memory, sink *to,
                           navpack_error *error)
{
    return route_load(corpus, input, memory, to, load_route, error);
}

static bool recognizes(const char *path)
{
    return route_files_recognize(&format, path);
}

static navpack_status open_corpus(source *corpus, const char *path, navpack_error *error)
{
    street_corpus *self = corpus->state;
    self->base.style = (drawing_style){.pixels_per_metre = 1,
                                       .margin = 100,
                                       .link_width = 5,
                                       .node_width = 7,
                                       .height_axis = 2,
                                       .runs_upward = true};
    TRY(route_files_add(&format, corpus, path, error));
    TRY(street_graph_read(corpus, &self->around, error));
    TRY(route_read_bounds(corpus, error));
    return find_collisions(corpus, error);
}

static void close_corpus(source *corpus)
{
    hash_map_free(&((street_corpus *)corpus->state)->kinds);
    route_close(corpus);
}

const source_kind streets_kind = {
    .name = "touchdown",
    .description = "Touchdown or map2seq (data/train.json, graph/)",
    ROUTE_KIND,
    .recognizes = recognizes,
    .open = open_corpus,
    .close = close_corpus,
    .state_size = sizeof(street_corpus),
    .load = load,
};
