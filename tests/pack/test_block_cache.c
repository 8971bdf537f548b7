/* A cache far smaller than its pack reads most samples in pieces. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <navpack/build.h>

#include "pack/cursor.h"
#include "support/check.h"
#include "support/scratch.h"

/* Stepping by a number that shares no factor with SAMPLES visits them all, out of order. */
enum { SAMPLES = 900, STEP = 211, MAX_TEXT = 512 };

static const char *instruction_of(int sample, char out[MAX_TEXT])
{
    snprintf(out, MAX_TEXT, "go %0*d", 1 + sample * 7 % 400, sample);
    return out;
}

static manifest *new_pack(void)
{
    char text[MAX_TEXT];
    FILE *records = fopen("records.jsonl", "w");
    require(records);
    for (int i = 0; i < SAMPLES; i++)
        fprintf(records, "{\"instruction\": \"%s\", \"path\": [[1, 2]]}\n",
                instruction_of(i, text));
    fclose(records);
    navpack_builder *builder = navpack_builder_new();
    assert_ok(navpack_builder_run(builder, "records.jsonl", "pack", NULL));
    navpack_builder_free(builder);
    manifest *pack;
    assert_ok(manifest_load(&pack, "pack", NULL));
    assert_true(pack->file_count == 1 && pack->files->bytes > 16 * BLOCK_BYTES);
    return pack;
}

/* Each sample must be correct, or else fail with an error that names the file. Returns the number
 * of errors. */
static int count_errors(cursor *position)
{
    const manifest *pack = cursor_pack(position);
    arena memory = {0};
    int errors = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const int sample = i * STEP % SAMPLES;
        char text[MAX_TEXT];
        navpack_error error;
        span cell;
        assert_ok(cursor_seek(position, pack->splits, (uint64_t)sample, NULL));
        if (cursor_cell(position, FIELD_INSTRUCTION, &memory, &cell, &error) == NAVPACK_OK) {
            assert_string_equal(cell.data, instruction_of(sample, text));
        } else {
            assert_mentions(&error, pack->files->name);
            errors++;
        }
    }
    arena_free(&memory);
    return errors;
}

static void flip_byte(int fd, uint64_t offset)
{
    char byte;
    assert_int_equal(pread(fd, &byte, 1, (off_t)offset), 1);
    byte ^= 1;
    assert_int_equal(pwrite(fd, &byte, 1, (off_t)offset), 1);
}

TEST(values_are_the_same_with_a_cache_of_any_size)
{
    manifest *pack = new_pack();
    const size_t sizes[] = {0, KIB, BLOCK_BYTES, 3 * BLOCK_BYTES, GIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        cursor position = cursor_over(block_cache_new(pack, sizes[i]));
        assert_int_equal(count_errors(&position) + count_errors(&position), 0);
        cursor_close(&position);
    }
    manifest_free(pack);
}

TEST(a_piece_that_changes_after_its_block_was_checked_is_an_error)
{
    manifest *pack = new_pack();
    /* Room for the checksums of every block's pieces, but for no block. */
    cursor position = cursor_over(block_cache_new(pack, BLOCK_BYTES));
    assert_int_equal(count_errors(&position), 0);

    file_path path;
    assert_ok(file_path_join(&path, pack->data_folder, pack->files->name, NULL));
    const int fd = open(path.text, O_RDWR | O_CLOEXEC);
    const batch_column *texts = &position.in.index->columns[FIELD_INSTRUCTION];
    const uint64_t first = pack->files->head_bytes + texts->offset;
    for (uint64_t offset = first; offset < first + texts->rows; offset += 4099) {
        flip_byte(fd, offset);
        /* Only the samples that share the piece are lost, not all that share the block. */
        assert_in_range(count_errors(&position), 1, 40);
        flip_byte(fd, offset);
    }
    assert_int_equal(count_errors(&position), 0);
    assert_int_equal(ftruncate(fd, (off_t)(first + texts->rows / 2)), 0);
    assert_true(count_errors(&position) > SAMPLES / 3);
    close(fd);
    cursor_close(&position);
    manifest_free(pack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(values_are_the_same_with_a_cache_of_any_size),
        SCRATCH_TEST(a_piece_that_changes_after_its_block_was_checked_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
