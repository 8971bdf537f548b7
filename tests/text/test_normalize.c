#include "support/check.h"
#include "text/unicode.h"

#define ACUTE "\xcc\x81"     /* class 230 */
#define GRAVE "\xcc\x80"     /* class 230 */
#define DOT_BELOW "\xcc\xa3" /* class 220 */

static void repeat(buffer *out, const char *text, size_t times)
{
    for (size_t i = 0; i < times; i++)
        buffer_put(out, text);
}

static void check_run(void (*put)(buffer *, span), const char *start, size_t times)
{
    buffer text = {0}, expected = {0}, found = {0};
    buffer_put(&text, "a");
    repeat(&text, ACUTE DOT_BELOW GRAVE, times);
    buffer_put(&expected, start);
    repeat(&expected, DOT_BELOW, times - 1);
    repeat(&expected, ACUTE GRAVE, times);
    put(&found, buffer_span(&text));
    assert_true(strcmp(buffer_text(&found), buffer_text(&expected)) == 0);
    buffer_free(&text);
    buffer_free(&expected);
    buffer_free(&found);
}

/* In quadratic time, the last would take hours. */
TEST(accents_are_sorted_by_class_and_otherwise_keep_their_order)
{
    const size_t times[] = {1, 5, 6, MIB};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        check_run(unicode_put_decomposed, "a" DOT_BELOW, times[i]);
        check_run(unicode_put_composed, "\xe1\xba\xa1", times[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accents_are_sorted_by_class_and_otherwise_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
