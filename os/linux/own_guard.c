/* A guard that is soak's own program, in a session of its own. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/clock.h"
#include "os/entry.h"

static const double POLL_SECONDS = 0.005;

static int spawn(OsGuard *guard, const Strings *arguments, int input, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    const int failure =
        posix_spawn(&guard->pid, "/proc/self/exe", &files, &attributes, arguments->items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

bool os_guard_start(OsGuard *guard, const Strings *arguments, Error *error)
{
    int lifeline[2] = {-1, -1}, word[2] = {-1, -1};
    *guard = (OsGuard){0};
    const int failure = pipe2(lifeline, O_CLOEXEC) == 0 && pipe2(word, O_CLOEXEC) == 0
                            ? spawn(guard, arguments, lifeline[0], word[1])
                            : errno;
    close(lifeline[0]);
    close(word[1]);
    guard->lifeline = lifeline[1], guard->word = word[0];
    return !failure || error_system(error, "cannot start a guard: %s", strerror(failure));
}

void os_guard_dismiss(OsGuard *guard, double seconds)
{
    os_close(&guard->lifeline);
    os_close(&guard->word);
    for (const double end = os_seconds() + seconds;
         guard->pid > 0 && waitpid(guard->pid, NULL, WNOHANG) == 0 && os_seconds() < end;)
        os_sleep(POLL_SECONDS);
    guard->pid = 0;
}

/* So `killall soak` does not reach it. */
void os_guard_begin(void)
{
    prctl(PR_SET_NAME, "soak-guard");
}

void os_guard_report(void)
{
    const int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nothing, STDOUT_FILENO);
    close(nothing);
}

void os_guard_await_dismissal(void)
{
    for (char ignored; read(STDIN_FILENO, &ignored, 1) > 0;)
        continue;
}
