#include "harness/sites/probes.h"

#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/probe/table.h"
#include "os/missing.h"
#include "os/os.h"

static const char CUDA_VARIABLE[] = "CUDA_INJECTION64_PATH";

const Probe PROBES[] = {
    {"native code and Python", {"soak-sites.so"}, "LD_PRELOAD", "", ":"},
    {"Node.js",
     {"node/preload.cjs", "node/agent.cjs", "node/gate.cjs", "node/launch.cjs", "node/rounds.cjs",
      "node/stacks.cjs", "node/table.cjs", "node/visit.cjs", "node/watcher.cjs",
      "node/workers.cjs"},
     "NODE_OPTIONS",
     "--require=",
     " ",
     .is_script = true},
    {"the JVM", {"soak-jvm.so"}, "JAVA_TOOL_OPTIONS", "-agentpath:", " "},
    {NULL},
};

bool probe_is_left_out(const Probe *probe)
{
    return !probe->is_script && os_lacks(OS_FEATURE_NATIVE_PROBE);
}

const char *probe_missing_file(const Probe *probe)
{
    for (size_t i = 0; i < COUNT_OF(probe->files) && probe->files[i]; i++) {
        char *path = os_install_path(probe->files[i]);
        const bool installed = os_can_read(path);
        free(path);
        if (!installed)
            return probe->files[i];
    }
    return NULL;
}

static void prepend(Pairs *environment, const char *name, const char *value, const char *separator)
{
    const char *former = pairs_get(environment, name) ? pairs_get(environment, name) : getenv(name);
    const bool has_former = former && *former;
    pairs_take(
        environment, name,
        string_printf("%s%s%s", value, has_former ? separator : "", has_former ? former : ""));
}

/* Node.js splits its options at spaces outside quotes. Inside them, a backslash escapes. */
static char *option_for(const Probe *probe, const char *path)
{
    if (!probe->is_script || !strpbrk(path, " \""))
        return string_printf("%s%s", probe->prefix, path);
    Text option = {0};
    text_printf(&option, "%s\"", probe->prefix);
    for (const char *at = path; *at; at++)
        text_printf(&option, "%s%c", strchr("\\\"", *at) ? "\\" : "", *at);
    text_add_char(&option, '"');
    return text_take(&option);
}

/* Not from where it is installed: that path may have spaces, and another user may not reach it. */
static bool install(const Probe *probe, const OsScratch *scratch, Pairs *environment)
{
    char *option = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(probe->files) && probe->files[i]; i++) {
        char *installed = os_install_path(probe->files[i]),
             *path = os_scratch_add_file(scratch, installed);
        ok = path != NULL;
        option = ok && !option ? option_for(probe, path) : option;
        free(installed);
        free(path);
    }
    if (ok)
        prepend(environment, probe->variable, option, probe->separator);
    free(option);
    return ok;
}

static const char *obstacle_to(const char *program, const OsScratch *scratch)
{
    if (!program)
        return "it was already running, and a probe must be there from the start";
    if (os_lacks(OS_FEATURE_NATIVE_PROBE))
        return NULL;
    if (strpbrk(scratch->folder, " :=\"'\\"))
        return "TMPDIR has a space, a quote, a backslash, ':' or '=' in it. Name a plainer folder";
    return os_preload_obstacle(program);
}

static void set_up_native(bool sites, const OsScratch *scratch, Pairs *environment)
{
    /* One that is set, even to nothing, is another profiler's or the user's refusal. */
    if (sites && !getenv(CUDA_VARIABLE) && !pairs_get(environment, CUDA_VARIABLE))
        pairs_take(environment, CUDA_VARIABLE,
                   string_printf("%s/%s", scratch->folder, PROBES[0].files[0]));
    prepend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", ":");
}

char *probes_install(const char *program, bool sites, bool heap, const OsScratch *scratch,
                     Pairs *environment, const char **obstacle)
{
    *obstacle = obstacle_to(program, scratch);
    char *folder = *obstacle ? NULL : os_scratch_add_folder(scratch, "tables");
    bool any = false;
    for (const Probe *probe = PROBES; folder && probe->name; probe++)
        any = (!probe_is_left_out(probe) && install(probe, scratch, environment)) || any;
    if (!any) {
        *obstacle = *obstacle ? *obstacle : "the probes are missing, as 'soak doctor' will tell";
        free(folder);
        return NULL;
    }
    pairs_set(environment, PROBES_FOLDER_VARIABLE, folder);
    pairs_set(environment, PROBES_SITES_VARIABLE, sites ? "1" : "");
    pairs_set(environment, PROBES_HEAP_VARIABLE, heap ? "1" : "");
    if (!probe_is_left_out(&PROBES[0]))
        set_up_native(sites, scratch, environment);
    return folder;
}
