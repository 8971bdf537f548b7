/* Programs built against the first release depend on these numbers. Structs may only grow. */
#include <navpack/build.h>
#include <navpack/reader.h>

#include "support/check.h"

#define assert_member(type, member, offset, size)                                                  \
    do {                                                                                           \
        assert_int_equal(offsetof(type, member), offset);                                          \
        assert_int_equal(sizeof(__typeof__(((type *)NULL)->member)), size);                        \
    } while (0)

TEST(structs_keep_their_members_in_place)
{
    assert_int_equal(sizeof(navpack_error), 1024);
    assert_member(navpack_error, code, 0, 4);
    assert_member(navpack_error, message, 4, 1020);

#if UINTPTR_MAX == UINT64_MAX
    assert_member(navpack_tensor, name, 0, 8);
    assert_member(navpack_tensor, data, 8, 8);
    assert_member(navpack_tensor, dtype, 16, 4);
    assert_member(navpack_tensor, ndim, 20, 4);
    assert_member(navpack_tensor, shape, 24, 64);

    assert_member(navpack_progress, phase, 0, 8);
    assert_member(navpack_progress, fraction, 8, 8);
    assert_member(navpack_progress, samples, 16, 8);

    assert_true(sizeof(navpack_reader_options) >= 80);
    assert_member(navpack_reader_options, struct_size, 0, 8);
    assert_member(navpack_reader_options, batch_size, 8, 8);
    assert_member(navpack_reader_options, seed, 16, 8);
    assert_member(navpack_reader_options, limit, 24, 8);
    assert_member(navpack_reader_options, fields, 32, 8);
    assert_member(navpack_reader_options, tags, 40, 8);
    assert_member(navpack_reader_options, pad, 48, 4);
    assert_member(navpack_reader_options, image_dtype, 52, 4);
    assert_member(navpack_reader_options, patch_size, 56, 4);
    assert_member(navpack_reader_options, rank, 60, 4);
    assert_member(navpack_reader_options, world_size, 64, 4);
    assert_member(navpack_reader_options, threads, 68, 4);
    assert_member(navpack_reader_options, prefetch, 72, 4);
    assert_member(navpack_reader_options, shuffle, 76, 1);
    assert_member(navpack_reader_options, drop_last, 77, 1);
    assert_member(navpack_reader_options, channels_first, 78, 1);
#endif
}

static void assert_counts_up(const int *values, size_t bytes, int first)
{
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        assert_status(values[i], first + (int)i);
}

TEST(constants_keep_their_values)
{
    const int statuses[] = {NAVPACK_ERROR_CANCELLED,
                            NAVPACK_ERROR_CONFLICT,
                            NAVPACK_ERROR_MEMORY,
                            NAVPACK_ERROR_IO,
                            NAVPACK_ERROR_NOT_FOUND,
                            NAVPACK_ERROR_DATA,
                            NAVPACK_ERROR_USAGE,
                            NAVPACK_OK,
                            NAVPACK_END,
                            NAVPACK_TIMEOUT};
    const int dtypes[] = {NAVPACK_UINT8,   NAVPACK_INT8,    NAVPACK_UINT16,  NAVPACK_INT16,
                          NAVPACK_UINT32,  NAVPACK_INT32,   NAVPACK_UINT64,  NAVPACK_INT64,
                          NAVPACK_FLOAT16, NAVPACK_FLOAT32, NAVPACK_FLOAT64, NAVPACK_BOOL,
                          NAVPACK_STRING};
    const int pads[] = {NAVPACK_PAD_DEFAULT, NAVPACK_PAD_LONGEST, NAVPACK_PAD_MAX};
    assert_counts_up(statuses, sizeof statuses, -7);
    assert_counts_up(dtypes, sizeof dtypes, 0);
    assert_counts_up(pads, sizeof pads, 0);
}

TEST(the_library_knows_its_version)
{
    assert_string_equal(navpack_version(), NAVPACK_VERSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_keep_their_members_in_place),
        cmocka_unit_test(constants_keep_their_values),
        cmocka_unit_test(the_library_knows_its_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
