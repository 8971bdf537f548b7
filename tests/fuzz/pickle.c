/* The input is a pickle: of a NumPy array, or else of environment 0's rollout. */
#include <math.h>

#include "codec/ndarray.h"
#include "codec/utf8.h"
#include "harness.h"
#include "source/drif/rollout.h"

static navpack_status read_array(const pickle *file, const value *item, navpack_error *error)
{
    ndarray array;
    TRY(ndarray_load(file, item, &array, error));
    for (size_t i = 0; i < array.count && ndarray_is_numeric(&array); i++) {
        long double element = ndarray_number(&array, i);
        fuzz_expect(array.item_bytes <= sizeof element, "a number fits in a long double");
        ndarray_copy_item(&array, i, &element);
    }
    return ndarray_simplify(file, item, error);
}

static void check_segment(const segment *part)
{
    const point *points = part->path.data;
    fuzz_expect(utf8_check(span_of(part->instruction), NULL) == NAVPACK_OK, "text is UTF-8");
    for (size_t i = 0; i < part->path.size / sizeof *points; i++)
        fuzz_expect(isfinite(points[i].row) && isfinite(points[i].column), "points are finite");
}

static navpack_status read_rollout(span input, arena *memory, navpack_error *error)
{
    const source corpus = {.options = {.compat = input.size % 2}};
    const drif_options options = {.scale = 100};
    environment env = {.corpus = &corpus,
                       .options = &options,
                       .entry = &(annotation){.id = "0"},
                       .memory = memory};
    fuzz_write("rollout", input);
    const navpack_status status = drif_read_rollout(&env, "rollout", error);
    for (size_t i = 0; i < BUFFER_COUNT(&env.segments, segment); i++)
        check_segment(&BUFFER_ITEMS(&env.segments, segment)[i]);
    buffer_free(&env.segments);
    return status;
}

navpack_status fuzz_one(span input, navpack_error *error)
{
    arena memory = {0};
    stream in = stream_from_memory(input);
    const pickle file = {&in, &memory};
    const value *root;
    navpack_status status = pickle_load(&file, &root, error);
    if (status == NAVPACK_OK)
        status =
            ndarray_is(root) ? read_array(&file, root, error) : read_rollout(input, &memory, error);
    stream_close(&in);
    arena_free(&memory);
    return status;
}
