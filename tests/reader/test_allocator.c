#include <pthread.h>
#include <stdlib.h>

#include "support/fixture.h"

enum { MAX_LIVE = 64 };

typedef struct ledger {
    struct {
        void *data;
        size_t bytes;
    } live[MAX_LIVE];
    int allocations, releases;
    int failing; /* the allocation with this number, counted from 1 */
    bool misused;
    pthread_t thread;
} ledger;

static size_t position_of(const ledger *book, const void *data)
{
    size_t position = 0;
    while (position < MAX_LIVE && book->live[position].data != data)
        position++;
    return position;
}

static void *allocate(void *context, size_t bytes)
{
    ledger *book = context;
    const size_t position = position_of(book, NULL);
    book->misused |= !pthread_equal(book->thread, pthread_self()) || position == MAX_LIVE;
    if (--book->failing == 0 || book->misused)
        return NULL;
    book->allocations++;
    book->live[position].bytes = bytes;
    return book->live[position].data = memset(malloc(bytes), 0xAB, bytes);
}

static void release(void *context, void *data, size_t bytes)
{
    ledger *book = context;
    const size_t position = position_of(book, data);
    book->misused |= !pthread_equal(book->thread, pthread_self()) || position == MAX_LIVE ||
                     book->live[position].bytes != bytes;
    if (book->misused)
        return;
    book->releases++;
    book->live[position].data = NULL;
    free(data);
}

static navpack_reader *open_with(ledger *book)
{
    navpack_reader_options options = default_options();
    options.allocator = (navpack_allocator){allocate, release, book};
    book->thread = pthread_self();
    return open_train(RAW_PACK, &options);
}

static void assert_settled(const ledger *book)
{
    assert_false(book->misused);
    assert_int_equal(book->releases, book->allocations);
}

TEST(batches_lie_in_the_callers_memory_and_may_outlive_the_reader)
{
    ledger book = {0};
    navpack_batch *batches[STEPS];
    navpack_reader *reader = open_with(&book);
    for (size_t i = 0; i < STEPS; i++)
        batches[i] = next_batch(reader);
    navpack_reader_close(reader);
    assert_int_equal(book.allocations - book.releases, 2 * STEPS);
    for (size_t i = 0; i < STEPS; i++) {
        const void *maps =
            tensor_data(batches[i], "input_image", NAVPACK_UINT8, SHAPE(SIDE, SIDE, CHANNELS));
        const void *masks = tensor_data(batches[i], "path_state", NAVPACK_UINT8, SHAPE(SIDE, SIDE));
        assert_true(position_of(&book, maps) < MAX_LIVE && position_of(&book, masks) < MAX_LIVE);
        assert_pictures(batches[i]);
        navpack_batch_release(batches[i]);
    }
    assert_settled(&book);
}

TEST(a_refused_allocation_loses_no_batch_and_no_memory)
{
    for (int failing = 1; failing <= 2 * STEPS; failing++) {
        ledger book = {.failing = failing};
        navpack_reader *reader = open_with(&book);
        for (int64_t step = 0; step < STEPS; step++) {
            navpack_batch *batch;
            const navpack_status status = navpack_reader_next(reader, &batch, NULL);
            if (status != NAVPACK_OK) {
                assert_status(status, NAVPACK_ERROR_MEMORY);
                batch = next_batch(reader);
            }
            assert_int_equal(batch_indices(batch)[0], step * BATCH);
            navpack_batch_release(batch);
        }
        navpack_reader_close(reader);
        assert_true(book.failing <= 0);
        assert_settled(&book);
    }
}

TEST(half_an_allocator_is_refused)
{
    navpack_reader *reader;
    navpack_error error;
    navpack_reader_options options = default_options();
    options.allocator.allocate = allocate;
    assert_status(navpack_reader_open(&reader, RAW_PACK, "train", &options, &error),
                  NAVPACK_ERROR_USAGE);
    assert_mentions(&error, "allocator");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_lie_in_the_callers_memory_and_may_outlive_the_reader),
        cmocka_unit_test(a_refused_allocation_loses_no_batch_and_no_memory),
        cmocka_unit_test(half_an_allocator_is_refused),
    };
    return cmocka_run_group_tests(tests, fixture_load, fixture_unload);
}
