#include "harness/sample/machine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/sample/proc.h"

static double field_in(const char *folder, const char *file, const char *label)
{
    char text[16384];
    proc_read_file(text, sizeof text, "%s/%s", folder, file);
    return proc_field(text, label);
}

/* In a container, the path may name the host's tree while only the container's part is mounted. */
static bool try_mount(Cgroup *cgroup, const char *mount, const char *path)
{
    snprintf(cgroup->path, sizeof cgroup->path, "%s%.*s", mount, (int)strcspn(path, "\n"), path);
    if (access(cgroup->path, F_OK) != 0)
        snprintf(cgroup->path, sizeof cgroup->path, "%s", mount);
    return access(cgroup->path, F_OK) == 0;
}

Cgroup cgroup_of(pid_t pid)
{
    Cgroup cgroup = {{0}};
    const char *given = getenv("SOAK_CGROUP");
    char text[4096];
    proc_read_file(text, sizeof text, "/proc/%d/cgroup", pid);
    const char *v1 = strstr(text, ":memory:"), *v2 = strstr(text, "0::");
    if (!(given && try_mount(&cgroup, given, "")) &&
        !(v1 && try_mount(&cgroup, "/sys/fs/cgroup/memory", v1 + strlen(":memory:"))) &&
        !(v2 && try_mount(&cgroup, "/sys/fs/cgroup", v2 + strlen("0::"))))
        cgroup.path[0] = '\0';
    return cgroup;
}

double cgroup_memory_limit(const Cgroup *cgroup)
{
    Cgroup ancestor = *cgroup;
    double limit = NAN;
    for (char *slash; (slash = strrchr(ancestor.path, '/')); *slash = '\0') {
        limit = fmin(limit, field_in(ancestor.path, "memory.max", ""));
        limit = fmin(limit, field_in(ancestor.path, "memory.limit_in_bytes", ""));
    }
    return limit < 0x1p60 ? limit : (double)NAN; /* v1 writes "none" as a huge number */
}

double cgroup_oom_kills(const Cgroup *cgroup)
{
    double kills = field_in(cgroup->path, "memory.events", "\noom_kill ");
    if (isnan(kills))
        kills = field_in(cgroup->path, "memory.oom_control", "\noom_kill ");
    return isnan(kills) ? field_in("/proc", "vmstat", "\noom_kill ") : kills;
}

double machine_memory(void)
{
    return 1024 * field_in("/proc", "meminfo", "MemTotal:");
}

double machine_available_memory(void)
{
    return 1024 * field_in("/proc", "meminfo", "MemAvailable:");
}

double machine_commit_limit(void)
{
    const bool enforced = field_in("/proc/sys/vm", "overcommit_memory", "") > 1;
    return enforced ? 1024 * field_in("/proc", "meminfo", "CommitLimit:") : (double)NAN;
}

double machine_map_limit(void)
{
    return field_in("/proc/sys/vm", "max_map_count", "");
}

void machine_describe(Pairs *environment)
{
    struct utsname system;
    uname(&system);
    char text[4096];
    proc_read_file(text, sizeof text, "/proc/cpuinfo");
    const char *model = strstr(text, "model name");
    model = model && strstr(model, ": ") ? strstr(model, ": ") + 2 : system.machine;

    pairs_set(environment, "host", system.nodename);
    pairs_take(environment, "cpu",
               string_printf("%.*s, %ld cores", (int)strcspn(model, "\n"), model,
                             sysconf(_SC_NPROCESSORS_ONLN)));
    pairs_set(environment, "memory", units_size(machine_memory()).text);
    pairs_take(environment, "system", string_printf("%s %s", system.sysname, system.release));
}
