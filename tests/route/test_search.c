#include <math.h>

#include "base/buffer.h"
#include "route/search.h"
#include "support/check.h"

/* The grid has too many nodes for the search to cache rows of distances. */
enum { SIDE = 36, NODES = SIDE * SIDE, PAIRS = 300, PADDED_PAIR = 7 };

static int64_t draw(uint64_t *state, int64_t below)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(*state >> 33) % below;
}

/* An uneven grid, where some links are one-way and the last node has none. */
static void make_grid(nav_graph *net, bool counts_hops)
{
    static double positions[NODES][3], points[NODES][2];
    buffer ids = {0}, links = {0};
    uint64_t state = 1;
    for (int64_t node = 0; node < NODES; node++) {
        const int64_t row = node / SIDE, column = node % SIDE;
        buffer_format(&ids, "n%d", (int)node);
        buffer_put_char(&ids, '\0');
        positions[node][0] = (double)row + (double)draw(&state, 100000) / 3e5;
        positions[node][1] = (double)column + (double)draw(&state, 100000) / 3e5;
        const int64_t others[] = {column + 1 < SIDE ? node + 1 : NODES, node + SIDE};
        for (size_t i = 0; i < 2; i++) {
            const int64_t way = draw(&state, 6);
            if (others[i] < NODES - 1 && way != 0)
                buffer_append(&links, &(graph_link){node, others[i]}, sizeof(graph_link));
            if (others[i] < NODES - 1 && way != 1)
                buffer_append(&links, &(graph_link){others[i], node}, sizeof(graph_link));
        }
    }
    const int64_t starts[] = {0, NODES};
    const graph_tables tables = {buffer_span(&ids),
                                 {"grid", sizeof "grid"},
                                 {starts, sizeof starts},
                                 {positions, sizeof positions},
                                 {points, sizeof points},
                                 buffer_span(&links),
                                 counts_hops};
    assert_ok(graph_make(net, &tables, NULL));
    buffer_free(&ids);
    buffer_free(&links);
}

/* The pairs cycle through `goal_count` goals. Each answer must equal the one that the pair gets
 * when it is asked alone. */
static void check_goals(bool counts_hops, int64_t goal_count)
{
    nav_graph net;
    make_grid(&net, counts_hops);
    graph_search *search = search_new(&net);
    require(search);
    int64_t from[PAIRS], goals[PAIRS], moves[PAIRS], move;
    double distances[PAIRS], distance;
    uint64_t state = 2;
    for (int64_t i = 0; i < PAIRS; i++) {
        from[i] = draw(&state, NODES);
        goals[i] = 100 + 400 * (i % goal_count);
    }
    from[0] = goals[0];
    from[1] = NODES - 1;
    from[PADDED_PAIR] = -1;

    assert_ok(search_pair_distances(search, from, goals, PAIRS, distances, NULL));
    assert_int_equal(search_count(search), goal_count);
    assert_ok(search_next_nodes(search, from, goals, PAIRS, moves, NULL));
    assert_int_equal(search_count(search), 2 * goal_count);
    assert_true(distances[0] == 0 && isinf(distances[1]) && isnan(distances[PADDED_PAIR]));
    assert_true(moves[0] == goals[0] && moves[1] == -1 && moves[PADDED_PAIR] == -1);
    for (size_t i = 0; i < PAIRS; i++) {
        if (i == PADDED_PAIR)
            continue;
        search_distances(search, from[i], &goals[i], 1, &distance);
        assert_true(distances[i] == distance);
        assert_ok(search_next_nodes(search, &from[i], &goals[i], 1, &move, NULL));
        assert_true(moves[i] == move);
        assert_true(move < 0 || move == from[i] || graph_link_length(&net, from[i], move) >= 0);
    }

    const uint64_t before = search_count(search);
    assert_ok(search_pair_distances(search, goals, from, PAIRS, distances, NULL));
    assert_int_equal(search_count(search) - before, goal_count);
    search_free(search);
    graph_free(&net);
}

TEST(many_nodes_and_one_goal_take_one_search)
{
    check_goals(true, 1);
    check_goals(false, 1);
}

TEST(goals_that_take_turns_take_one_search_each)
{
    check_goals(true, 3);
    check_goals(false, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_nodes_and_one_goal_take_one_search),
        cmocka_unit_test(goals_that_take_turns_take_one_search_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
