/* A mapped file that is cut short during a read does not end the process. */
#include <unistd.h>

#include "os/file.h"
#include "os/mapping.h"
#include "support/check.h"
#include "support/scratch.h"

enum { SIZE = 1 << 18 };

static void map_ones(mapping *out, const char *path)
{
    static uint8_t ones[SIZE];
    int fd;
    memset(ones, 1, sizeof ones);
    assert_ok(file_write(path, &(span){ones, sizeof ones}, 1, NULL));
    assert_ok(file_open(path, &fd, NULL, NULL));
    require(mapping_open(out, fd, SIZE, true));
    file_close(&fd);
}

static uint8_t last_byte(const mapping *mapped)
{
    return ((const volatile uint8_t *)mapped->bytes)[SIZE - 1];
}

TEST(a_file_that_is_cut_short_is_reported_lost_and_others_are_not)
{
    mapping cut, other;
    map_ones(&cut, "cut");
    map_ones(&other, "other");

    mapping_enter(&cut);
    assert_int_equal(last_byte(&cut), 1);
    assert_int_equal(truncate("cut", 0), 0);
    assert_int_equal(last_byte(&cut), 0);
    assert_false(mapping_leave(&cut));

    mapping_enter(&other);
    assert_int_equal(last_byte(&other), 1);
    assert_true(mapping_leave(&other));
    mapping_close(&cut);
    mapping_close(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_file_that_is_cut_short_is_reported_lost_and_others_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
