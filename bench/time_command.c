/* Runs a command and reports its time and peak memory. A child's peak starts from its parent's
 * size, so the parent has to be a small program like this one. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: time_command PROGRAM [ARGUMENT...]");
    const double start = seconds_now();
    const pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        err(127, "%s", argv[1]);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        err(1, "%s", argv[1]);
    if (!WIFEXITED(status))
        errx(1, "%s ended on signal %d", argv[1], WTERMSIG(status));
    if (WEXITSTATUS(status) == 0)
        printf("{\"seconds\": %f, \"peak_mib\": %f}\n", seconds_now() - start,
               (double)usage.ru_maxrss / 1024);
    return WEXITSTATUS(status);
}
