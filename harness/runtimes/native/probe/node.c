/* Under a permission model or a policy, Node.js may end the program sooner than read its probe. No
 * script can prevent that, so the probe is taken out of NODE_OPTIONS before Node.js looks. */
#include "harness/runtimes/native/probe/node.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/runtimes/native/probe/tracker.h"

bool node_is_running(void)
{
    return dlsym(RTLD_DEFAULT, "node_module_register") != NULL;
}

static bool has_restriction(const char *options)
{
    static const char *const NAMES[] = {"--permission", "--experimental-permission",
                                        "--experimental-policy"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        for (const char *at = options; (at = strstr(at, NAMES[i])); at++)
            if ((at == options || at[-1] == ' ') && strchr(" =", at[strlen(NAMES[i])]))
                return true;
    return false;
}

/* The probe lies beside the folder of tables. */
static bool blank_out_probe(char *options, const char *tables)
{
    char option[PATH_MAX];
    const char *slash = strrchr(tables, '/');
    snprintf(option, sizeof option, "--require=%.*s/preload.cjs", slash ? (int)(slash - tables) : 0,
             tables);
    char *found = strstr(options, option);
    if (found)
        memset(found, ' ', strlen(option));
    return found != NULL;
}

/* What follows the script is the script's. A word after an option may be that option's value. */
static bool is_past_options(char *const *word)
{
    return !strcmp(*word, "--") || (**word != '-' && (*word[-1] != '-' || strchr(word[-1], '=')));
}

void node_check_options(char *const *arguments)
{
    char *options = getenv("NODE_OPTIONS");
    const char *tables = getenv(PROBES_FOLDER_VARIABLE);
    bool is_restricted = options && has_restriction(options);
    for (size_t i = 1; arguments && *arguments && arguments[i] && !is_past_options(arguments + i);
         i++)
        is_restricted = is_restricted || has_restriction(arguments[i]);
    if (!is_restricted || !options || !tables)
        return;
    inside_tracker = true;
    if (node_is_running() && blank_out_probe(options, tables))
        process_trouble("it runs under Node.js's permission model, or a policy");
    dlerror();
    inside_tracker = false;
}
