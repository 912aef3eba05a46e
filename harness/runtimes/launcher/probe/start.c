/* What the launcher does before main. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "harness/runtimes/launcher/probe/java.h"
#include "harness/runtimes/launcher/probe/launcher.h"
#include "harness/runtimes/launcher/probe/node.h"
#include "harness/runtimes/launcher/probe/variables.h"
#include "harness/runtimes/probe/table.h"

static bool copy(char *to, size_t room, const char *value)
{
    const bool fits = value && strlen(value) < room;
    if (fits)
        stpcpy(to, value);
    return fits;
}

/* Where one soak watches another, the outer one's launcher finds the inner one's variables, and
 * must ignore them. */
static bool read_variables(void)
{
    Dl_info own;
    if (!dladdr(&launcher, &own) ||
        !copy(launcher.library, sizeof launcher.library, own.dli_fname) ||
        !copy(launcher.tables, sizeof launcher.tables,
              variables_get(environ, PROBES_FOLDER_VARIABLE)))
        return false;
    copy(launcher.sites, sizeof launcher.sites, variables_get(environ, PROBES_SITES_VARIABLE));
    copy(launcher.heap, sizeof launcher.heap, variables_get(environ, PROBES_HEAP_VARIABLE));
    launcher.is_light = strcmp(launcher.heap, "light") == 0;
    const char *slash = strrchr(launcher.library, '/');
    return slash &&
           strncmp(launcher.tables, launcher.library, (size_t)(slash + 1 - launcher.library)) == 0;
}

/* Takes soak's part out of a variable. False if nothing is left of the variable. */
static bool clean(char *variable, bool keeps_soaks)
{
    if (variable_is(variable, "LD_PRELOAD"))
        return variable_remove_item(strchr(variable, '=') + 1, launcher.library);
    if (variable_is(variable, "ASAN_OPTIONS") && !launcher.is_light)
        return variable_remove_item(strchr(variable, '=') + 1, SANITIZER_OPTION);
    return keeps_soaks || !variable_is_soaks(variable);
}

/* In place, since main's third argument is the same list. Go reads on past the list's end, so
 * no stale pointer may stay there. */
static void hide_variables(bool keeps_soaks)
{
    char **kept = environ, **variable = environ;
    for (; *variable; variable++)
        if (clean(*variable, keeps_soaks))
            *kept++ = *variable;
    while (kept < variable)
        *kept++ = NULL;
}

/* It has no priority, so it comes after the tracker's, which reads the variables too. */
__attribute__((constructor)) static void start(int count, char **arguments)
{
    const int saved_errno = errno;
    launcher.is_on = read_variables();
    if (launcher.is_on) {
        const bool is_node = count > 0 && node_find_code();
        if (launcher.is_light || variables_get(environ, HIDE_VARIABLE))
            hide_variables(is_node || java_is_running()); /* their probes have yet to start */
        if (is_node)
            node_add_probe(arguments);
    }
    dlerror();
    errno = saved_errno;
}
