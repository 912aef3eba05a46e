/* Finding processes in /proc, and learning how they ended. */
#include "os/process.h"

#include <ctype.h>
#include <dirent.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/file.h"
#include "os/linux/linux.h"

enum {
    FORKED_WITHOUT_EXEC = 0x40, /* the kernel's PF_FORKNOEXEC */
    PIDFD_OPEN = 434,           /* the system call, which older headers do not name */
    LONGEST_TITLE = 78,
};

/* Visits the entries whose names are numbers. False if the folder cannot be read. */
static bool each_number(const char *path, OsPidVisitor *visit, void *context)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (isdigit((unsigned char)entry->d_name[0]))
            visit((OsPid)strtol(entry->d_name, NULL, 10), context);
    closedir(folder);
    return true;
}

static void each_thread(OsPid pid, OsPidVisitor *visit, void *context)
{
    char *path = string_printf("/proc/%d/task", pid);
    each_number(path, visit, context);
    free(path);
}

void os_each_process(OsPidVisitor *visit, void *context)
{
    each_number("/proc", visit, context);
}

static void choose_reader(OsPid thread, void *context)
{
    OsProcess *process = context;
    if (process->reader == process->pid)
        process->reader = thread;
}

/* `fields` is what follows the name in /proc/PID/stat. */
static void parse_stat(char *fields, OsProcess *process)
{
    enum { PARENT = 4, FLAGS = 9, USER = 14, SYSTEM, CHILD_USER, CHILD_SYSTEM };
    enum { THREADS = 20, START = 22, CODE_END = 27, STACK };
    const bool exited = fields[2] == 'Z' || fields[2] == 'X';
    process->stopped = fields[2] == 'T' || fields[2] == 't';
    uint64_t field[STACK + 1] = {0};
    fields += 3;
    for (size_t i = PARENT; i <= STACK; i++)
        field[i] = strtoull(fields, &fields, 10);
    const uint64_t ticks = field[USER] + field[SYSTEM] + field[CHILD_USER] + field[CHILD_SYSTEM];
    process->parent = (OsPid)field[PARENT];
    process->started = field[START];
    process->image = field[STACK] ? field[STACK] + field[CODE_END] : 0;
    process->threads = (uint32_t)field[THREADS];
    process->cpu_seconds = (double)ticks / (double)sysconf(_SC_CLK_TCK);
    process->zombie = exited && field[THREADS] <= 1;
    process->forked = (field[FLAGS] & FORKED_WITHOUT_EXEC) != 0;
    if (exited && !process->zombie)
        each_thread(process->pid, choose_reader, process);
}

bool os_process_find(OsPid pid, OsProcess *process)
{
    char *text = proc_read_kept(pid, PROC_STAT), *fields = strrchr(text, ')');
    const bool found = fields && strlen(fields) >= 4;
    *process = (OsProcess){.pid = pid, .reader = pid};
    if (found)
        parse_stat(fields, process);
    free(text);
    return found;
}

void os_processes_forget(void)
{
}

bool os_process_is_hidden(OsPid pid)
{
    (void)pid;
    return false;
}

bool os_lists_children(void)
{
    return access("/proc/thread-self/children", F_OK) == 0;
}

typedef struct {
    OsPid pid;
    OsPidVisitor *visit;
    void *context;
} ChildWalk;

static void visit_children_of(OsPid thread, void *context)
{
    const ChildWalk *walk = context;
    char *text = thread == walk->pid ? proc_read_kept(thread, PROC_CHILDREN)
                                     : proc_read("/proc/%d/task/%d/children", walk->pid, thread);
    char *rest = text;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;)
        walk->visit((OsPid)child, walk->context);
    free(text);
}

void os_process_each_child(const OsProcess *process, OsPidVisitor *visit, void *context)
{
    ChildWalk walk = {process->pid, visit, context};
    if (process->threads == 1)
        visit_children_of(process->pid, &walk);
    else /* a child is listed only under the thread that made it */
        each_thread(process->pid, visit_children_of, &walk);
}

typedef struct {
    OsProcess *items;
    size_t count;
} Family;

static bool family_has(const Family *family, OsPid pid)
{
    for (size_t i = 0; i < family->count; i++)
        if (family->items[i].pid == pid)
            return true;
    return false;
}

static void add_if_child(OsPid pid, void *context)
{
    Family *family = context;
    OsProcess process;
    if (!family_has(family, pid) && os_process_find(pid, &process) &&
        family_has(family, process.parent))
        APPEND(family->items, family->count, process);
}

/* The root comes first. */
static Family family_of(OsPid root)
{
    Family family = {0};
    OsProcess next;
    if (os_process_find(root, &next))
        APPEND(family.items, family.count, next);
    const bool listed = os_lists_children();
    for (size_t i = 0; listed && i < family.count; i++) {
        next = family.items[i]; /* the array may move */
        os_process_each_child(&next, add_if_child, &family);
    }
    for (size_t before = 0; !listed && before != family.count;) {
        before = family.count;
        os_each_process(add_if_child, &family);
    }
    return family;
}

void signal_descendants(OsPid root, int signal)
{
    const Family family = family_of(root);
    for (size_t i = 1; i < family.count; i++) {
        kill(family.items[i].pid, signal);
        kill(family.items[i].pid, SIGCONT); /* a stopped process could not act on it */
    }
    free(family.items);
}

void signal_children(OsPid parent, int signal)
{
    const Family family = family_of(parent);
    for (size_t i = 1; i < family.count; i++)
        if (family.items[i].parent == parent)
            kill(family.items[i].pid, signal);
    free(family.items);
}

bool descendants_have_detached(OsPid root)
{
    const Family family = family_of(root);
    bool all = family.count > 1;
    const pid_t own = getsid(root);
    for (size_t i = 1; all && i < family.count; i++) {
        const pid_t session = getsid(family.items[i].pid);
        all = session > 0 && session != own;
    }
    free(family.items);
    return all;
}

static void count_one(OsPid number, void *count)
{
    (void)number;
    ++*(double *)count;
}

double os_process_count_descriptors(const OsProcess *process)
{
    char *path = string_printf("/proc/%d/fd", process->reader);
    struct stat about; /* since Linux 6.2, the folder's size is its count */
    double count = stat(path, &about) == 0 ? (double)about.st_size : 0;
    const bool known = count > 0 || each_number(path, count_one, &count);
    free(path);
    return known ? count : (double)NAN;
}

double os_process_descriptor_limit(const OsProcess *process)
{
    return proc_read_field("Max open files", "/proc/%d/limits", process->pid);
}

/* A server may write its role over its arguments, and then go on about its current work. */
static size_t length_of_role(const char *words)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyz";
    size_t length = strcspn(words, " /");
    if (!length || words[length] != ' ' || words[length - 1] != ':')
        return 0;
    for (int kept = 0; kept < 2 && words[length] == ' ' && strspn(words + length + 1, LETTERS);
         kept++)
        length += 1 + strspn(words + length + 1, LETTERS);
    return length;
}

char *os_process_name(OsPid pid)
{
    char *name = proc_read("/proc/%d/comm", pid);
    name[strcspn(name, "\n")] = '\0';
    return name;
}

char *os_process_command_line(OsPid pid)
{
    char *path = string_printf("/proc/%d/cmdline", pid);
    FILE *file = fopen(path, "re");
    Text line = {0};
    for (int c; file && (c = getc(file)) != EOF;)
        text_add_char(&line, c ? (char)c : ' ');
    while (line.length && line.data[line.length - 1] == ' ')
        line.data[--line.length] = '\0';
    if (file)
        fclose(file);
    free(path);
    return text_take(&line);
}

char *os_process_title(OsPid pid)
{
    char *words = proc_read("/proc/%d/cmdline", pid);
    if (!*words) {
        free(words);
        words = proc_read("/proc/%d/comm", pid);
    }
    const char *name = os_path_name(words), *argument = words + strlen(words) + 1;
    const bool script = *argument != '-' && strpbrk(argument, "./") && !strpbrk(argument, " =@\n");
    char *raw = length_of_role(words) ? string_printf("%.*s", (int)length_of_role(words), words)
                                      : string_printf("%.*s%s%s", (int)strcspn(name, "\n"), name,
                                                      script ? " " : "", script ? argument : "");
    char *title = string_clean(raw, strnlen(raw, LONGEST_TITLE));
    free(raw);
    free(words);
    return title;
}

OsHandle os_process_watch(OsPid pid)
{
    return syscall(PIDFD_OPEN, pid, 0);
}

/* A zombie shows its status as the last field of `stat`, to those who may trace it. Once it is
 * reaped, only a pidfd has it, since Linux 6.15. */
Exit os_process_exit(OsPid pid, OsHandle watch)
{
    enum { HAS_EXIT = 1 << 3 };
    struct {
        uint64_t mask, cgroup;
        uint32_t ids[11];
        int32_t status;
    } info = {.mask = HAS_EXIT};
    char *text = proc_read("/proc/%d/stat", pid);
    const int shown = strstr(text, ") Z ") ? (int)strtol(strrchr(text, ' '), NULL, 10) : 0;
    free(text);
    if (ioctl((int)watch, _IOWR(0xFF, 11, info), &info) == 0 && info.mask & HAS_EXIT)
        return exit_of_status(info.status);
    return shown ? exit_of_status(shown) : UNKNOWN_EXIT;
}

/* Any signal with a handler would end such a wait. */
static bool waits_for_signal(OsPid pid, const char *thread)
{
    char *text = proc_read("/proc/%d/task/%s/syscall", pid, thread);
    const long call = strtol(text, NULL, 10);
    free(text);
#ifdef SYS_pause
    if (call == SYS_pause)
        return true;
#endif
    return call == SYS_rt_sigsuspend || call == SYS_rt_sigtimedwait;
}

void os_process_wake(OsPid pid)
{
    char *folder = string_printf("/proc/%d/task", pid);
    Strings threads = {0};
    os_folder_list(folder, &threads);
    size_t at = 0;
    while (at < threads.count && waits_for_signal(pid, threads.items[at]))
        at++;
    if (at < threads.count)
        syscall(SYS_tgkill, pid, strtol(threads.items[at], NULL, 10), SIGURG);
    strings_free(&threads);
    free(folder);
}
