#include "harness/supervise/finder.h"

#include <string.h>

#include "base/memory.h"
#include "harness/sample/census.h"
#include "os/file.h"
#include "os/machine.h"
#include "os/missing.h"
#include "os/self.h"

/* Programs that carry a service's name in their arguments. A launcher may outlive its restarts. */
static const char LAUNCHERS[] =
    " sh bash dash ash zsh ksh fish sudo doas su runuser setpriv env nohup setsid timeout time "
    "flock xargs tini dumb-init docker-init runsv supervise daemon systemd-run screen tmux "
    "cmd powershell pwsh nssm start runas ";
static const char ONLOOKERS[] =
    " grep egrep fgrep rg pgrep pidof ps top htop watch tail less more cat tee sed awk jq man "
    "sleep "
    "vi vim view nvim nano emacs journalctl systemctl docker podman kubectl ssh strace gdb perf "
    "findstr tasklist typeperf notepad ";
/* Another soak, its guard, or whatever has started one. */
static const char SOAK_LINE[] = "^(\\S*/)?soak(-guard)?( |$)|(^|[ /\\\\])soak(\\.exe)?['\"]? "
                                "+(watch|run) | watch( .*)? --match[ =]";

typedef struct {
    Finder *finder;
    const Strings *programs; /* or NULL for any */
    Roster found;
} Search;

char *finder_program_of(OsPid pid)
{
    char *name = os_process_name(pid), *folded = census_fold(name);
    free(name);
    return folded;
}

/* A path that starts with a drive may have spaces in it, as Program Files has. */
static size_t program_length(const char *line)
{
    const char *suffix = *line && line[1] == ':' ? strcasestr(line, ".exe") : NULL;
    return suffix ? (size_t)(suffix - line) + strlen(".exe") : strcspn(line, " ");
}

static bool starts_with_one_of(const char *line, const char *programs)
{
    char *path = string_printf("%.*s", (int)program_length(line), line);
    char *suffix = strrchr(path, '.');
    if (suffix && !strcasecmp(suffix, ".exe"))
        *suffix = '\0';
    const char *name = os_path_name(path);
    char *word = string_printf(" %s ", name + (*name == '-')); /* as a login shell has */
    const bool listed = strcasestr(programs, word) != NULL;
    free(word);
    free(path);
    return listed;
}

bool finder_is_tool(OsPid pid)
{
    char *line = os_process_command_line(pid);
    const bool is_tool = starts_with_one_of(line, LAUNCHERS) || starts_with_one_of(line, ONLOOKERS);
    free(line);
    return is_tool;
}

/* Whether it is soak, or part of its load. */
static bool is_own(OsProcess process)
{
    while (process.pid != os_self_pid())
        if (!os_process_find(process.parent, &process))
            return false;
    return true;
}

static void add_if_alive(OsPid pid, void *context)
{
    Search *search = context;
    OsProcess process;
    if (os_process_find(pid, &process) && !process.zombie && !roster_has(&search->found, pid) &&
        !is_own(process))
        APPEND(search->found.items, search->found.count, process);
}

/* It matches the program alone, or cannot do without it. */
static bool names_program(Regex *pattern, const char *line)
{
    char *program = string_printf("%.*s", (int)program_length(line), line);
    const bool names =
        regex_matches(pattern, program) || !regex_matches(pattern, line + strlen(program));
    free(program);
    return names;
}

static bool is_meant(Finder *finder, const char *line)
{
    if (!regex_matches(finder->pattern, line) || strings_have(&finder->own_lines, line) ||
        regex_matches(finder->soak_line, line))
        return false;
    return names_program(finder->pattern, line) ||
           (!starts_with_one_of(line, ONLOOKERS) &&
            (finder->takes_launchers || !starts_with_one_of(line, LAUNCHERS)));
}

static void add_if_matching(OsPid pid, void *context)
{
    Search *search = context;
    char *program = search->programs ? finder_program_of(pid) : NULL;
    char *line =
        !program || strings_have(search->programs, program) ? os_process_command_line(pid) : NULL;
    if (line && is_meant(search->finder, line))
        add_if_alive(pid, search);
    free(line);
    free(program);
}

Roster finder_find(Finder *finder, const Strings *programs)
{
    Search search = {finder, programs};
    if (finder->cgroup)
        os_container_each_process_below(finder->cgroup, add_if_alive, &search);
    else
        os_each_process(add_if_matching, &search);
    return search.found;
}

static void count_hidden(OsPid pid, void *count)
{
    *(size_t *)count += os_process_is_hidden(pid);
}

static bool refuse_match(const char *pattern, Error *error)
{
    static const char *const LISTERS[OS_SYSTEMS] = {
        "try the pattern with pgrep -af",
        "look at the Command line column in Task Manager's Details"};
    size_t hidden = 0;
    os_each_process(count_hidden, &hidden);
    error_set(
        error, ERROR_INPUT,
        "--match: no running program's command line matches '%s'. Start the service first, and %s.",
        pattern, LISTERS[OS_SYSTEM]);
    return hidden &&
           error_append(error,
                        " Access to %zu processes is denied, so only their programs' names were "
                        "tried: for those, run soak as administrator, or use --pid.",
                        hidden);
}

static bool open_match(Finder *finder, const char *pattern, Roster *found, Error *error)
{
    if (!(finder->pattern = regex_compile(pattern, error)))
        return error_prefix(error, "--match: ");
    finder->soak_line = regex_compile(SOAK_LINE, error);
    for (OsProcess own = {.parent = os_self_pid()}; os_process_find(own.parent, &own);)
        strings_take(&finder->own_lines, os_process_command_line(own.pid));
    *found = finder_find(finder, NULL);
    finder->takes_launchers = !found->count;
    if (finder->takes_launchers)
        *found = finder_find(finder, NULL);
    return found->count || refuse_match(pattern, error);
}

static bool open_cgroup(Finder *finder, const char *path, Roster *found, Error *error)
{
    if (os_lacks(OS_FEATURE_CGROUPS))
        return error_input(error, "--cgroup: %s", os_lacks(OS_FEATURE_CGROUPS));
    if (!(finder->cgroup = os_container_at(path)))
        return error_input(error,
                           "--cgroup: there is no cgroup '%s'. Give its folder under "
                           "/sys/fs/cgroup, or its path as /proc/PID/cgroup shows it.",
                           path);
    *found = finder_find(finder, NULL);
    return found->count ||
           error_input(error,
                       "--cgroup: '%s' has no process that soak can see. Start the service first.",
                       path);
}

static bool find_pids(const Attachment *attachment, Roster *found, Error *error)
{
    for (const OsPid *pid = attachment->pids; pid < attachment->pids + attachment->pid_count;
         pid++) {
        OsProcess process;
        if (!os_process_find(*pid, &process) || process.zombie)
            return error_input(error, "no process %d is running. Find its id with %s.", *pid,
                               OS_SYSTEM == OS_WINDOWS ? "tasklist or Task Manager"
                                                       : "ps or pgrep");
        if (!roster_has(found, *pid))
            APPEND(found->items, found->count, process);
    }
    return true;
}

bool finder_open(Finder *finder, const Attachment *attachment, Roster *found, Error *error)
{
    if (attachment->match)
        return open_match(finder, attachment->match, found, error);
    if (attachment->cgroup)
        return open_cgroup(finder, attachment->cgroup, found, error);
    return find_pids(attachment, found, error);
}

void finder_close(Finder *finder)
{
    regex_free(finder->pattern);
    regex_free(finder->soak_line);
    free(finder->cgroup);
    strings_free(&finder->own_lines);
    *finder = (Finder){0};
}
