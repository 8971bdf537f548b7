/* A temporary folder for one test. */
#ifndef SUPPORT_SCRATCH_H
#define SUPPORT_SCRATCH_H

/* Runs a test with a new, empty folder as the working directory. */
#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

int scratch_enter(void **state);
int scratch_leave(void **state);

/* Copies the files below `folder` to "copy". */
void scratch_copy(const char *folder);

#endif
