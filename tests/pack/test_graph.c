#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#include <navpack/build.h>
#include <navpack/graph.h>

#include "support/check.h"
#include "support/scratch.h"

static void save(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    require(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static navpack_status open_graph(const char *path, navpack_graph **graph, navpack_error *error)
{
    navpack_pack *pack;
    assert_ok(navpack_pack_open(&pack, path, NULL));
    const navpack_status status = navpack_graph_open(graph, pack, error);
    navpack_pack_close(pack);
    return status;
}

/* Three corners, with a one-way street from the last to the first. */
TEST(a_graph_outlives_its_pack_and_answers_for_whole_batches)
{
    assert_int_equal(mkdir("graph", 0700), 0);
    save("graph/nodes.txt", "a,0,40.7,-74\nb,0,40.701,-74\nc,0,40.701,-73.999\n");
    save("graph/links.txt", "a,0,b\nb,180,a\nb,90,c\nc,270,b\nc,225,a\n");
    save("train.json",
         "{\"id\": 1, \"navigation_text\": \"Go.\", \"route_panoids\": [\"a\", \"b\"]}");
    navpack_builder *builder = navpack_builder_new();
    assert_ok(navpack_builder_run(builder, "train.json", "pack", NULL));
    navpack_builder_free(builder);

    navpack_graph *graph;
    navpack_error error;
    const int64_t *neighbors, from[] = {0, 2, 1, -1}, to[] = {2, 0, 1, 0};
    assert_ok(open_graph("pack", &graph, NULL));
    assert_int_equal(navpack_graph_size(graph), 3);
    assert_string_equal(navpack_graph_node(graph, 2), "c");
    assert_null(navpack_graph_node(graph, 3));
    assert_true(navpack_graph_positions(graph)[4] == 40.701);
    assert_true(fabs(navpack_graph_points(graph)[3] - navpack_graph_points(graph)[1] - 111.2) <
                0.1);
    assert_int_equal(navpack_graph_neighbors(graph, 0, &neighbors), 1);
    assert_int_equal(neighbors[0], 1);
    assert_true(navpack_graph_neighbors(graph, -1, &neighbors) == -1);

    double hops[4];
    int64_t moves[4];
    assert_ok(navpack_graph_distances(graph, from, to, 4, hops, NULL));
    assert_true(hops[0] == 1 && hops[1] == 1 && hops[2] == 0 && isnan(hops[3]));
    assert_ok(navpack_graph_next_nodes(graph, from, to, 4, moves, NULL));
    assert_memory_equal(moves, ((int64_t[]){1, 0, 1, -1}), sizeof moves);
    assert_status(navpack_graph_distances(graph, from, &(int64_t){3}, 1, hops, &error),
                  NAVPACK_ERROR_USAGE);
    assert_mentions(&error, "no node 3");
    navpack_graph_close(graph);
}

TEST(a_split_is_counted_by_its_files_longer_name_too)
{
    assert_int_equal(mkdir("city", 0700), 0);
    save("city/nodes.txt", "a,0,40.7,-74\nb,0,40.701,-74\n");
    save("city/links.txt", "a,0,b\nb,180,a\n");
    save("city/mine_train.json",
         "{\"id\": 1, \"navigation_text\": \"Go.\", \"route_panoids\": [\"a\", \"b\"]}");
    navpack_builder *builder = navpack_builder_new();
    assert_ok(navpack_builder_run(builder, "city", "pack", NULL));
    navpack_builder_free(builder);

    navpack_pack *pack;
    assert_ok(navpack_pack_open(&pack, "pack", NULL));
    assert_int_equal(navpack_pack_samples(pack, "train"), 1);
    assert_int_equal(navpack_pack_samples(pack, "mine_train"), 1);
    assert_true(navpack_pack_samples(pack, "other_train") == -1);
    navpack_pack_close(pack);
}

TEST(a_pack_without_a_graph_says_so)
{
    navpack_graph *graph;
    navpack_error error;
    assert_status(open_graph(FIXTURES "/pack-v1", &graph, &error), NAVPACK_ERROR_USAGE);
    assert_null(graph);
    assert_mentions(&error, "has no graph");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_graph_outlives_its_pack_and_answers_for_whole_batches),
        SCRATCH_TEST(a_split_is_counted_by_its_files_longer_name_too),
        cmocka_unit_test(a_pack_without_a_graph_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
