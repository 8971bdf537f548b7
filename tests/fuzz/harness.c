/* libFuzzer's entry point or, with REPLAY, a program that tries each file that it is given. */
#include "harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/checksum.h"
#include "os/file.h"
#include "os/folder.h"

static file_path scratch;

void fuzz_expect(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "expected that %s\n", promise);
    abort();
}

void fuzz_write(const char *name, span contents)
{
    int fd;
    unlink(name);
    fuzz_expect(file_create(name, &fd, NULL) == NAVPACK_OK &&
                    file_append(fd, name, contents, NULL) == NAVPACK_OK &&
                    file_finish(&fd, name, NULL) == NAVPACK_OK,
                "the scratch folder can be written");
}

void fuzz_touch(span bytes)
{
    checksum_block(bytes.data, bytes.size);
}

static void remove_scratch(void)
{
    folder_remove_tree(scratch.text, NULL, NULL, NULL);
}

static void enter_scratch(void)
{
    if (!*scratch.text) {
        const char *base = getenv("TMPDIR");
        fuzz_expect(file_path_join(&scratch, base ? base : "/tmp", "navpack-XXXXXX", NULL) ==
                            NAVPACK_OK &&
                        mkdtemp(scratch.text) && atexit(remove_scratch) == 0,
                    "a scratch folder can be made");
    }
    fuzz_expect(chdir(scratch.text) == 0, "the scratch folder can be entered");
}

static navpack_status try_input(span input, navpack_error *error)
{
    int home = open(".", O_RDONLY | O_CLOEXEC);
    *error = (navpack_error){0};
    enter_scratch();
    const navpack_status status = fuzz_one(input, error);
    fuzz_expect(home >= 0 && fchdir(home) == 0, "the working directory can be restored");
    file_close(&home);
    fuzz_expect(status == NAVPACK_OK || (*error->message && !strchr(error->message, '\n')),
                "a refusal has a message of one line");
    return status;
}

#ifdef REPLAY

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        navpack_error error;
        buffer input = {0};
        fuzz_expect(file_read(arguments[i], &input, NULL) == NAVPACK_OK, "the input can be read");
        puts(try_input(buffer_span(&input), &error) == NAVPACK_OK ? "accepted" : error.message);
        buffer_free(&input);
    }
    return 0;
}

#else

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    navpack_error error;
    try_input((span){data, size}, &error);
    return 0;
}

#endif
