/* Feature tables, candidates and given token ids, as a C trainer uses them. */
#include <math.h>

#include <navpack/features.h>

#include "support/check.h"

#define TABLE FIXTURES "/features-v1"
#define PACK FIXTURES "/pack-v3"

enum { ROW_VALUES = 36 * 2, ROUTE_NODES = 5 };

static navpack_graph *open_graph(void)
{
    navpack_pack *pack;
    navpack_graph *graph;
    assert_ok(navpack_pack_open(&pack, PACK, NULL));
    assert_ok(navpack_graph_open_mix(&graph, (const navpack_pack *[]){pack, pack}, 2, NULL));
    navpack_pack_close(pack);
    return graph;
}

/* The table has a row for "gone", which is no node. So node 2 is row 3. */
TEST(rows_by_key_and_by_node_agree_with_the_readers)
{
    navpack_features *table;
    navpack_graph *graph = open_graph();
    navpack_error error;
    uint16_t by_row[ROUTE_NODES][ROW_VALUES], by_node[ROUTE_NODES][ROW_VALUES];
    assert_ok(navpack_features_open(&table, TABLE, NULL));
    assert_int_equal(navpack_features_form(table)->dtype, NAVPACK_FLOAT16);
    assert_int_equal(navpack_features_find(table, "house_c"), 3);
    assert_string_equal(navpack_features_key(table, 3), "house_c");
    assert_null(navpack_features_key(table, 8));
    assert_ok(navpack_features_read(table, (int64_t[]){0, 1, 3, 4, 5}, ROUTE_NODES, by_row, NULL));
    assert_int_equal(by_row[1][0], 0x5640); /* 100 */
    assert_ok(navpack_features_read_nodes(table, graph, (int64_t[]){0, 1, 2, 3, 4}, ROUTE_NODES,
                                          by_node, NULL));
    assert_memory_equal(by_node, by_row, sizeof by_row);
    assert_status(navpack_features_read(table, &(int64_t){8}, 1, by_node, &error),
                  NAVPACK_ERROR_USAGE);
    assert_mentions(&error, "no row 8");
    navpack_features_close(table);
    navpack_graph_close(graph);

    navpack_reader *reader;
    navpack_batch *batch;
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    options.features = (const char *[]){"vit", TABLE, NULL};
    assert_ok(navpack_reader_open(&reader, PACK, "train", &options, NULL));
    assert_ok(navpack_reader_next(reader, &batch, NULL));
    const navpack_tensor *along = navpack_batch_tensor(batch, "features/vit");
    require(along);
    assert_memory_equal(along->shape, ((int64_t[]){2, ROUTE_NODES, 36, 2}), 4 * sizeof(int64_t));
    assert_memory_equal((char *)along->data + sizeof by_row, by_row, sizeof by_row);
    navpack_batch_release(batch);
    navpack_reader_close(reader);
}

TEST(a_node_has_its_scan_and_its_candidates)
{
    navpack_graph *graph = open_graph();
    navpack_candidate found[3];
    const int64_t node = navpack_graph_find(graph, "house", "d");
    assert_string_equal(navpack_graph_scan(graph, navpack_graph_scan_of(graph, node)), "house");
    assert_true(navpack_graph_find(graph, "shed", "d") == -1);
    assert_int_equal(navpack_graph_max_degree(graph), 3);
    assert_ok(navpack_graph_candidates(graph, &node, 1, found, NULL));
    /* "e" is 2 m along +x and 1.5 m up, and "c" is level along -x. */
    assert_true(found[0].node == 4 && found[0].view == 27 && found[0].distance == 2.5);
    assert_true(fabs(found[0].heading - M_PI_2) < 1e-6);
    assert_true(fabs(found[0].elevation - atan(0.75)) < 1e-6);
    assert_true(found[1].node == 2 && found[1].view == 21 && found[2].node == -1);
    navpack_graph_close(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_by_key_and_by_node_agree_with_the_readers),
        cmocka_unit_test(a_node_has_its_scan_and_its_candidates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
