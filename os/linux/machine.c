#include "os/machine.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/linux/linux.h"

/* The folder of a memory cgroup, v1 or v2; empty if there is none. */
struct OsContainer {
    char path[PATH_MAX];
    bool counts_kills; /* settled once: the machine's count must not stand in while it is gone */
};

const OsSystem OS_SYSTEM = OS_LINUX;

const char *os_machine_emulator(void)
{
    return NULL;
}

double os_machine_memory(void)
{
    return 1024 * proc_read_field("MemTotal:", "/proc/meminfo");
}

double os_machine_available_memory(void)
{
    return 1024 * proc_read_field("MemAvailable:", "/proc/meminfo");
}

double os_machine_room(void)
{
    return os_machine_available_memory();
}

void os_machine_stay_awake(void)
{
}

double os_machine_commit_limit(void)
{
    const bool enforced = proc_read_field("", "/proc/sys/vm/overcommit_memory") > 1;
    return enforced ? 1024 * proc_read_field("CommitLimit:", "/proc/meminfo") : (double)NAN;
}

double os_machine_mapping_limit(void)
{
    return proc_read_field("", "/proc/sys/vm/max_map_count");
}

void os_machine_describe(Pairs *environment)
{
    struct utsname system;
    uname(&system);
    char *text = proc_read("/proc/cpuinfo");
    const char *model = strstr(text, "model name");
    model = model && strstr(model, ": ") ? strstr(model, ": ") + 2 : system.machine;

    pairs_set(environment, "host", system.nodename);
    pairs_take(environment, "cpu",
               string_printf("%.*s, %ld cores", (int)strcspn(model, "\n"), model,
                             sysconf(_SC_NPROCESSORS_ONLN)));
    pairs_set(environment, "memory", units_size(os_machine_memory()).text);
    pairs_take(environment, "system", string_printf("%s %s", system.sysname, system.release));
    free(text);
}

/* A bundled libcurl does not know where this system keeps its certificates. */
const char *os_machine_ca_file(void)
{
    static const char *const BUNDLES[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Red Hat, Fedora, Amazon */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < COUNT_OF(BUNDLES); i++)
        if (access(BUNDLES[i], R_OK) == 0)
            return BUNDLES[i];
    return NULL;
}

char *os_machine_pid_space(void)
{
    struct stat about = {0};
    stat("/proc/self/ns/pid", &about);
    char *boot = proc_read("/proc/sys/kernel/random/boot_id");
    char *space = string_printf("%.36s/%llu", boot, (unsigned long long)about.st_ino);
    free(boot);
    return space;
}

static bool try_folder(OsContainer *cgroup, const char *mount, const char *path)
{
    snprintf(cgroup->path, sizeof cgroup->path, "%s%.*s", mount, (int)strcspn(path, "\n"), path);
    return !string_starts(path, "/..") && access(cgroup->path, F_OK) == 0;
}

/* A container may have only its own part of the tree mounted, whatever its path says. That part is
 * soak's own, so a process elsewhere is looked for in the mounts that it has itself. */
static bool try_hierarchy(OsContainer *cgroup, OsPid pid, const char *mount, const char *label)
{
    char *theirs = proc_read("/proc/%d/cgroup", pid), *ours = proc_read("/proc/self/cgroup"),
         *their_mount = string_printf("/proc/%d/root%s", pid, mount);
    const char *path = strstr(theirs, label), *own_path = strstr(ours, label);
    struct stat a, b;
    const bool is_beside_soak =
                   path && own_path && strncmp(path, own_path, strcspn(own_path, "\n") + 1) == 0,
               has_own_mount = stat(mount, &a) == 0 && stat(their_mount, &b) == 0 &&
                               (a.st_dev != b.st_dev || a.st_ino != b.st_ino);
    const bool is_found = path && (try_folder(cgroup, mount, path + strlen(label)) ||
                                   (is_beside_soak && try_folder(cgroup, mount, "")) ||
                                   (has_own_mount && try_folder(cgroup, their_mount, "")));
    free(their_mount);
    free(ours);
    free(theirs);
    return is_found;
}

static double own_oom_kills(const OsContainer *container)
{
    const double kills = proc_read_field("\noom_kill ", "%s/memory.events", container->path);
    return isnan(kills) ? proc_read_field("\noom_kill ", "%s/memory.oom_control", container->path)
                        : kills;
}

OsContainer *os_container_none(void)
{
    return memory_new(1, sizeof(OsContainer));
}

OsContainer *os_container_of(OsPid pid)
{
    OsContainer *cgroup = os_container_none();
    const char *given = getenv("SOAK_CGROUP");
    if (!(given && try_folder(cgroup, given, "")) &&
        !try_hierarchy(cgroup, pid, "/sys/fs/cgroup/memory", ":memory:") &&
        !try_hierarchy(cgroup, pid, "/sys/fs/cgroup", "0::"))
        cgroup->path[0] = '\0';
    cgroup->counts_kills = !isnan(own_oom_kills(cgroup));
    return cgroup;
}

/* A line of /proc/PID/cgroup has "0::" or "4:memory:" before the path. */
static const char *without_hierarchy(const char *line)
{
    const size_t digits = strspn(line, "0123456789");
    const char *colon = digits && line[digits] == ':' ? strchr(line + digits + 1, ':') : NULL;
    return colon ? colon + 1 : line;
}

static bool try_named(OsContainer *cgroup, const char *mount, const char *path)
{
    char *folder = string_printf("%s%s", mount, path),
         *list = string_printf("%s/cgroup.procs", folder);
    const bool found = access(list, F_OK) == 0 && realpath(folder, cgroup->path);
    free(list);
    free(folder);
    return found;
}

OsContainer *os_container_at(const char *path)
{
    static const char *const MOUNTS[] = {"", "/sys/fs/cgroup/memory/", "/sys/fs/cgroup/",
                                         "/sys/fs/cgroup/unified/", "/sys/fs/cgroup/systemd/"};
    OsContainer *cgroup = os_container_none();
    for (size_t i = 0; *path && i < COUNT_OF(MOUNTS); i++) {
        if (try_named(cgroup, MOUNTS[i], without_hierarchy(path))) {
            cgroup->counts_kills = !isnan(own_oom_kills(cgroup));
            return cgroup;
        }
    }
    free(cgroup);
    return NULL;
}

bool os_container_equal(const OsContainer *a, const OsContainer *b)
{
    return string_equal(a->path, b->path);
}

/* The least along its ancestors. */
double os_container_memory_limit(const OsContainer *container)
{
    OsContainer ancestor = *container;
    double limit = NAN;
    for (char *slash; (slash = strrchr(ancestor.path, '/')); *slash = '\0') {
        limit = fmin(limit, proc_read_field("", "%s/memory.max", ancestor.path));
        limit = fmin(limit, proc_read_field("", "%s/memory.high", ancestor.path));
        limit = fmin(limit, proc_read_field("", "%s/memory.limit_in_bytes", ancestor.path));
    }
    return limit < 0x1p60 ? limit : (double)NAN; /* v1 writes "none" as a huge number */
}

double os_container_oom_kills(const OsContainer *container)
{
    return container->counts_kills ? own_oom_kills(container)
                                   : proc_read_field("\noom_kill ", "/proc/vmstat");
}

double os_container_used_bytes(const OsContainer *container)
{
    const double bytes = proc_read_field("", "%s/memory.current", container->path);
    return isnan(bytes) ? proc_read_field("", "%s/memory.usage_in_bytes", container->path) : bytes;
}

/* A process of another pid namespace is listed as 0. */
static void each_listed(const char *folder, OsPidVisitor *visit, void *context)
{
    char *text = proc_read("%s/cgroup.procs", folder);
    for (char *rest = text, *end;; rest = end) {
        const long pid = strtol(rest, &end, 10);
        if (end == rest)
            break;
        if (pid > 0)
            visit((OsPid)pid, context);
    }
    free(text);
}

void os_container_each_process(const OsContainer *container, OsPidVisitor *visit, void *context)
{
    each_listed(container->path, visit, context);
}

static void add_subfolders(Strings *folders, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_type == DT_DIR && !string_equal(entry->d_name, ".") &&
            !string_equal(entry->d_name, ".."))
            strings_take(folders, string_printf("%s/%s", path, entry->d_name));
    closedir(folder);
}

void os_container_each_process_below(const OsContainer *container, OsPidVisitor *visit,
                                     void *context)
{
    Strings folders = {0};
    strings_add(&folders, container->path);
    for (size_t i = 0; i < folders.count; i++) {
        each_listed(folders.items[i], visit, context);
        add_subfolders(&folders, folders.items[i]);
    }
    strings_free(&folders);
}
