/* A job is the descendants of one soak-guard. See guard_protocol.h. */
#include "os/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/clock.h"
#include "os/linux/guard_protocol.h"
#include "os/linux/linux.h"
#include "os/self.h"

/* Every process of a job inherits this variable, by which it is found should the guard be killed.
 */
#define MARK_VARIABLE "SOAK_JOB"

enum { STRAY_ROUNDS = 50 };
static const double STRAY_ROUND_SECONDS = 0.02;

struct OsJob {
    pid_t guard, command;
    OsHandle socket;
    bool over; /* the guard has sent its last message */
    char *mark;
};

static Strings guard_words(const OsLaunch *launch, OsHandle socket)
{
    const char *const shell[] = {"/bin/sh", "-c", launch->shell_line, NULL};
    Strings words = {0};
    strings_take(&words, os_install_path("soak-guard"));
    strings_take(&words, string_printf("%d", (int)socket));
    strings_add(&words, launch->scratch ? launch->scratch : "");
    strings_add(&words, launch->directory ? launch->directory : "");
    for (const char *const *word = launch->shell_line ? shell : launch->words; *word; word++)
        strings_add(&words, *word);
    return words;
}

static Strings guard_environment(const OsLaunch *launch, const char *mark)
{
    Strings variables = {0};
    for (char *const *variable = environ; *variable; variable++)
        strings_add(&variables, *variable);
    for (size_t i = 0; launch->environment && i < launch->environment->count; i++) {
        const Pair *pair = &launch->environment->items[i];
        strings_take(&variables,
                     string_printf(GUARD_VARIABLE_PREFIX "%s=%s", pair->key, pair->value));
    }
    strings_take(&variables, string_printf(GUARD_VARIABLE_PREFIX "%s", mark));
    return variables;
}

/* The guard finds its end of the socket under the number of soak's, which it has no use for. Before
 * glibc 2.29, a descriptor cannot be passed on under its own. Returns an errno, or 0. */
static int spawn_guard(OsJob *job, const OsLaunch *launch, int guards_end)
{
    Strings words = guard_words(launch, job->socket);
    Strings variables = guard_environment(launch, job->mark);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, guards_end, (int)job->socket);
    for (int fd = 0; fd < OS_STREAMS; fd++) {
        if (launch->streams[fd] == OS_NO_HANDLE)
            posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
        else if (launch->streams[fd] != fd)
            posix_spawn_file_actions_adddup2(&files, (int)launch->streams[fd], fd);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, launch->apart ? POSIX_SPAWN_SETPGROUP : 0);
    const int failure =
        posix_spawn(&job->guard, words.items[0], &files, &attributes, words.items, variables.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    strings_free(&words);
    strings_free(&variables);
    return failure;
}

static bool start(OsJob *job, const OsLaunch *launch, Error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_system(error, "cannot make a socket: %s", strerror(errno));
    job->socket = ends[0];
    const int failure = spawn_guard(job, launch, ends[1]);
    close(ends[1]);
    GuardMessage first;
    if (failure || recv(ends[0], &first, sizeof first, 0) != sizeof first)
        return error_system(error, "cannot start soak-guard: %s. Build or install soak again.",
                            strerror(failure ? failure : EPIPE));
    job->command = first.value;
    return first.value > 0 ||
           error_input(error, "cannot run '%s': %s. Check its name and the PATH.",
                       launch->shell_line ? "sh" : launch->words[0], strerror(-first.value));
}

OsJob *os_job_start(const OsLaunch *launch, Error *error)
{
    uint64_t unique;
    os_random(&unique, sizeof unique);
    OsJob *job = memory_new(1, sizeof *job);
    job->socket = OS_NO_HANDLE;
    job->mark = string_printf(MARK_VARIABLE "=%016" PRIx64, unique);
    if (start(job, launch, error))
        return job;
    os_job_close(job);
    return NULL;
}

void os_job_close(OsJob *job)
{
    if (!job)
        return;
    os_job_kill(job);
    os_close(&job->socket);
    if (job->guard > 0)
        waitpid(job->guard, NULL, 0);
    free(job->mark);
    free(job);
}

OsHandle os_job_handle(const OsJob *job)
{
    return job && !job->over ? job->socket : OS_NO_HANDLE;
}

bool os_job_next_news(OsJob *job, OsJobNews *news)
{
    static const OsJobTopic TOPICS[] = {[GUARD_EXITED] = OS_JOB_COMMAND_EXITED,
                                        [GUARD_CRASHED] = OS_JOB_ORPHAN_CRASHED,
                                        [GUARD_DAEMON_KILLED] = OS_JOB_DAEMON_KILLED,
                                        [GUARD_EMPTY] = OS_JOB_EMPTY,
                                        [GUARD_EMPTY_AFTER_DAEMON] = OS_JOB_EMPTY_AFTER_DAEMON};
    if (!job || job->over)
        return false;
    GuardMessage message;
    const ssize_t length = recv((int)job->socket, &message, sizeof message, MSG_DONTWAIT);
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    *news =
        length == sizeof message
            ? (OsJobNews){TOPICS[message.topic], exit_of_status(message.value), message.cpu_seconds}
            : (OsJobNews){OS_JOB_LOST, UNKNOWN_EXIT};
    job->over = news->topic == OS_JOB_EMPTY || news->topic == OS_JOB_EMPTY_AFTER_DAEMON ||
                news->topic == OS_JOB_LOST;
    return true;
}

static void order(const OsJob *job, GuardTopic topic, int signal)
{
    const GuardMessage message = {(int32_t)topic, signal, 0};
    if (!job || job->guard <= 0)
        return;
    send((int)job->socket, &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT);
    kill(job->guard, SIGCONT); /* someone may have stopped it */
}

void os_job_pass_on(const OsJob *job, OsSignal signal)
{
    order(job, GUARD_SIGNAL_COMMAND, signal_number(signal));
}

void os_job_ask_to_end(const OsJob *job)
{
    order(job, GUARD_SIGNAL_ALL, SIGTERM);
}

void os_job_kill(const OsJob *job)
{
    order(job, GUARD_SIGNAL_ALL, SIGKILL);
}

typedef struct {
    const OsJob *job;
    const OsProcess *known;
    size_t known_count, found;
} Hunt;

static bool is_stray(const Hunt *hunt, const OsProcess *process)
{
    for (size_t i = 0; i < hunt->known_count; i++)
        if (hunt->known[i].pid == process->pid && hunt->known[i].started == process->started)
            return true;
    char *variables = proc_read("/proc/%d/environ", process->reader);
    const char *variable = variables;
    while (*variable && strcmp(variable, hunt->job->mark) != 0)
        variable += strlen(variable) + 1;
    const bool marked = *variable != '\0';
    free(variables);
    return marked;
}

/* It is stopped first, so that it can make no child that would be missed. */
static void kill_if_stray(OsPid pid, void *context)
{
    Hunt *hunt = context;
    OsProcess process;
    if (!os_process_find(pid, &process) || process.zombie || !is_stray(hunt, &process) ||
        kill(pid, SIGSTOP) != 0)
        return;
    signal_descendants(pid, SIGKILL);
    kill(pid, SIGKILL);
    hunt->found++;
}

void os_job_kill_strays(const OsJob *job, const OsProcess *known, size_t count)
{
    Hunt hunt = {job, known, count, 1};
    for (int round = 0; round < STRAY_ROUNDS && hunt.found; round++) {
        os_sleep(round ? STRAY_ROUND_SECONDS : 0);
        hunt.found = 0;
        os_each_process(kill_if_stray, &hunt);
    }
}

OsPid os_job_command(const OsJob *job)
{
    return job->command;
}

bool os_job_has_only_daemons(const OsJob *job)
{
    return descendants_have_detached(job->guard);
}

bool os_job_hangs_at_interrupt(const OsJob *job)
{
    (void)job;
    return false;
}

OsPid os_job_guard(const OsJob *job)
{
    return job->guard;
}
