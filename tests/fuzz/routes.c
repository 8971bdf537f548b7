/* The input is a published corpus's files, in the order of `names`, with SEPARATOR between them. It
 * is built into a pack, by which its predictions are scored. Its graph file is read on its own. */
#include <math.h>

#include <navpack/build.h>

#include "harness.h"
#include "os/folder.h"
#include "pack/graph_file.h"
#include "route/drawing.h"
#include "score/submission.h"

#define SEPARATOR "<next file>"

static const char *const names[] = {
    "corpus/train.json",
    "predictions.json",
    "corpus/connectivity/house_connectivity.json",
    "corpus/BBox/house_b.json",
    "corpus/train_gt.json",
    "corpus/graph/nodes.txt",
    "corpus/graph/links.txt",
    "graph.safetensors",
};

/* A drawing may be large and slow, so the build is given a map: one pixel of PNG. */
static const char pixel[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0:~\x9bU"
                            "\0\0\0\nIDATx\x9c\x63`\0\0\0\2\0\1H\xaf\xa4q\0\0\0\0IEND\xae\x42`\x82";

static navpack_status unpack(span input, navpack_error *error)
{
    const char *at = input.data, *end = at + input.size;
    TRY(folder_make("corpus/connectivity", error));
    TRY(folder_make("corpus/BBox", error));
    TRY(folder_make("corpus/graph", error));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *stop = memmem(at, (size_t)(end - at), SEPARATOR, strlen(SEPARATOR));
        fuzz_write(names[i], (span){at, (size_t)((stop ? stop : end) - at)});
        at = stop ? stop + strlen(SEPARATOR) : end;
    }
    fuzz_write("house.png", (span){pixel, sizeof pixel - 1});
    fuzz_write("bounds.json", span_of("{\"house\": [-75, 41, 9, -9]}"));
    return NAVPACK_OK;
}

static void draw_if_small(const nav_graph *net, int64_t scan)
{
    const drawing_style style = {2, 1, 0.5, 1, .height_axis = 2};
    const map_bounds edges = drawing_bounds(net, scan, &style);
    buffer pixels = {0};
    image map;
    if (MAX(edges.right - edges.left, edges.bottom - edges.top) < 200)
        fuzz_expect(drawing_make(net, scan, &style, &pixels, &map, NULL) == NAVPACK_OK,
                    "a small scan is drawn");
    buffer_free(&pixels);
}

static void search_graph_file(void)
{
    buffer file = {0};
    nav_graph net = {0};
    const bool sound = file_read("graph.safetensors", &file, NULL) == NAVPACK_OK &&
                       graph_file_parse(buffer_span(&file), &net, NULL) == NAVPACK_OK;
    graph_search *search = sound ? search_new(&net) : NULL;
    for (int64_t node = 0; search && node < (int64_t)net.node_count; node++) {
        double distance;
        search_distances(search, node, &(int64_t){0}, 1, &distance);
        int64_t move = -1;
        if (search_next_nodes(search, &node, &(int64_t){0}, 1, &move, NULL) != NAVPACK_OK)
            break;
        fuzz_expect(distance >= 0 && (move < 0 || isfinite(distance)),
                    "a move leads only where there is a way");
    }
    if (search && net.node_count > 0)
        draw_if_small(&net, graph_scan_of(&net, 0));
    search_free(search);
    graph_free(&net);
    buffer_free(&file);
}

static navpack_status build(navpack_error *error)
{
    static const char *const options[][2] = {{"maps", "."}, {"image-size", "8"}, {"threads", "1"}};
    navpack_builder *builder = navpack_builder_new();
    for (size_t i = 0; i < COUNT_OF(options); i++)
        fuzz_expect(navpack_builder_set(builder, options[i][0], options[i][1], NULL) == NAVPACK_OK,
                    "the options are known");
    folder_remove_tree("pack", NULL, NULL, NULL);
    const navpack_status status = navpack_builder_run(builder, "corpus", "pack", error);
    navpack_builder_free(builder);
    return status;
}

navpack_status fuzz_one(span input, navpack_error *error)
{
    manifest *pack;
    submission result;
    TRY(unpack(input, error));
    search_graph_file();
    TRY(build(error));
    fuzz_expect(manifest_load(&pack, "pack", error) == NAVPACK_OK, "a pack that was built opens");
    const navpack_status status = submission_score(
        &result, &(submission_request){pack, "train", {.radius = NAN}, .path = "predictions.json"},
        error);
    for (metric rate = METRIC_SUCCESS; status == NAVPACK_OK && rate < METRICS; rate++)
        fuzz_expect(!(result.means.of[rate] < 0 || result.means.of[rate] > 1 + 1e-9),
                    "a rate is from 0 to 1");
    submission_free(&result);
    manifest_free(pack);
    return status;
}
