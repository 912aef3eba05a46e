#include "os/signals.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/linux/linux.h"

static const int NUMBERS[OS_SIGNAL_COUNT] = {
    [OS_SIGNAL_INTERRUPT] = SIGINT,    [OS_SIGNAL_QUIT] = SIGQUIT,
    [OS_SIGNAL_TERMINATE] = SIGTERM,   [OS_SIGNAL_HANG_UP] = SIGHUP,
    [OS_SIGNAL_BROKEN_PIPE] = SIGPIPE, [OS_SIGNAL_USER_1] = SIGUSR1,
    [OS_SIGNAL_USER_2] = SIGUSR2,
};

int signal_number(OsSignal signal)
{
    return NUMBERS[signal];
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static sigset_t caught_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ); /* only so that it does not end soak */
    for (OsSignal signal = 1; signal < OS_SIGNAL_COUNT; signal++)
        if (signal != OS_SIGNAL_HANG_UP || !is_ignored(SIGHUP)) /* as under nohup */
            sigaddset(&signals, NUMBERS[signal]);
    return signals;
}

bool os_signals_catch(OsHandle *queue, Error *error)
{
    const sigset_t signals = caught_signals();
    *queue = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (*queue < 0)
        return error_system(error, "cannot catch signals: %s. Raise ulimit -n.", strerror(errno));
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return true;
}

bool os_signals_next(OsHandle queue, OsCaught *caught)
{
    for (struct signalfd_siginfo info; read((int)queue, &info, sizeof info) == sizeof info;) {
        for (OsSignal signal = 1; signal < OS_SIGNAL_COUNT; signal++) {
            if (NUMBERS[signal] == (int)info.ssi_signo) {
                *caught =
                    (OsCaught){signal, info.ssi_code == SI_KERNEL, is_ignored(NUMBERS[signal])};
                return true;
            }
        }
    }
    return false;
}

void os_signals_ignore_broken_pipes(void)
{
    signal(SIGPIPE, SIG_IGN);
}

void os_signals_release(OsHandle *queue)
{
    const sigset_t signals = caught_signals();
    os_close(queue);
    os_signals_ignore_broken_pipes();
    signal(SIGXFSZ, SIG_IGN);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

void os_signals_end_by(OsSignal reason)
{
    signal(NUMBERS[reason], SIG_DFL);
    raise(NUMBERS[reason]);
}

Exit exit_of_status(int wait_status)
{
    return WIFEXITED(wait_status) ? (Exit){WEXITSTATUS(wait_status), NAN}
                                  : (Exit){NAN, WTERMSIG(wait_status)};
}

/* A shell or a JVM tells of a signal by exiting with 128 more than its number. */
double os_exit_signal(Exit exit)
{
    return exit.code > 128 ? exit.code - 128 : exit.signal;
}

static bool ended_by(Exit exit, const int *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (os_exit_signal(exit) == numbers[i])
            return true;
    return false;
}

bool os_exit_is_crash(Exit exit)
{
    static const int CRASHES[] = {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE, SIGSYS, SIGTRAP};
    return ended_by(exit, CRASHES, COUNT_OF(CRASHES));
}

bool os_exit_is_fault(Exit exit)
{
    static const int FAULTS[] = {SIGSEGV, SIGBUS};
    return ended_by(exit, FAULTS, COUNT_OF(FAULTS));
}

bool os_exit_was_asked_for(Exit exit)
{
    static const int REQUESTS[] = {SIGTERM, SIGINT, SIGHUP, SIGPIPE};
    return ended_by(exit, REQUESTS, COUNT_OF(REQUESTS));
}
