/* A JVM listens on /tmp/.java_pidPID once it has had a SIGQUIT while /tmp/.attach_pidPID is there.
 * Without that file the signal makes it print its threads, and without a handler it kills it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/jvm.h"
#include "os/linux/linux.h"

static const double LONGEST_OPENING_SECONDS = 60;

typedef struct {
    long own_pid; /* as it knows itself, in its namespace */
    uid_t user;
    bool handles_quit;
} Identity;

static Identity identity_of(const OsProcess *process)
{
    char *status = proc_read("/proc/%d/status", process->pid);
    const char *caught = strstr(status, "\nSigCgt:"), *users = strstr(status, "\nUid:");
    Identity identity = {
        process->pid, users ? (uid_t)strtoul(users + strlen("\nUid:"), NULL, 10) : 0,
        caught && strtoull(caught + strlen("\nSigCgt:"), NULL, 16) >> (SIGQUIT - 1) & 1};
    for (char *at = strstr(status, "\nNSpid:");
         at && (at = strpbrk(at + 1, "\t\n")) && *at == '\t';)
        identity.own_pid = strtol(at, NULL, 10);
    free(status);
    return identity;
}

/* OS_NO_HANDLE, with errno set, if it cannot connect. */
static OsHandle dial(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    OsHandle line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connect((int)line, (const struct sockaddr *)&address, sizeof address) != 0) {
        const int cause = errno;
        os_close(&line);
        errno = cause;
    }
    return line;
}

static char *socket_of(const OsProcess *process, Identity identity)
{
    return string_printf("/proc/%d/root/tmp/.java_pid%ld", process->reader, identity.own_pid);
}

/* Anyone may make a socket in /tmp, so it counts only if the JVM itself is at its other end. */
static OsHandle connect_to(const OsProcess *process, Identity identity)
{
    char *path = socket_of(process, identity);
    OsHandle line = dial(path);
    free(path);
    struct ucred peer;
    if (getsockopt((int)line, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.pid != process->pid)
        os_close(&line);
    return line;
}

/* A program that embeds a JVM, or one with -Xrs, may have a handler of its own. */
static bool quit_goes_to_hotspot(const OsProcess *process, Identity identity)
{
    char *name = os_process_name(process->pid), *words = os_process_command_line(process->pid);
    const bool is_plain = string_equal(name, "java") && !strstr(words, "-Xrs") &&
                          !strstr(words, "ReduceSignalUsage") &&
                          !strstr(words, "+DisableAttachMechanism");
    free(name);
    free(words);
    return is_plain && identity.handles_quit;
}

static bool knock(OsJvmDoor *door, const OsProcess *process, Identity identity)
{
    if (!quit_goes_to_hotspot(process, identity))
        return false;
    /* By its folder's real path, which outlasts the process, unless that is another namespace's. */
    struct stat ours, theirs;
    char *folder = string_printf("/proc/%d/root/tmp", process->reader);
    const bool is_shared = stat("/tmp", &ours) == 0 && stat(folder, &theirs) == 0 &&
                           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    char *path = string_printf("%s/.attach_pid%ld", is_shared ? "/tmp" : folder, identity.own_pid);
    free(folder);
    OsHandle file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) {
        free(path);
        return false;
    }
    door->knock = path;
    door->socket = is_shared ? string_printf("/tmp/.java_pid%ld", identity.own_pid) : NULL;
    door->knocked_at = os_seconds();
    const bool is_the_jvms =
        identity.user == geteuid() || fchown((int)file, identity.user, (gid_t)-1) == 0;
    os_close(&file);
    return is_the_jvms && kill(process->pid, SIGQUIT) == 0;
}

static OsJvmAnswer converse(OsHandle line, OsJvmRequest *request)
{
    Text words = {0}; /* the protocol's version, and an operation with three arguments */
    text_printf(&words, "1%c%s%c", 0, request->operation, 0);
    for (size_t i = 0; i < COUNT_OF(request->arguments); i++)
        text_printf(&words, "%s%c", request->arguments[i] ? request->arguments[i] : "", 0);
    const bool is_sent =
        send((int)line, words.data, words.length, MSG_NOSIGNAL) == (ssize_t)words.length;
    text_free(&words);
    size_t length = 0;
    for (ssize_t more = is_sent; more > 0 && length + 1 < sizeof request->reply;) {
        if (!os_wait(&(OsWait){line}, 1, request->seconds))
            return OS_JVM_SLOW;
        more = read((int)line, request->reply + length, sizeof request->reply - 1 - length);
        length += more > 0 ? (size_t)more : 0;
    }
    request->reply[length] = '\0';
    return *request->reply == '0' ? OS_JVM_DONE : OS_JVM_REFUSED;
}

static void stop_knocking(OsJvmDoor *door)
{
    if (door->knock)
        unlink(door->knock);
    free(door->knock);
    door->knock = NULL;
}

/* It knocks once only: a JVM that is listening already would take the signal as a wish for its
 * threads. */
OsJvmAnswer os_jvm_ask(OsJvmDoor *door, const OsProcess *process, OsJvmRequest *request)
{
    const Identity identity = identity_of(process);
    OsHandle line = connect_to(process, identity);
    const bool is_first = !door->has_knocked;
    door->has_knocked = true;
    if (line == OS_NO_HANDLE) {
        const bool is_opening =
            is_first ? knock(door, process, identity)
                     : door->knock && os_seconds() < door->knocked_at + LONGEST_OPENING_SECONDS;
        return is_opening ? OS_JVM_NOT_YET : OS_JVM_REFUSED;
    }
    door->was_opened = door->was_opened || door->knock;
    stop_knocking(door);
    const OsJvmAnswer answer = converse(line, request);
    os_close(&line);
    return answer;
}

void os_jvm_door_remove(OsJvmDoor *door, const OsProcess *process)
{
    char *path = socket_of(process, identity_of(process));
    if (door->was_opened)
        unlink(path);
    free(path);
}

static bool is_abandoned(const char *path)
{
    OsHandle line = dial(path);
    const bool is_refused = line == OS_NO_HANDLE && errno == ECONNREFUSED;
    os_close(&line);
    return is_refused;
}

void os_jvm_door_close(OsJvmDoor *door)
{
    stop_knocking(door);
    if (door->socket && is_abandoned(door->socket))
        unlink(door->socket);
    free(door->socket);
    door->socket = NULL;
}
