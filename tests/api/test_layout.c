/* Programs built against a release depend on these numbers: add to them, and never change one.
 * A struct whose size is not pinned may grow at its end. */
#include <navpack/build.h>
#include <navpack/graph.h>
#include <navpack/prepare.h>
#include <navpack/reader.h>
#include <navpack/writer.h>

#include "support/check.h"

#define assert_member(type, member, offset, size)                                                  \
    do {                                                                                           \
        assert_int_equal(offsetof(type, member), offset);                                          \
        assert_int_equal(sizeof(__typeof__(((type *)NULL)->member)), size);                        \
    } while (0)

#define assert_constant(found, expected) assert_int_equal((int64_t)(found), (int64_t)(expected))

/* The caller allocates it and does not say how large it is, so it cannot grow. */
TEST(an_error_keeps_its_layout_and_size)
{
    assert_int_equal(sizeof(navpack_error), 1024);
    assert_member(navpack_error, code, 0, 4);
    assert_member(navpack_error, message, 4, 1020);
}

/* It lies inside the reader's options, so it cannot grow. */
TEST(a_window_keeps_its_layout_and_size)
{
    assert_int_equal(sizeof(navpack_window), 16);
    assert_member(navpack_window, seq_length, 0, 4);
    assert_member(navpack_window, frame_stack, 4, 4);
    assert_member(navpack_window, pad_seq_length, 8, 1);
    assert_member(navpack_window, pad_frame_stack, 9, 1);
    assert_member(navpack_window, next_obs, 10, 1);
    assert_member(navpack_window, goal, 11, 1);
    assert_member(navpack_window, reserved, 12, 4);
}

/* Nor can this. */
TEST(an_allocator_keeps_its_layout_and_size)
{
    assert_int_equal(sizeof(navpack_allocator), 24);
    assert_member(navpack_allocator, allocate, 0, 8);
    assert_member(navpack_allocator, release, 8, 8);
    assert_member(navpack_allocator, context, 16, 8);
}

/* Nor these two. */
TEST(a_crop_and_values_by_channel_keep_their_layout_and_size)
{
    assert_int_equal(sizeof(navpack_crop), 48);
    assert_member(navpack_crop, extent, 0, 8);
    assert_member(navpack_crop, anchor, 8, 16);
    assert_member(navpack_crop, shift, 24, 8);
    assert_member(navpack_crop, spin, 32, 8);
    assert_member(navpack_crop, center, 40, 4);
    assert_member(navpack_crop, heading_up, 44, 1);
    assert_member(navpack_crop, reserved, 45, 3);
    assert_member(navpack_crop, antialias, 45, 1);
    assert_int_equal(sizeof(navpack_per_channel), 40);
    assert_member(navpack_per_channel, count, 0, 8);
    assert_member(navpack_per_channel, values, 8, 32);
}

/* Callers make arrays of it. */
TEST(a_layer_keeps_its_layout_and_size)
{
    assert_int_equal(sizeof(navpack_layer), 24);
    assert_member(navpack_layer, name, 0, 8);
    assert_member(navpack_layer, path, 8, 8);
    assert_member(navpack_layer, array, 16, 8);
}

TEST(a_tensor_keeps_its_layout)
{
    assert_member(navpack_tensor, name, 0, 8);
    assert_member(navpack_tensor, data, 8, 8);
    assert_member(navpack_tensor, dtype, 16, 4);
    assert_member(navpack_tensor, ndim, 20, 4);
    assert_member(navpack_tensor, shape, 24, 64);
}

TEST(progress_keeps_its_layout)
{
    assert_member(navpack_progress, phase, 0, 8);
    assert_member(navpack_progress, fraction, 8, 8);
    assert_member(navpack_progress, samples, 16, 8);
}

TEST(reader_options_keep_their_layout)
{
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
    assert_member(navpack_reader_options, reserved, 79, 1);
    assert_member(navpack_reader_options, path_width, 80, 4);
    assert_member(navpack_reader_options, connect, 84, 4);
    assert_member(navpack_reader_options, max_len, 88, 4);
    assert_member(navpack_reader_options, image_size, 92, 4);
    assert_member(navpack_reader_options, mirror_words, 96, 8);
    assert_member(navpack_reader_options, augment, 104, 8);
    assert_member(navpack_reader_options, window, 112, 16);
    assert_member(navpack_reader_options, normalize, 128, 8);
    assert_member(navpack_reader_options, normalize_tags, 136, 8);
    assert_member(navpack_reader_options, cache_bytes, 144, 8);
    assert_member(navpack_reader_options, allocator, 152, 24);
    assert_member(navpack_reader_options, crop, 176, 48);
    assert_member(navpack_reader_options, image_mean, 224, 40);
    assert_member(navpack_reader_options, image_std, 264, 40);
    assert_member(navpack_reader_options, indices, 304, 16);
    assert_member(navpack_reader_options, turn_words, 320, 1);
    assert_member(navpack_reader_options, even_batches, 321, 1);
    assert_member(navpack_reader_options, reserved_later, 322, 6);
    assert_member(navpack_reader_options, features, 328, 8);
    assert_member(navpack_reader_options, static_shapes, 336, 1);
    assert_member(navpack_reader_options, reserved_last, 337, 7);
    assert_member(navpack_indices, places, 0, 8);
    assert_member(navpack_indices, count, 8, 8);
}

TEST(an_input_keeps_its_layout)
{
    assert_member(navpack_input, struct_size, 0, 8);
    assert_member(navpack_input, image_path, 8, 8);
    assert_member(navpack_input, pixels, 16, 8);
    assert_member(navpack_input, width, 24, 8);
    assert_member(navpack_input, height, 32, 8);
    assert_member(navpack_input, channels, 40, 8);
    assert_member(navpack_input, instruction, 48, 8);
    assert_member(navpack_input, start, 56, 8);
    assert_member(navpack_input, bounds, 64, 8);
    assert_member(navpack_input, heading, 72, 8);
    assert_member(navpack_input, layers, 80, 8);
}

TEST(a_sample_keeps_its_layout)
{
    assert_member(navpack_sample, struct_size, 0, 8);
    assert_member(navpack_sample, split, 8, 8);
    assert_member(navpack_sample, id, 16, 8);
    assert_member(navpack_sample, instruction, 24, 8);
    assert_member(navpack_sample, image_path, 32, 8);
    assert_member(navpack_sample, image, 40, 8);
    assert_member(navpack_sample, layers, 48, 8);
    assert_member(navpack_sample, path, 56, 8);
    assert_member(navpack_sample, path_length, 64, 8);
    assert_member(navpack_sample, start, 72, 8);
    assert_member(navpack_sample, bounds, 80, 8);
    assert_member(navpack_sample, heading, 88, 8);
    assert_member(navpack_sample, tags, 96, 8);
    assert_member(navpack_sample, meta, 104, 8);
    assert_member(navpack_sample, steps, 112, 8);
    assert_member(navpack_sample, arrays, 120, 8);
    assert_member(navpack_sample, token_ids, 128, 8);
    assert_member(navpack_sample, token_count, 136, 8);
}

TEST(statuses_keep_their_values)
{
    assert_constant(NAVPACK_OK, 0);
    assert_constant(NAVPACK_END, 1);
    assert_constant(NAVPACK_TIMEOUT, 2);
    assert_constant(NAVPACK_ERROR_USAGE, -1);
    assert_constant(NAVPACK_ERROR_DATA, -2);
    assert_constant(NAVPACK_ERROR_NOT_FOUND, -3);
    assert_constant(NAVPACK_ERROR_IO, -4);
    assert_constant(NAVPACK_ERROR_MEMORY, -5);
    assert_constant(NAVPACK_ERROR_CONFLICT, -6);
    assert_constant(NAVPACK_ERROR_CANCELLED, -7);
}

TEST(tensor_constants_keep_their_values)
{
    assert_constant(NAVPACK_MAX_DIMS, 8);
    assert_constant(NAVPACK_UINT8, 0);
    assert_constant(NAVPACK_INT8, 1);
    assert_constant(NAVPACK_UINT16, 2);
    assert_constant(NAVPACK_INT16, 3);
    assert_constant(NAVPACK_UINT32, 4);
    assert_constant(NAVPACK_INT32, 5);
    assert_constant(NAVPACK_UINT64, 6);
    assert_constant(NAVPACK_INT64, 7);
    assert_constant(NAVPACK_FLOAT16, 8);
    assert_constant(NAVPACK_FLOAT32, 9);
    assert_constant(NAVPACK_FLOAT64, 10);
    assert_constant(NAVPACK_BOOL, 11);
    assert_constant(NAVPACK_STRING, 12);
}

TEST(option_constants_keep_their_values)
{
    assert_constant(NAVPACK_PAD_DEFAULT, 0);
    assert_constant(NAVPACK_PAD_LONGEST, 1);
    assert_constant(NAVPACK_PAD_MAX, 2);
    assert_constant(NAVPACK_CONNECT_DEFAULT, 0);
    assert_constant(NAVPACK_CONNECT_ON, 1);
    assert_constant(NAVPACK_CONNECT_OFF, 2);
    assert_constant(NAVPACK_AUGMENT_ROTATE, 1);
    assert_constant(NAVPACK_AUGMENT_FLIP, 2);
    assert_constant(NAVPACK_CENTER_START, 0);
    assert_constant(NAVPACK_CENTER_ROUTE, 1);
}

/* The caller allocates arrays of it, so it cannot grow. */
TEST(a_candidate_keeps_its_layout_and_size)
{
    assert_int_equal(sizeof(navpack_candidate), 40);
    assert_member(navpack_candidate, node, 0, 8);
    assert_member(navpack_candidate, view, 8, 8);
    assert_member(navpack_candidate, heading, 16, 8);
    assert_member(navpack_candidate, elevation, 24, 8);
    assert_member(navpack_candidate, distance, 32, 8);
}

TEST(reader_options_keep_their_defaults)
{
    const navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    assert_int_equal(options.struct_size, sizeof options);
    assert_constant(options.batch_size, 0);
    assert_constant(options.seed, 0);
    assert_constant(options.limit, -1);
    assert_null(options.fields);
    assert_null(options.tags);
    assert_constant(options.pad, NAVPACK_PAD_DEFAULT);
    assert_constant(options.image_dtype, NAVPACK_UINT8);
    assert_constant(options.patch_size, 0);
    assert_constant(options.rank, 0);
    assert_constant(options.world_size, 1);
    assert_constant(options.threads, 0);
    assert_constant(options.prefetch, 0);
    assert_false(options.shuffle);
    assert_false(options.drop_last);
    assert_false(options.channels_first);
    assert_false(options.reserved);
    assert_constant(options.path_width, 0);
    assert_constant(options.connect, NAVPACK_CONNECT_DEFAULT);
    assert_constant(options.max_len, 0);
    assert_constant(options.image_size, 0);
    assert_null(options.mirror_words);
    assert_constant(options.augment, 0);
    assert_constant(options.window.seq_length, 0);
    assert_constant(options.window.frame_stack, 1);
    assert_true(options.window.pad_seq_length);
    assert_true(options.window.pad_frame_stack);
    assert_false(options.window.next_obs);
    assert_false(options.window.goal);
    assert_constant(options.window.reserved, 0);
    assert_null(options.normalize);
    assert_null(options.normalize_tags);
    assert_constant(options.cache_bytes, -1);
    assert_null(options.allocator.allocate);
    assert_null(options.allocator.release);
    assert_null(options.allocator.context);
    assert_true(options.crop.extent == 0 && options.crop.shift == 0 && options.crop.spin == 0);
    assert_true(options.crop.anchor[0] == 0.5 && options.crop.anchor[1] == 0.5);
    assert_constant(options.crop.center, NAVPACK_CENTER_START);
    assert_false(options.crop.heading_up);
    assert_constant(options.image_mean.count, 0);
    assert_constant(options.image_std.count, 0);
    assert_null(options.indices.places);
    assert_true(options.turn_words);
    assert_false(options.even_batches);
    assert_null(options.features);
}

TEST(an_input_starts_empty)
{
    const navpack_input input = NAVPACK_INPUT_INIT;
    assert_int_equal(input.struct_size, sizeof input);
    assert_null(input.image_path);
    assert_null(input.pixels);
    assert_constant(input.width, 0);
    assert_constant(input.height, 0);
    assert_constant(input.channels, 0);
    assert_null(input.instruction);
    assert_null(input.start);
    assert_null(input.bounds);
    assert_null(input.heading);
    assert_null(input.layers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_keeps_its_layout_and_size),
        cmocka_unit_test(a_window_keeps_its_layout_and_size),
        cmocka_unit_test(an_allocator_keeps_its_layout_and_size),
        cmocka_unit_test(a_crop_and_values_by_channel_keep_their_layout_and_size),
        cmocka_unit_test(a_layer_keeps_its_layout_and_size),
        cmocka_unit_test(a_candidate_keeps_its_layout_and_size),
        cmocka_unit_test(a_tensor_keeps_its_layout),
        cmocka_unit_test(progress_keeps_its_layout),
        cmocka_unit_test(reader_options_keep_their_layout),
        cmocka_unit_test(an_input_keeps_its_layout),
        cmocka_unit_test(a_sample_keeps_its_layout),
        cmocka_unit_test(statuses_keep_their_values),
        cmocka_unit_test(tensor_constants_keep_their_values),
        cmocka_unit_test(option_constants_keep_their_values),
        cmocka_unit_test(reader_options_keep_their_defaults),
        cmocka_unit_test(an_input_starts_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
