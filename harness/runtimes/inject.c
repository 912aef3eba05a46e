#include "harness/runtimes/inject.h"

#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/launcher/probe/node.h"
#include "harness/runtimes/launcher/probe/target.h"
#include "harness/runtimes/launcher/probe/variables.h"
#include "harness/runtimes/probe/table.h"
#include "os/missing.h"
#include "os/os.h"

static const char LAUNCHER[] = "soak-launch.so", CUDA_VARIABLE[] = "CUDA_INJECTION64_PATH";

bool probe_is_left_out(const Probe *probe)
{
    return !probe->file || (!probe->is_script && os_lacks(OS_FEATURE_NATIVE_PROBE));
}

bool probe_is_installed(const Probe *probe)
{
    char *path = os_install_path(probe->file);
    const bool installed = os_can_read(path);
    free(path);
    return installed;
}

static const char *variable_of(Workload workload, const char *name)
{
    const char *own = pairs_get(workload.environment, name);
    return own ? own : getenv(name);
}

static void prepend(Workload workload, const char *name, const char *value, const char *separator)
{
    const char *former = variable_of(workload, name);
    pairs_take(workload.environment, name,
               string_printf("%s%s%s", value, former ? separator : "", former ? former : ""));
}

/* Not from where it is installed: that path may have spaces, and another user may not reach it.
 * Returns its new path, or NULL. */
static char *bring(const char *file, const OsScratch *scratch)
{
    char *installed = os_install_path(file), *path = os_scratch_add_file(scratch, installed);
    free(installed);
    return path;
}

/* The script that is loaded comes last, so that it is never there without the others. */
static char *bring_scripts(const Probe *probe, const OsScratch *scratch)
{
    char *first = os_install_path(probe->file), *folder = os_path_folder(first);
    Strings names = {0};
    bool ok = os_folder_list(folder, &names);
    for (size_t i = 0; ok && i < names.count; i++) {
        char *installed = os_path_within(folder, names.items[i]);
        if (!string_equal(names.items[i], os_path_name(first))) {
            char *path = os_scratch_add_file(scratch, installed);
            ok = path != NULL;
            free(path);
        }
        free(installed);
    }
    strings_free(&names);
    free(folder);
    free(first);
    return ok ? bring(probe->file, scratch) : NULL;
}

static void note_installed_script(const OsScratch *scratch)
{
    char *installed = os_install_path(RUNTIME_SUPPORT[RUNTIME_NODE].probe.file),
         *note = os_path_within(scratch->folder, NODE_INSTALLED_NOTE);
    os_file_replace(note, &(Text){installed, strlen(installed)});
    free(note);
    free(installed);
}

void inject_bring_probes(const OsScratch *scratch, bool is_asked)
{
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        const Probe *probe = &RUNTIME_SUPPORT[runtime].probe;
        if (probe->is_script || (probe->file && is_asked))
            free(probe->is_script ? bring_scripts(probe, scratch) : bring(probe->file, scratch));
    }
}

static Target target_in(Workload workload)
{
    const char *program = workload.words->items[0];
    char *path = strchr(program, '/') && workload.directory
                     ? os_path_within(workload.directory, program)
                     : string_copy(program);
    const Target target = target_of(path, variable_of(workload, "PATH"));
    free(path);
    return target;
}

/* The launcher gets each runtime's probe into its processes from then on. */
static const char *preload(const Plan *plan, Workload workload, const OsScratch *scratch)
{
    const bool is_asked = plan->heap || plan->sites;
    if (strpbrk(scratch->folder, " :=\"'\\"))
        return "TMPDIR has a space, a quote, a backslash, ':' or '=' in it. Name a plainer folder";
    const char *obstacle = is_asked ? os_preload_obstacle(workload.words->items[0]) : NULL;
    const Target target = target_in(workload);
    if (obstacle || target == TARGET_FOREIGN || (!is_asked && target != TARGET_LAUNCHER))
        return obstacle ? obstacle : "it is built for another C library";
    char *library =
        bring(is_asked ? RUNTIME_SUPPORT[RUNTIME_NATIVE].probe.file : LAUNCHER, scratch);
    if (!library)
        return "the probes are missing, as 'soak doctor' will tell";
    inject_bring_probes(scratch, is_asked);
    note_installed_script(scratch);
    prepend(workload, "LD_PRELOAD", library, ":");
    if (is_asked)
        prepend(workload, "ASAN_OPTIONS", SANITIZER_OPTION, ":");
    /* One that is set, even to nothing, is another profiler's or the user's refusal. */
    if (plan->sites && !variable_of(workload, CUDA_VARIABLE))
        pairs_set(workload.environment, CUDA_VARIABLE, library);
    free(library);
    return NULL;
}

/* Where there is no launcher, NODE_OPTIONS reaches every Node.js, whether it can bear the probe or
 * not. So that takes a flag. Node.js splits the variable at spaces outside quotes. */
static const char *require(const Plan *plan, Workload workload, const OsScratch *scratch)
{
    if (!plan->heap && !plan->sites)
        return "this system needs --heap for that";
    char *path = bring_scripts(&RUNTIME_SUPPORT[RUNTIME_NODE].probe, scratch);
    if (!path)
        return "the probes are missing, as 'soak doctor' will tell";
    const bool is_quoted = strpbrk(path, " \"");
    Text option = {0};
    text_printf(&option, "--require=%s", is_quoted ? "\"" : "");
    for (const char *at = path; *at; at++)
        text_printf(&option, "%s%c", is_quoted && strchr("\\\"", *at) ? "\\" : "", *at);
    text_add(&option, is_quoted ? "\"" : "");
    prepend(workload, "NODE_OPTIONS", option.data, " ");
    text_free(&option);
    free(path);
    return NULL;
}

char *inject_probes(const Plan *plan, Workload workload, const OsScratch *scratch,
                    const char **obstacle)
{
    char *folder = os_scratch_add_folder(scratch, "tables");
    *obstacle =
        !folder ? "the temporary folder is full"
                : (os_lacks(OS_FEATURE_NATIVE_PROBE) ? require : preload)(plan, workload, scratch);
    if (*obstacle) {
        free(folder);
        return NULL;
    }
    pairs_set(workload.environment, PROBES_FOLDER_VARIABLE, folder);
    pairs_set(workload.environment, PROBES_SITES_VARIABLE, plan->sites ? "1" : "");
    pairs_set(workload.environment, PROBES_HEAP_VARIABLE,
              plan->heap         ? "1"
              : plan->light_heap ? "light"
                                 : "");
    return folder;
}
