#include "source/streets/street_graph.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "codec/utf8.h"
#include "source/finder.h"
#include "text/string_list.h"

#define METRES_PER_DEGREE (6371008.8 * M_PI / 180)

enum { MAX_COLUMNS = 4 };

typedef struct street_reader {
    graph_draft draft;
    hash_map node_numbers; /* for each id, the node's index + 1 */
    hash_map linked;       /* the pairs of nodes that are already linked */
    buffer line;
    const char *columns[MAX_COLUMNS];
} street_reader;

void projection_apply(const projection *centre, double longitude, double latitude, double out[2])
{
    out[0] =
        (longitude - centre->longitude) * METRES_PER_DEGREE * cos(centre->latitude * (M_PI / 180));
    out[1] = (latitude - centre->latitude) * METRES_PER_DEGREE;
}

/* Splits the line in place into its first `count` columns, and ignores any others. `expected`
 * describes the columns, for the error. */
static navpack_status split_line(street_reader *in, size_t count, const char *expected,
                                 navpack_error *error)
{
    char *rest = in->line.data;
    if (strlen(rest) != in->line.size)
        return FAIL_DATA(error, "the line holds a NUL character");
    TRY(utf8_check(buffer_span(&in->line), error));
    for (size_t i = 0; i < count; i++) {
        const size_t length = strcspn(rest, ",");
        span bare = utf8_trim((span){rest, length});
        const char *text = bare.data;
        if (bare.size >= 2 && text[0] == '"' && text[bare.size - 1] == '"')
            bare = (span){text + 1, bare.size - 2};
        if (bare.size == 0 || (!rest[length] && i + 1 < count))
            return FAIL_DATA(error, "expected %s, with commas between them", expected);
        rest += length + 1;
        in->columns[i] = bare.data;
        ((char *)bare.data)[bare.size] = '\0';
    }
    return NAVPACK_OK;
}

static navpack_status read_node(street_reader *in, navpack_error *error)
{
    double position[3] = {0};
    const char *last_comma = strrchr(in->line.data, ','), *comma = strchr(in->line.data, ',');
    if (in->node_numbers.count == 0 && comma && strchr(comma + 1, ',') == last_comma)
        return FAIL_DATA(error,
                         "expected an id, a yaw, a latitude and a longitude, found three columns; "
                         "routes run over Touchdown's graph of panoramas, not over map2seq's "
                         "osm/graph, so give --graphs Touchdown's graph/");
    TRY(split_line(in, 4, "an id, a yaw, a latitude and a longitude", error));
    const char *id = in->columns[0];
    if (!number_parse_real(in->columns[2], &position[1]) ||
        !number_parse_real(in->columns[3], &position[0]) ||
        !(fabs(position[1]) <= 90 && fabs(position[0]) <= 180))
        return FAIL_DATA(error,
                         "expected a latitude and a longitude in degrees, and no header; found "
                         "\"%.40s\" and \"%.40s\"",
                         in->columns[2], in->columns[3]);
    uint32_t *node_number = hash_map_put(&in->node_numbers, id, strlen(id));
    if (!node_number || *node_number)
        return node_number ? FAIL_DATA(error, "the id \"%.80s\" is used twice", id)
                           : FAIL_MEMORY(error);
    *node_number = (uint32_t)in->node_numbers.count;
    string_list_add(&in->draft.ids, span_of(id));
    buffer_append(&in->draft.positions, position, sizeof position);
    return buffer_status(&in->draft.positions, error);
}

static navpack_status read_link(street_reader *in, navpack_error *error)
{
    int64_t ends[2];
    TRY(split_line(in, 3, "a node, a heading and a node", error));
    for (size_t i = 0; i < 2; i++) {
        const char *id = in->columns[2 * i];
        if ((ends[i] = (int64_t)hash_map_get(&in->node_numbers, id, strlen(id)) - 1) < 0)
            return FAIL_DATA(error,
                             "the node \"%.80s\" is not in nodes.txt; check that neither file is "
                             "cut short, and take both from one download",
                             id);
    }
    uint32_t *uses = hash_map_put(&in->linked, ends, sizeof ends);
    if (uses && (*uses)++ == 0 && ends[0] != ends[1])
        buffer_append(&in->draft.links, ends, sizeof ends);
    return uses ? NAVPACK_OK : FAIL_MEMORY(error);
}

typedef navpack_status (*line_reader)(street_reader *in, navpack_error *error);

static navpack_status read_lines(street_reader *in, text_file *file, const char *path,
                                 line_reader read, navpack_error *error)
{
    for (uint64_t number = 1;; number++) {
        TRY(text_file_line(file, &in->line, error));
        if (utf8_trim(buffer_span(&in->line)).size > 0)
            TRY_AT(read(in, error), error, "%s: line %" PRIu64, path, number);
    }
}

/* Calls `read` for each line that is not blank. Fails if `result`, which `read` fills, stays
 * empty. */
static navpack_status read_file(street_reader *in, source *corpus, const char *folder,
                                const char *name, line_reader read, const buffer *result,
                                navpack_error *error)
{
    file_path path;
    text_file *file;
    if (!finder_find_plain_or_gzipped(folder, name, &path))
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: no such file; the routes need their graph, so give --graphs the folder of "
                    "nodes.txt and links.txt",
                    path.text);
    finder_check_gzipped_copy(corpus, path.text);
    TRY(text_file_open(&file, path.text, error));
    navpack_status status = read_lines(in, file, path.text, read, error);
    text_file_close(file);
    if (status == NAVPACK_END)
        status =
            result->size > 0 ? NAVPACK_OK : FAIL_DATA(error, "%s: the file is empty", path.text);
    return text_file_explain(path.text, status, error);
}

/* Projects all nodes around the centre of their bounding box. */
static projection project_all(graph_draft *draft)
{
    const double *first = BUFFER_ITEMS(&draft->positions, double);
    const double *end = first + BUFFER_COUNT(&draft->positions, double);
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (const double *position = first; position < end; position += 3) {
        for (size_t axis = 0; axis < 2; axis++) {
            low[axis] = MIN(low[axis], position[axis]);
            high[axis] = MAX(high[axis], position[axis]);
        }
    }
    const projection centre = {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2};
    for (const double *position = first; position < end; position += 3) {
        double metres[2];
        projection_apply(&centre, position[0], position[1], metres);
        buffer_append(&draft->points, metres, sizeof metres);
    }
    return centre;
}

/* Warns if links.txt seems to be truncated. In the published graph, a link leaves every node. A few
 * dead ends are accepted, unless they are the last nodes, whose links a truncated file loses
 * first. */
static void warn_of_missing_links(source *corpus, const char *folder)
{
    const nav_graph *graph = &((const route_corpus *)corpus->state)->graph;
    const size_t *starts = graph->next[ALONG_LINKS].starts, nodes = graph->node_count;
    size_t dead_ends = 0, first = 0;
    for (size_t node = 0; node < nodes; node++) {
        if (starts[node] == starts[node + 1] && dead_ends++ == 0)
            first = node;
    }
    if (dead_ends >= 2 && (dead_ends > nodes / 1000 || starts[nodes - 2] == starts[nodes]))
        source_warn(corpus,
                    "%s: links.txt has no link from %zu of the %zu nodes, first \"%.80s\", so "
                    "distances and scores may be wrong; if the file is cut short, fetch it again",
                    *folder ? folder : ".", dead_ends, nodes, graph->ids[first]);
}

static navpack_status read_graph(street_reader *in, source *corpus, projection *out,
                                 navpack_error *error)
{
    file_path beside;
    const char *folder = route_graph_folder(corpus, "graph");
    if (!folder && finder_find_plain_or_gzipped(corpus->root, "nodes.txt", &beside))
        folder = corpus->root;
    if (!folder)
        return FAIL(
            error, NAVPACK_ERROR_NOT_FOUND,
            "%s: its routes need their graph, and there is no graph/ near it; give --graphs the "
            "folder of Touchdown's nodes.txt and links.txt",
            corpus->files->path);
    TRY(read_file(in, corpus, folder, "nodes.txt", read_node, &in->draft.positions, error));
    TRY(read_file(in, corpus, folder, "links.txt", read_link, &in->draft.links, error));
    *out = project_all(&in->draft);
    string_list_add(&in->draft.scans, span_of(STREET_SCAN));
    buffer_append(&in->draft.scan_starts, &(int64_t){0}, sizeof(int64_t));
    TRY(route_adopt_graph(corpus, folder, &in->draft, error));
    warn_of_missing_links(corpus, folder);
    return NAVPACK_OK;
}

navpack_status street_graph_read(source *corpus, projection *out, navpack_error *error)
{
    street_reader in = {.draft.counts_hops = true};
    const navpack_status status = read_graph(&in, corpus, out, error);
    graph_draft_free(&in.draft);
    hash_map_free(&in.node_numbers);
    hash_map_free(&in.linked);
    buffer_free(&in.line);
    return status;
}
