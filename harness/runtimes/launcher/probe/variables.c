#include "harness/runtimes/launcher/probe/variables.h"

#include <string.h>

#include "harness/runtimes/probe/table.h"

bool variable_is(const char *variable, const char *name)
{
    return strncmp(variable, name, strlen(name)) == 0 && variable[strlen(name)] == '=';
}

char *variables_get(char *const *variables, const char *name)
{
    for (; variables && *variables; variables++)
        if (variable_is(*variables, name))
            return *variables + strlen(name) + 1;
    return NULL;
}

bool variable_is_soaks(const char *variable)
{
    return variable_is(variable, PROBES_FOLDER_VARIABLE) ||
           variable_is(variable, PROBES_SITES_VARIABLE) ||
           variable_is(variable, PROBES_HEAP_VARIABLE) || variable_is(variable, HIDE_VARIABLE);
}

bool variable_remove_item(char *list, const char *item)
{
    char *start = strstr(list, item);
    if (!start)
        return true;
    const char *end = start + strlen(item);
    const bool is_alone = start == list && !*end;
    if (*end)
        end++;
    else if (start > list)
        start--;
    memmove(start, end, strlen(end) + 1);
    return !is_alone;
}
