/* The functions that start a program, interposed. A child of vfork may call them, so they allocate
 * nothing. What libc starts for itself, as in `system`, gets the environment as it stands. */
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/runtimes/launcher/probe/launcher.h"
#include "harness/runtimes/launcher/probe/node.h"
#include "harness/runtimes/launcher/probe/target.h"
#include "harness/runtimes/launcher/probe/variables.h"
#include "harness/runtimes/probe/table.h"

enum { MOST_ADDED = 6, NAMES_BYTES = 256 };

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
} real;

/* Another library's constructor may start a program before this one has run. */
__attribute__((constructor)) static void resolve(void)
{
    if (real.posix_spawnp)
        return;
    real.execve = dlsym(RTLD_NEXT, "execve");
    real.execvpe = dlsym(RTLD_NEXT, "execvpe");
    real.posix_spawn = dlsym(RTLD_NEXT, "posix_spawn");
    real.posix_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
}

/* A call of exec or posix_spawn, without its environment. */
typedef struct {
    const char *file;
    bool searches;
    char *const *arguments;
    bool spawns;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} Start;

static int start_with(const Start *start, char *const *variables)
{
    if (!start->spawns)
        return (start->searches ? real.execvpe : real.execve)(start->file, start->arguments,
                                                              variables);
    return (start->searches ? real.posix_spawnp : real.posix_spawn)(
        start->child, start->file, start->actions, start->attributes, start->arguments, variables);
}

/* An environment that is being put together. */
typedef struct {
    char **items;
    size_t count;
    char *room; /* for the text of what is new */
} Draft;

/* Adds NAME=FIRST, or NAME=FIRST:REST. */
static void add(Draft *draft, const char *name, const char *first, const char *rest)
{
    draft->items[draft->count++] = draft->room;
    char *value = stpcpy(stpcpy(draft->room, name), "=");
    draft->room = stpcpy(stpcpy(stpcpy(value, first), rest ? ":" : ""), rest ? rest : "") + 1;
}

/* The list's value without the item; NULL if nothing is left of it, or it is not there. */
static char *without(char *const *variables, const char *name, const char *item, Draft *draft)
{
    const char *given = variables_get(variables, name);
    if (!given)
        return NULL;
    char *value = draft->room;
    draft->room = stpcpy(value, given) + 1;
    return variable_remove_item(value, item) ? value : NULL;
}

static void add_list(Draft *draft, const char *name, const char *ours, const char *theirs)
{
    if (ours || theirs)
        add(draft, name, ours ? ours : theirs, ours ? theirs : NULL);
}

static bool is_list(const char *variable)
{
    return variable_is(variable, "LD_PRELOAD") || variable_is(variable, "NODE_OPTIONS") ||
           variable_is(variable, "ASAN_OPTIONS");
}

/* Copies the environment without soak's settings and, if `enters`, adds them afresh. Node.js gets
 * its option as it starts. */
static void compose(Draft *draft, char *const *given, bool enters)
{
    const char *preloaded = variables_get(given, "LD_PRELOAD");
    const bool was_passed_on = preloaded && strstr(preloaded, launcher.library) &&
                               variables_get(given, PROBES_FOLDER_VARIABLE);
    for (char *const *variable = given; variable && *variable; variable++)
        if (!variable_is_soaks(*variable) && !is_list(*variable))
            draft->items[draft->count++] = *variable;
    add_list(draft, "NODE_OPTIONS", NULL,
             *node_option ? without(given, "NODE_OPTIONS", node_option, draft)
                          : variables_get(given, "NODE_OPTIONS"));
    add_list(draft, "LD_PRELOAD", enters ? launcher.library : NULL,
             without(given, "LD_PRELOAD", launcher.library, draft));
    add_list(draft, "ASAN_OPTIONS", enters && !launcher.is_light ? SANITIZER_OPTION : NULL,
             was_passed_on && !launcher.is_light
                 ? without(given, "ASAN_OPTIONS", SANITIZER_OPTION, draft)
                 : variables_get(given, "ASAN_OPTIONS"));
    if (!enters)
        return;
    add(draft, PROBES_FOLDER_VARIABLE, launcher.tables, NULL);
    add(draft, PROBES_SITES_VARIABLE, launcher.sites, NULL);
    add(draft, PROBES_HEAP_VARIABLE, launcher.heap, NULL);
    if (!was_passed_on)
        add(draft, HIDE_VARIABLE, "1", NULL);
}

/* The tracker's tables take some 16 MiB of address space, which ulimit -v and -d count. */
static bool has_room_for_tracker(void)
{
    static const rlim_t LEAST_BYTES = 128 << 20;
    struct rlimit all, data;
    return getrlimit(RLIMIT_AS, &all) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           all.rlim_cur >= LEAST_BYTES && data.rlim_cur >= LEAST_BYTES;
}

/* A static program loads nothing, but may start one that does. */
static bool may_enter(const Start *start, char *const *variables)
{
    if (launcher.is_confined || access(launcher.library, R_OK) != 0)
        return false;
    const char *search_path = variables_get(environ, "PATH");
    const Target target = target_of(start->file, !start->searches ? NULL
                                                 : search_path    ? search_path
                                                                  : "/bin:/usr/bin");
    if (launcher.is_light)
        return target == TARGET_LAUNCHER;
    if (!has_room_for_tracker()) {
        if (!start->spawns) /* or the program will have another process id */
            launcher_stand_aside("its ulimit -v or -d leaves no room for the probe");
        return false;
    }
    return target == TARGET_CLOSED ? variables_get(variables, PROBES_FOLDER_VARIABLE) != NULL
                                   : target != TARGET_FOREIGN;
}

static int start_program(const Start *start, char *const *variables)
{
    resolve();
    const char *tables = variables_get(variables, PROBES_FOLDER_VARIABLE);
    const bool is_another_soaks = tables && strcmp(tables, launcher.tables) != 0;
    if (!launcher.is_on || !start->file || is_another_soaks)
        return start_with(start, variables);
    size_t count = 0, bytes = NAMES_BYTES + strlen(launcher.library) + strlen(launcher.tables);
    for (; variables && variables[count]; count++)
        bytes += is_list(variables[count]) ? 2 * (strlen(variables[count]) + 1) : 0;
    char *items[count + MOST_ADDED + 1], room[bytes];
    Draft draft = {items, 0, room};
    const int saved_errno = errno;
    compose(&draft, variables, may_enter(start, variables));
    items[draft.count] = NULL;
    errno = saved_errno;
    return start_with(start, items);
}

EXPORTED int execve(const char *path, char *const arguments[], char *const variables[])
{
    return start_program(&(Start){path, false, arguments}, variables);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    return start_program(&(Start){path, false, arguments}, environ);
}

EXPORTED int execvpe(const char *file, char *const arguments[], char *const variables[])
{
    return start_program(&(Start){file, true, arguments}, variables);
}

EXPORTED int execvp(const char *file, char *const arguments[])
{
    return start_program(&(Start){file, true, arguments}, environ);
}

// NOLINTBEGIN(readability-non-const-parameter): spawn.h declares them
EXPORTED int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const arguments[],
                         char *const variables[])
{
    return start_program(&(Start){path, false, arguments, true, child, actions, attributes},
                         variables);
}

EXPORTED int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const arguments[],
                          char *const variables[])
{
    return start_program(&(Start){file, true, arguments, true, child, actions, attributes},
                         variables);
}
// NOLINTEND(readability-non-const-parameter)
