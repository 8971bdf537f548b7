#include "os/interrupt.h"

#include <signal.h>
#include <sys/time.h>

enum { GRACE_MICROSECONDS = 700000 };

static volatile sig_atomic_t caught_signal;

static void on_grace_over(int number)
{
    (void)number;
    raise(caught_signal);
}

/* A build that is blocked on slow storage may not notice the signal. A build can safely be killed
 * at any point, so a timer raises the signal again after a grace period. By then SA_RESETHAND has
 * restored the default action, which ends the process. */
static void on_signal(int number)
{
    caught_signal = number;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_grace_over}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = GRACE_MICROSECONDS}, NULL);
}

/* If the signal was inherited as ignored, as in a shell's background jobs, it stays ignored. */
static void catch_signal(int number)
{
    struct sigaction previous,
        action = {.sa_handler = on_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    if (sigaction(number, NULL, &previous) == 0 && previous.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

void interrupt_catch(void)
{
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
}

bool interrupt_received(void)
{
    return caught_signal != 0;
}

void interrupt_raise(void)
{
    if (caught_signal)
        raise(caught_signal);
}

void interrupt_ignore_file_size_limit(void)
{
    signal(SIGXFSZ, SIG_IGN);
}
