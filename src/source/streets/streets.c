/* The kind of corpus for Touchdown and map2seq, whose routes run over one graph of street
 * panoramas. */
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
    projection centre;
    hash_map id_users; /* for each id_key, the IN_ bits of the corpora that use the id */
} street_corpus;

enum { IN_TOUCHDOWN = 1, IN_MAP2SEQ = 2, IN_BOTH = 3 };

/* Returns true for an entry of map2seq's own download, which has different keys from the copies
 * that were converted to Touchdown's format. */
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

static const route_format format = {matches, NULL, NULL};

static digest id_key(const source_input *input, const char *id)
{
    const char *split = input->file->split;
    return digest_of_parts((span[]){{split, strlen(split) + 1}, span_of(id)}, 2);
}

/* Finds the ids that both corpora use within one split. The merged data sets have both in one file,
 * and their ids collide. A broken entry is ignored here, and is reported when it is loaded. */
static navpack_status find_collisions(source *corpus, navpack_error *error)
{
    street_corpus *state = corpus->state;
    source_input input;
    size_t collisions = 0;
    navpack_status status;
    while ((status = source_next_unfiltered(corpus, &input, error)) == NAVPACK_OK) {
        const value *entry;
        const char *id;
        arena_reset(&corpus->scratch);
        if (source_parse(&input, &corpus->scratch, &entry, NULL) != NAVPACK_OK)
            continue;
        const value *touchdown_id = value_peek(entry, TOUCHDOWN_ID);
        if (record_name(touchdown_id ? touchdown_id : value_peek(entry, MAP2SEQ_ID),
                        &corpus->scratch, &id, NULL) != NAVPACK_OK)
            continue;
        const digest key = id_key(&input, id);
        uint32_t *id_users = hash_map_put(&state->id_users, &key, sizeof key);
        if (!id_users)
            return FAIL_MEMORY(error);
        collisions += *id_users == (touchdown_id ? IN_MAP2SEQ : IN_TOUCHDOWN);
        *id_users |= touchdown_id ? IN_TOUCHDOWN : IN_MAP2SEQ;
    }
    source_rewind(corpus);
    if (collisions > 0)
        source_warn(
            corpus,
            "%zu of map2seq's ids are also ids in Touchdown, and were renamed to \"" MAP2SEQ_PREFIX
            "ID\"",
            collisions);
    return status == NAVPACK_END ? NAVPACK_OK : status;
}

static void project_bounds(const source *corpus, map_bounds *edges)
{
    const projection *centre = &((const street_corpus *)corpus->state)->centre;
    double first[2], second[2];
    projection_apply(centre, edges->left, edges->top, first);
    projection_apply(centre, edges->right, edges->bottom, second);
    *edges = (map_bounds){first[0], first[1], second[0], second[1]};
}

typedef struct entry_keys {
    const char *text, *nodes, *heading;
    const char *used[4]; /* the keys to leave out of meta, ending in NULL */
} entry_keys;

static const entry_keys touchdown_keys = {"navigation_text",
                                          "route_panoids",
                                          "start_heading",
                                          {"navigation_text", "route_panoids", "start_heading"}};
/* "route" stays in meta, because it also holds "osm_path". */
static const entry_keys download_keys = {
    "instructions", "pano_path", "initial_heading", {"instructions"}};

static navpack_status load_route(route *current, const source_input *input)
{
    const street_corpus *state = current->corpus->state;
    const bool download = is_download(current->entry);
    const bool touchdown = !download && (value_peek(current->entry, TOUCHDOWN_ID) ||
                                         !value_peek(current->entry, MAP2SEQ_ID));
    const entry_keys *keys = download ? &download_keys : &touchdown_keys;
    const value *text, *path = download ? value_peek(current->entry, "route") : current->entry;
    const char *id;
    double degrees;
    TRY(route_read_name(current,
                        download    ? DOWNLOAD_ID
                        : touchdown ? TOUCHDOWN_ID
                                    : MAP2SEQ_ID,
                        &id));
    current->to->label = id;
    const digest key = id_key(input, id);
    if (!touchdown && hash_map_get(&state->id_users, &key, sizeof key) == IN_BOTH)
        id = arena_format(current->memory, MAP2SEQ_PREFIX "%s", id);
    current->scan = STREET_SCAN;
    current->tag = touchdown ? "touchdown" : "map2seq";
    current->used_keys = keys->used;
    current->project = project_bounds;
    TRY(value_require(current->entry, keys->text, &text, current->error));
    TRY(route_read_nodes(current, path, keys->nodes));
    TRY(route_read_heading(current, path, keys->heading, &degrees));
    current->heading = M_PI_2 - fmod(degrees, 360) * (M_PI / 180);
    TRY(route_prepare_sample(current));
    return route_add(current, id, text, (scoring){RULE_STREETS, true});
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
    street_corpus *state = corpus->state;
    state->base.style = (drawing_style){.pixels_per_metre = 1,
                                        .margin = 100,
                                        .link_width = 5,
                                        .node_width = 7,
                                        .height_axis = 2,
                                        .runs_upward = true};
    TRY(route_files_add(&format, corpus, path, error));
    TRY(street_graph_read(corpus, &state->centre, error));
    TRY(route_read_bounds(corpus, error));
    return find_collisions(corpus, error);
}

static void close_corpus(source *corpus)
{
    hash_map_free(&((street_corpus *)corpus->state)->id_users);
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
