#include "harness/runtimes/launcher/probe/java.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/runtimes/launcher/probe/launcher.h"

/* As libjli has had it since JDK 8. `is_tool` is true of javac and its like. */
#define LAUNCH_PARAMETERS                                                                          \
    int count, char **arguments, int tool_count, const char **tool_arguments, int path_count,      \
        const char **paths, const char *full_version, const char *version, const char *program,    \
        const char *launcher_name, uint8_t is_tool, uint8_t has_wildcards, uint8_t has_window,     \
        int32_t policy
typedef int Launch(LAUNCH_PARAMETERS);
EXPORTED Launch JLI_Launch;

bool java_is_running(void)
{
    return dlsym(RTLD_NEXT, "JLI_Launch") != NULL;
}

/* HotSpot refuses an agent while it writes an archive of classes, and a file of options may ask for
 * one. */
static bool refuses_agents(const char *options)
{
    static const char *const SIGNS[] = {
        "-XX:ArchiveClassesAtExit",   "-XX:+AutoCreateSharedArchive",
        "-XX:+RecordDynamicDumpInfo", "-Xshare:dump",
        "-XX:AOTMode=record",         "-XX:AOTMode=create",
        "-XX:AOTCacheOutput",         "-XX:AOTConfiguration",
        "-XX:VMOptionsFile",          "-XX:Flags=",
        "-XX:+DumpSharedSpaces",      "-XX:DumpLoadedClassList"};
    for (size_t i = 0; options && i < sizeof SIGNS / sizeof *SIGNS; i++)
        if (strstr(options, SIGNS[i]))
            return true;
    return false;
}

/* The launcher may run itself again, with the arguments that it was given here. */
static bool wants_agent(int count, char *const *arguments, const char *agent)
{
    bool is_refused =
        refuses_agents(getenv("JAVA_TOOL_OPTIONS")) || refuses_agents(getenv("_JAVA_OPTIONS"));
    for (int i = 1; i < count; i++) {
        if (strstr(arguments[i], agent))
            return false;
        is_refused = is_refused || refuses_agents(arguments[i]);
    }
    if (is_refused)
        launcher_stand_aside("its JVM may write an archive of classes, and then takes no agent");
    return !is_refused;
}

EXPORTED int JLI_Launch(LAUNCH_PARAMETERS)
{
    static char agent[PATH_MAX], option[sizeof "-J-agentpath:" + PATH_MAX];
    Launch *const launch = dlsym(RTLD_NEXT, "JLI_Launch");
    const bool adds = launcher.is_on && !launcher.is_light && count > 0 &&
                      launcher_find("soak-jvm.so", agent) && wants_agent(count, arguments, agent);
    char *longer[count + 2];
    if (adds) {
        snprintf(option, sizeof option, "%s-agentpath:%s", is_tool ? "-J" : "", agent);
        longer[0] = arguments[0];
        longer[1] = option;
        memcpy(longer + 2, arguments + 1, (size_t)(count - 1) * sizeof *longer);
        longer[count + 1] = NULL;
    }
    return launch(count + adds, adds ? longer : arguments, tool_count, tool_arguments, path_count,
                  paths, full_version, version, program, launcher_name, is_tool, has_wildcards,
                  has_window, policy);
}
