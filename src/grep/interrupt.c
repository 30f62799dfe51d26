#include "grep/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/memory.h"

/* A signal handler has no other way to reach the program. */
static atomic_int caught;
static int wake_up[2];

static void note_signal(int number)
{
    int saved = errno;
    caught = number;
    descriptor_write(wake_up[1], span_make("", 1));
    errno = saved;
}

int interrupt_catch(void)
{
    if (pipe(wake_up) != 0)
        return -1;
    static const int numbers[] = {SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = note_signal,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        /* A job that a shell put in the background must go on ignoring the keyboard. */
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    return wake_up[0];
}

int interrupt_caught(void)
{
    return caught;
}

_Noreturn void interrupt_end_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number); /* the signal is blocked */
}
