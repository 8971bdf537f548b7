#include "route/graph.h"

#include <math.h>

#include "base/buffer.h"
#include "base/checksum.h"
#include "text/string_list.h"

/* A scan's own name is in the scan -1. */
typedef struct place_key {
    digest name;
    int64_t scan;
} place_key;

int64_t graph_find_node(const nav_graph *net, int64_t scan, const char *id)
{
    const place_key key = {digest_of(id, strlen(id)), scan};
    return (int64_t)hash_map_get(&net->places, &key, sizeof key) - 1;
}

int64_t graph_find_scan(const nav_graph *net, const char *name)
{
    return graph_find_node(net, -1, name);
}

int64_t graph_scan_of(const nav_graph *net, int64_t node)
{
    const int64_t *start = net->scan_starts;
    for (size_t count = net->scan_count; count > 1; count -= count / 2) {
        if (start[count / 2] <= node)
            start += count / 2;
    }
    return start - net->scan_starts;
}

double graph_link_length(const nav_graph *net, int64_t from, int64_t to)
{
    const adjacency *along = &net->next[ALONG_LINKS];
    for (size_t i = along->starts[from]; i < along->starts[from + 1]; i++) {
        if (along->nodes[i] == to)
            return along->lengths[i];
    }
    return -1;
}

static const void *copy_of(nav_graph *net, span table)
{
    return arena_copy(&net->memory, table.data, table.size);
}

static const char **list_of(nav_graph *net, span words, size_t count)
{
    const span kept = {copy_of(net, words), words.size};
    const char **list = kept.data ? ARENA_NEW(&net->memory, const char *, count + 1) : NULL;
    if (!list)
        return NULL;
    const char **next = list;
    FOR_EACH_STRING (word, kept)
        *next++ = word;
    return list;
}

static bool is_list(span words)
{
    return words.size == 0 || ((const char *)words.data)[words.size - 1] == '\0';
}

static bool are_near(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(numbers[i]) <= GRAPH_FARTHEST))
            return false;
    }
    return true;
}

static bool is_sound(const nav_graph *net, const graph_link *links, size_t link_count)
{
    const int64_t nodes = (int64_t)net->node_count;
    bool sound = net->scan_starts[0] == 0 && net->scan_starts[net->scan_count] == nodes &&
                 are_near(*net->positions, 3 * net->node_count) &&
                 are_near(*net->points, 2 * net->node_count);
    for (size_t i = 0; sound && i < net->scan_count; i++)
        sound = net->scan_starts[i] <= net->scan_starts[i + 1];
    const int64_t *scan = net->scan_starts;
    for (size_t i = 0; sound && i < link_count; i++) {
        const int64_t low = MIN(links[i].from, links[i].to), high = MAX(links[i].from, links[i].to);
        if (low < 0 || high >= nodes)
            return false;
        if (low < scan[0] || low >= scan[1])
            scan = &net->scan_starts[graph_scan_of(net, low)];
        sound = high < scan[1];
    }
    return sound;
}

static double length_of(const nav_graph *net, graph_link link)
{
    double squares = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const double step = net->positions[link.from][axis] - net->positions[link.to][axis];
        squares += step * step;
    }
    return net->counts_hops ? 1 : sqrt(squares);
}

static bool connect(nav_graph *net, graph_direction direction, const graph_link *links,
                    size_t count)
{
    /* Each start is counted two places on, and has moved to its own once its node is filled. */
    size_t *starts = ARENA_NEW(&net->memory, size_t, net->node_count + 2);
    int64_t *nodes = arena_alloc(&net->memory, count + 1, sizeof *nodes);
    double *lengths = arena_alloc(&net->memory, count + 1, sizeof *lengths);
    if (!starts || !nodes || !lengths)
        return false;
    const bool against = direction == AGAINST_LINKS;
    for (size_t i = 0; i < count; i++)
        starts[(against ? links[i].to : links[i].from) + 2]++;
    for (size_t node = 2; node < net->node_count + 2; node++)
        starts[node] += starts[node - 1];
    for (size_t i = 0; i < count; i++) {
        const size_t at = starts[(against ? links[i].to : links[i].from) + 1]++;
        nodes[at] = against ? links[i].from : links[i].to;
        lengths[at] = length_of(net, links[i]);
    }
    net->next[direction] = (adjacency){starts, nodes, lengths};
    return true;
}

static bool is_one_way(const nav_graph *net, graph_link link)
{
    return graph_link_length(net, link.to, link.from) < 0;
}

/* Where every link has its reverse, as indoors, the three directions are one. */
static bool connect_all(nav_graph *net, const graph_link *links, size_t count)
{
    size_t first = 0;
    if (!connect(net, ALONG_LINKS, links, count))
        return false;
    while (first < count && !is_one_way(net, links[first]))
        first++;
    net->next[AGAINST_LINKS] = net->next[EITHER_WAY] = net->next[ALONG_LINKS];
    if (first == count)
        return true;

    buffer both = {0};
    buffer_append(&both, links, count * sizeof *links);
    for (const graph_link *link = links + first; link < links + count; link++) {
        if (is_one_way(net, *link))
            buffer_append(&both, &(graph_link){link->to, link->from}, sizeof *link);
    }
    const bool connected =
        !both.failed && connect(net, AGAINST_LINKS, links, count) &&
        connect(net, EITHER_WAY, BUFFER_ITEMS(&both, graph_link), BUFFER_COUNT(&both, graph_link));
    buffer_free(&both);
    return connected;
}

static bool enter(nav_graph *net, int64_t scan, const char *name, int64_t place)
{
    const place_key key = {digest_of(name, strlen(name)), scan};
    uint32_t *slot = hash_map_put(&net->places, &key, sizeof key);
    if (slot && *slot == 0)
        *slot = (uint32_t)place + 1;
    return slot != NULL;
}

static bool enter_all(nav_graph *net)
{
    bool entered = true;
    for (int64_t scan = 0; entered && scan < (int64_t)net->scan_count; scan++) {
        entered = enter(net, -1, net->scans[scan], scan);
        for (int64_t node = net->scan_starts[scan]; entered && node < net->scan_starts[scan + 1];
             node++)
            entered = enter(net, scan, net->ids[node], node);
    }
    return entered;
}

navpack_status graph_make(nav_graph *out, const graph_tables *tables, navpack_error *error)
{
    *out = (nav_graph){.counts_hops = tables->counts_hops};
    if (!is_list(tables->ids) || !is_list(tables->scans))
        return FAIL_DATA(error, "the graph's names are not valid");
    const size_t nodes = string_list_count(tables->ids), scans = string_list_count(tables->scans);
    if (tables->scan_starts.size != (scans + 1) * sizeof(int64_t) ||
        tables->positions.size != nodes * sizeof *out->positions ||
        tables->points.size != nodes * sizeof *out->points)
        return FAIL_DATA(error, "the graph's tables differ in length");

    const size_t link_count = tables->links.size / sizeof(graph_link);
    const graph_link *links = tables->links.data;
    out->node_count = nodes;
    out->scan_count = scans;
    out->ids = list_of(out, tables->ids, nodes);
    out->scans = list_of(out, tables->scans, scans);
    out->scan_starts = copy_of(out, tables->scan_starts);
    out->positions = copy_of(out, tables->positions);
    out->points = copy_of(out, tables->points);
    if (!out->ids || !out->scans || !out->scan_starts || !out->positions || !out->points)
        return FAIL_MEMORY(error);
    if (!is_sound(out, links, link_count))
        return FAIL_DATA(error, "the graph's scans, positions or links are not valid");
    return connect_all(out, links, link_count) && enter_all(out) ? NAVPACK_OK : FAIL_MEMORY(error);
}

void graph_free(nav_graph *net)
{
    hash_map_free(&net->places);
    arena_free(&net->memory);
}
