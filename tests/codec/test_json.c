#include <cJSON.h>
#include <errno.h>

#include "codec/json.h"
#include "support/check.h"

static int allocations_left;

static void *failing_malloc(size_t size)
{
    if (allocations_left-- > 0)
        return malloc(size);
    errno = ENOMEM;
    return NULL;
}

static navpack_status parse(const char *text)
{
    arena memory = {0};
    const value *root;
    const navpack_status status = json_parse(span_of(text), JSON_START, &memory, &root, NULL);
    arena_free(&memory);
    return status;
}

/* A data error would make --skip-bad drop a valid record. */
TEST(running_out_of_memory_is_not_a_syntax_error)
{
    cJSON_InitHooks(&(cJSON_Hooks){failing_malloc, free});
    int failures = 0;
    for (;; failures++) {
        allocations_left = failures;
        const navpack_status status = parse("{\"id\": \"a\", \"path\": [1, 2]}");
        if (status == NAVPACK_OK)
            break;
        assert_status(status, NAVPACK_ERROR_MEMORY);
    }
    cJSON_InitHooks(NULL);
    assert_true(failures > 0);
}

TEST(an_earlier_failed_allocation_does_not_hide_a_syntax_error)
{
    errno = ENOMEM;
    assert_status(parse("{\"id\" 1}"), NAVPACK_ERROR_DATA);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_out_of_memory_is_not_a_syntax_error),
        cmocka_unit_test(an_earlier_failed_allocation_does_not_hide_a_syntax_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
