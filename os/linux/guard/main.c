/* soak-guard: see os/linux/guard_protocol.h. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "os/clock.h"
#include "os/linux/guard_protocol.h"
#include "os/linux/linux.h"

static const double ORPHAN_GRACE_SECONDS = 1;
enum { KILL_AGAIN_MS = 20 };

typedef struct {
    int socket;
    pid_t command;   /* 0 once reaped */
    double kill_at;  /* 0 until the tree must go */
    int last_status; /* of the latest orphan to end, if the command did not end later */
    bool last_was_daemon;
} Guard;

static void report(const Guard *guard, GuardTopic topic, int value)
{
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    const double seconds = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6;
    const GuardMessage message = {(int32_t)topic, value, seconds};
    send(guard->socket, &message, sizeof message, MSG_NOSIGNAL);
}

static void take_over_variables(void)
{
    Strings given = {0};
    for (char *const *variable = environ; *variable; variable++)
        if (string_starts(*variable, GUARD_VARIABLE_PREFIX))
            strings_add(&given, *variable);
    for (size_t i = 0; i < given.count; i++) {
        char *value = given.items[i];
        const char *name = strsep(&value, "=");
        unsetenv(name);
        setenv(name + strlen(GUARD_VARIABLE_PREFIX), value ? value : "", true);
    }
    strings_free(&given);
}

/* Returns the pid once the command has been executed, or minus errno. */
static int start(const char *directory, char **words)
{
    int failure[2], code = 0;
    const pid_t child = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return -errno;
    if (child == 0) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* in case the guard is killed along with soak */
        take_over_variables();
        if (!*directory || chdir(directory) == 0)
            execvp(words[0], words);
        code = errno;
        _exit(write(failure[1], &code, sizeof code) < 0 ? 126 : 127);
    }
    close(failure[1]);
    const bool failed = read(failure[0], &code, sizeof code) > 0;
    close(failure[0]);
    return failed ? -code : child;
}

static void obey(Guard *guard)
{
    GuardMessage order;
    if (recv(guard->socket, &order, sizeof order, 0) != sizeof order) { /* soak has died */
        close(guard->socket);
        guard->socket = -1;
        guard->kill_at = os_seconds() + ORPHAN_GRACE_SECONDS;
        signal_descendants(getpid(), SIGTERM);
    } else if (order.value == SIGKILL) {
        guard->kill_at = os_seconds();
    } else if (order.topic == GUARD_SIGNAL_COMMAND && guard->command) {
        kill(guard->command, order.value);
    } else if (order.topic == GUARD_SIGNAL_COMMAND) { /* a daemon's workers are its own concern */
        signal_children(getpid(), order.value);
    } else {
        signal_descendants(getpid(), order.value);
    }
}

/* As waitpid, but it first asks whether the child had left the guard's session. */
static pid_t reap_one(int *status, bool *was_daemon)
{
    siginfo_t ended = {0};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
        return -1;
    if (!ended.si_pid)
        return 0;
    *was_daemon = getsid(ended.si_pid) != getsid(0);
    return waitpid(ended.si_pid, status, 0);
}

/* False once no child is left. */
static bool reap(Guard *guard)
{
    pid_t child;
    for (int status; (child = reap_one(&status, &guard->last_was_daemon)) > 0;) {
        guard->last_status = child == guard->command ? 0 : status;
        if (child == guard->command) {
            guard->command = 0;
            guard->last_was_daemon = false;
            report(guard, GUARD_EXITED, status);
        } else if (os_exit_is_crash(exit_of_status(status))) {
            report(guard, GUARD_CRASHED, status);
        } else if (!guard->kill_at && guard->last_was_daemon && WIFSIGNALED(status) &&
                   WTERMSIG(status) == SIGKILL) {
            report(guard, GUARD_DAEMON_KILLED, status);
        }
    }
    return child == 0;
}

int main(int argc, char **argv)
{
    if (argc < 5) {
        fputs("soak-guard is started by soak. Try: soak watch -- COMMAND\n", stderr);
        return 2;
    }
    Guard guard = {.socket = (int)strtol(argv[1], NULL, 10)};
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    const int children = signalfd(-1, &signals, SFD_CLOEXEC);
    fcntl(guard.socket, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    const int started = start(argv[3], argv + 4);
    guard.command = started > 0 ? started : 0;
    /* The command stays in soak's process group, so the terminal treats them as one job. */
    setpgid(0, 0);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
    report(&guard, GUARD_STARTED, started);

    while (reap(&guard)) {
        /* Again and again, since a process may fork as it is killed. */
        if (guard.kill_at > 0 && os_seconds() >= guard.kill_at)
            signal_descendants(getpid(), SIGKILL);
        struct pollfd events[] = {{guard.socket, POLLIN, 0}, {children, POLLIN, 0}};
        poll(events, 2, guard.kill_at > 0 ? KILL_AGAIN_MS : -1);
        struct signalfd_siginfo info;
        if (events[1].revents && read(children, &info, sizeof info) < 0)
            break;
        if (events[0].revents)
            obey(&guard);
    }
    report(&guard, guard.last_was_daemon ? GUARD_EMPTY_AFTER_DAEMON : GUARD_EMPTY,
           guard.last_status);
    /* soak hangs up once it is done with the folder, or by dying. */
    for (GuardMessage ignored; recv(guard.socket, &ignored, sizeof ignored, 0) > 0;)
        continue;
    remove_tree(argv[2]);
    return 0;
}
