#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "support/fixture.h"
#include "support/scratch.h"

static void assert_refused(const char *pack, const char *split, navpack_reader_options options,
                           navpack_status expected, const char *cause)
{
    navpack_reader *reader;
    navpack_error error;
    assert_status(navpack_reader_open(&reader, pack, split, &options, &error), expected);
    assert_status(error.code, expected);
    assert_mentions(&error, cause);
    assert_null(reader);
    assert_status(navpack_reader_open(&reader, pack, split, &options, NULL), expected);
}

#define assert_option_refused(member, value, cause)                                                \
    do {                                                                                           \
        navpack_reader_options options = default_options();                                        \
        options.member = (value);                                                                  \
        assert_refused(RAW_PACK, "train", options, NAVPACK_ERROR_USAGE, cause);                    \
    } while (0)

TEST(wrong_options_are_refused_by_name)
{
    const char *const unknown[] = {"colour", NULL}, *const patches[] = {"path_patches", NULL};
    assert_option_refused(batch_size, -1, "batch_size");
    assert_option_refused(batch_size, INT64_MAX, "batch_size");
    assert_option_refused(rank, 1, "rank");
    assert_option_refused(world_size, 0, "world_size");
    assert_option_refused(threads, -1, "threads");
    assert_option_refused(prefetch, -1, "prefetch");
    assert_option_refused(patch_size, 5, "patch_size");
    assert_option_refused(image_dtype, NAVPACK_INT32, "image_dtype");
    assert_option_refused(fields, unknown, "colour");
    assert_option_refused(fields, patches, "patch_size");
    assert_option_refused(struct_size, 0, "NAVPACK_READER_OPTIONS_INIT");
    assert_option_refused(struct_size, 4096, "later");
}

TEST(a_missing_pack_or_split_is_named)
{
    assert_refused(FIXTURES "/absent", "train", default_options(), NAVPACK_ERROR_NOT_FOUND,
                   "absent");
    assert_refused(RAW_PACK, "unseen", default_options(), NAVPACK_ERROR_USAGE, "train, dev, test");
}

/* Reads the copy's train split until something fails. What comes before that must be right. */
static navpack_status read_copy(navpack_error *error)
{
    navpack_reader *reader;
    navpack_batch *batch;
    navpack_reader_options options = default_options();
    options.threads = 1;
    navpack_status status = navpack_reader_open(&reader, "copy", "train", &options, error);
    while (status == NAVPACK_OK) {
        status = navpack_reader_next(reader, &batch, error);
        if (batch)
            assert_pictures(batch);
        navpack_batch_release(batch);
    }
    navpack_reader_close(reader);
    return status;
}

static void flip_bit(const char *path, off_t offset)
{
    uint8_t byte = 0;
    const int fd = open(path, O_RDWR);
    require(fd >= 0 && pread(fd, &byte, 1, offset) == 1);
    byte ^= 1;
    require(pwrite(fd, &byte, 1, offset) == 1 && close(fd) == 0);
}

static off_t size_of(const char *path)
{
    const int fd = open(path, O_RDONLY);
    require(fd >= 0);
    const off_t size = lseek(fd, 0, SEEK_END);
    close(fd);
    return size;
}

static void assert_copy_fails(const char *path, navpack_status expected)
{
    navpack_error error;
    assert_status(read_copy(&error), expected);
    assert_mentions(&error, strrchr(path, '/'));
}

/* Damages a file in many ways, and leaves it as it was. */
static void check_damage(const char *path)
{
    const off_t size = size_of(path);
    for (off_t offset = size - 1; offset >= 0; offset -= 37) {
        flip_bit(path, offset);
        assert_copy_fails(path, NAVPACK_ERROR_DATA);
        flip_bit(path, offset);
    }
    assert_int_equal(truncate(path, size + 1), 0);
    assert_copy_fails(path, NAVPACK_ERROR_DATA);
    assert_int_equal(truncate(path, size), 0);

    assert_int_equal(rename(path, "aside"), 0);
    assert_copy_fails(path, NAVPACK_ERROR_NOT_FOUND);
    assert_int_equal(close(creat(path, 0600)), 0);
    assert_copy_fails(path, NAVPACK_ERROR_DATA);
    assert_int_equal(rename("aside", path), 0);
}

static glob_t matches(const char *pattern)
{
    glob_t found;
    require(glob(pattern, GLOB_BRACE, NULL, &found) == 0);
    return found;
}

static void check_damage_to_every_file(const char *pack)
{
    scratch_copy(pack);
    glob_t files = matches("copy/{manifest.json,data-*/train-*,data-*/maps/*/*}");
    size_t needed = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        assert_int_equal(rename(files.gl_pathv[i], "aside"), 0);
        const bool is_needed = read_copy(NULL) != NAVPACK_END;
        assert_int_equal(rename("aside", files.gl_pathv[i]), 0);
        if (is_needed)
            check_damage(files.gl_pathv[i]);
        needed += is_needed;
    }
    /* The manifest, one batch file and three maps; the fourth map is the dev split's. */
    assert_int_equal(needed, 5);
    assert_status(read_copy(NULL), NAVPACK_END);
    globfree(&files);
}

TEST(damage_to_a_raw_pack_is_an_error_that_names_the_file)
{
    check_damage_to_every_file(RAW_PACK);
}

TEST(damage_to_a_png_pack_is_an_error_that_names_the_file)
{
    check_damage_to_every_file(PNG_PACK);
}

TEST(a_failure_does_not_advance_the_reader)
{
    scratch_copy(RAW_PACK);
    glob_t maps = matches("copy/data-*/maps");
    navpack_reader *reader = open_train("copy", NULL);
    navpack_batch *batch;
    assert_int_equal(rename(maps.gl_pathv[0], "aside"), 0);
    assert_status(navpack_reader_next(reader, &batch, NULL), NAVPACK_ERROR_NOT_FOUND);
    assert_null(batch);

    assert_int_equal(rename("aside", maps.gl_pathv[0]), 0);
    batch = next_batch(reader);
    assert_int_equal(batch_indices(batch)[0], 0);
    assert_pictures(batch);
    navpack_batch_release(batch);
    navpack_reader_close(reader);
    globfree(&maps);
}

TEST(a_reader_survives_a_change_of_working_directory)
{
    scratch_copy(RAW_PACK);
    navpack_reader *reader = open_train("copy", NULL);
    assert_int_equal(chdir("/"), 0);
    navpack_batch *batch = next_batch(reader);
    assert_pictures(batch);
    navpack_batch_release(batch);
    navpack_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_options_are_refused_by_name),
        cmocka_unit_test(a_missing_pack_or_split_is_named),
        SCRATCH_TEST(damage_to_a_raw_pack_is_an_error_that_names_the_file),
        SCRATCH_TEST(damage_to_a_png_pack_is_an_error_that_names_the_file),
        SCRATCH_TEST(a_failure_does_not_advance_the_reader),
        SCRATCH_TEST(a_reader_survives_a_change_of_working_directory),
    };
    return cmocka_run_group_tests(tests, fixture_load, fixture_unload);
}
