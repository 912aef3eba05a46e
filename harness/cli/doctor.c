/* soak doctor: each check tries the real thing. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/cli/specimen.h"
#include "harness/runtimes/inject.h"
#include "harness/sample/nvml.h"
#include "harness/scenario/worker.h"
#include "os/gpu.h"
#include "os/os.h"
#include "reports/documents/json.h"
#include "reports/plot/plot.h"
#include "reports/text/layout.h"

/* Writes what it found. If that is a lack, it returns false and the row's remedy applies. */
typedef bool Check(const Options *options, Text *found);

static bool say(Text *found, bool ok, const char *if_ok, const char *otherwise)
{
    text_add(found, ok ? if_ok : otherwise);
    return ok;
}

static bool check_system(const Options *options, Text *found)
{
    Pairs facts = {0};
    os_machine_describe(&facts);
    (void)options;
    text_add(found, pairs_get(&facts, "system"));
    if (os_machine_emulator())
        text_printf(found, ": the counters below are %s's, and prove nothing of Windows itself",
                    os_machine_emulator());
    pairs_free(&facts);
    return true;
}

static bool check_memory(const Options *options, Text *found)
{
    OsProcess self;
    double values[SERIES_COUNT];
    (void)options;
    return say(found,
               os_process_find(os_self_pid(), &self) && os_process_read_counters(&self, values) &&
                   !isnan(values[SERIES_PRIVATE]),
               "rss, private, commit, shared and the counts can be read",
               "/proc does not tell private memory");
}

static bool check_sharing(const Options *options, Text *found)
{
    OsProcess self;
    (void)options;
    return say(found,
               os_process_find(os_self_pid(), &self) &&
                   !isnan(os_process_page_share(&self).private_bytes),
               "a page that forked processes share counts once",
               "a tree of forked processes has no private series");
}

static bool check_children(const Options *options, Text *found)
{
    (void)options;
    return say(found, os_lists_children(), "the kernel lists each process's children",
               "children are found by reading all of /proc, which is slower");
}

static bool check_other_users(const Options *options, Text *found)
{
    (void)options;
    if (OS_SYSTEM == OS_WINDOWS)
        return say(found, os_self_is_privileged(),
                   "--pid and --match can read all but protected processes",
                   "of other users' processes and services, soak reads the counters, but no "
                   "command line, runtime or exit code");
    return say(found, os_self_is_privileged(), "--pid can read any process",
               "--pid cannot read the fds, maps and shared pages of other users' processes");
}

static bool check_limits(const Options *options, Text *found)
{
    OsContainer *container = os_container_of(os_self_pid());
    const double limit = os_container_memory_limit(container);
    free(container);
    (void)options;
    text_printf(found, "the machine has %s, and ", units_size(os_machine_memory()).text);
    if (os_lacks(OS_FEATURE_CGROUPS))
        text_printf(found, "a commit limit of %s", units_size(os_machine_commit_limit()).text);
    else
        text_printf(found, isnan(limit) ? "no container limit is set" : "the container %s",
                    units_size(limit).text);
    return !isnan(os_machine_memory());
}

static bool check_oom(const Options *options, Text *found)
{
    OsContainer *container = os_container_of(os_self_pid());
    const double kills = os_container_oom_kills(container);
    free(container);
    (void)options;
    return say(found, !isnan(kills), "kills for memory are told from other kills",
               "the kernel does not count its kills for memory");
}

static bool check_gpu(const Options *options, Text *found)
{
    Error error;
    Nvml *nvml = nvml_open(&error);
    (void)options;
    if (nvml)
        text_printf(found, "NVML reports %s of GPU memory", units_size(nvml_capacity(nvml)).text);
    else
        text_add(found, error.message);
    const bool ok = nvml != NULL;
    nvml_close(nvml);
    return ok;
}

static bool check_gpu_counters(const Options *options, Text *found)
{
    OsGpuCounters *counters = os_gpu_counters_open();
    const double bytes = counters ? os_gpu_counters_read(counters, NULL, NULL) : (double)NAN;
    os_gpu_counters_close(counters);
    (void)options;
    text_printf(found,
                isnan(bytes)
                    ? "Windows has no counters of GPU memory here"
                    : "Windows counts %s of dedicated GPU memory in use, as Task Manager should",
                units_size(bytes).text);
    return !isnan(bytes);
}

static bool try_device(const char *device, Text *found)
{
    Error error;
    if (!worker_probe(device, found, &error))
        return say(found, false, "", error.message);
    found->data[--found->length] = '\0';
    return true;
}

static bool check_engine(const Options *options, Text *found)
{
    (void)options;
    return try_device("cpu", found);
}

static bool check_cuda(const Options *options, Text *found)
{
    (void)options;
    return try_device("cuda", found);
}

static bool check_plots(const Options *options, Text *found)
{
    Point points[] = {{0, 0}, {1, 1}};
    char title[] = "check";
    Curve curve = {title, points, COUNT_OF(points)};
    const Chart chart = {title, .ceiling = NAN, .curves = &curve, .curve_count = 1};
    Text picture = {0};
    Error error;
    bool ok = true;
    (void)options;
    for (PlotFormat format = PLOT_TERMINAL; ok && format <= PLOT_PNG; format++)
        ok = plot_draw(&chart, format, &picture, &error);
    text_free(&picture);
    return say(found, ok, "gnuplot draws text, SVG and PNG",
               "gnuplot is missing, or lacks SVG or PNG");
}

static bool check_database(const Options *options, Text *found)
{
    char *folder = os_path_folder(options->db);
    const bool exists = os_file_facts(options->db).kind == OS_FILE;
    const bool writable = os_can_write(folder) && (!exists || os_can_write(options->db));
    free(folder);
    Store *store = NULL;
    Error error;
    if (exists && !store_open(&store, options->db, STORE_READ, &error))
        return say(found, false, "", error.message);
    store_close(store);
    text_printf(found, "%s %s be written", options->db, writable ? "can" : "cannot");
    return writable;
}

static const char AGAIN[] = "Build or install soak again.",
                  OTHER_FILE[] = "Name another file with --db or SOAK_DB.";

/* A check is made on the systems for which it has a remedy. */
static const struct {
    const char *name;
    Check *check;
    const char *remedies[OS_SYSTEMS];
} CHECKS[] = {
    {"system", check_system, {"", ""}},
    {"memory", check_memory, {"Mount /proc, on Linux 4.5 or later."}},
    {"sharing", check_sharing, {"It needs Pss_Anon in smaps_rollup, from Linux 5.3."}},
    {"children", check_children, {"Use a kernel with CONFIG_PROC_CHILDREN."}},
    {"other-users",
     check_other_users,
     {"Run soak as that user, or as root.", "Run soak as administrator."}},
    {"limits", check_limits, {"Mount /proc.", "Give --max-memory."}},
    {"oom-kills", check_oom, {"It needs Linux 4.13."}},
    {"gpu",
     check_gpu,
     {"Install NVIDIA's driver; in a container, pass the GPU in (docker run --gpus all).",
      "Only the GPU's load and size need NVIDIA's driver. Its memory comes from Windows' "
      "counters."}},
    {"gpu-counters",
     check_gpu_counters,
     {NULL, "They need a GPU with a WDDM 2 driver. If Task Manager shows one, try: lodctr /R"}},
    {"engine", check_engine, {AGAIN, "Unpack the whole zip again."}},
    {"cuda", check_cuda, {"--device cuda needs a GPU, its driver, and soak built with nvcc."}},
    {"plots", check_plots, {OS_GET_GNUPLOT, OS_GET_GNUPLOT}},
    {"database", check_database, {OTHER_FILE, OTHER_FILE}},
};

/* What has been found so far, in both of its forms. */
typedef struct {
    json_t *list;
    Table table;
} Answers;

static void add_answer(Answers *answers, const char *name, bool ok, const char *found,
                       const char *remedy)
{
    json_array_append_new(answers->list, json_pack("{ss sb so so}", "name", name, "ok", ok, "found",
                                                   json_of_text(found), "remedy",
                                                   json_of_text(ok ? NULL : remedy)));
    const char *const cells[] = {ok ? "ok" : "no", name, found, "", "", remedy};
    for (size_t i = 0; i < (ok ? 3 : 6); i++)
        table_add(&answers->table, "%s", cells[i]);
}

static void check_counters(Answers *answers)
{
    static const SeriesId COUNTERS[] = {SERIES_RSS, SERIES_PRIVATE, SERIES_COMMIT,    SERIES_SHARED,
                                        SERIES_FDS, SERIES_THREADS, SERIES_PROCESSES, SERIES_CPU};
    for (size_t i = 0; i < COUNT_OF(COUNTERS); i++) {
        const char *name = BUILT_IN_SERIES[COUNTERS[i]].name;
        const bool may_be_too_old = COUNTERS[i] == SERIES_SHARED && OS_SYSTEM == OS_WINDOWS;
        char *remedy =
            may_be_too_old
                ? string_copy(
                      "It needs Windows 10 22H2 with the update of September 2023, or later.")
                : string_printf("Do not trust %s here, and report this output as a bug in soak.",
                                name);
        Text found = {0};
        const bool ok = specimen_check(COUNTERS[i], &found);
        add_answer(answers, name, ok, found.data, remedy);
        text_free(&found);
        free(remedy);
    }
}

/* These are no faults, and have no remedy but what their sentences say. */
static void list_what_is_left_out(Answers *answers, json_t *sentences)
{
    for (OsFeature feature = 0; feature < OS_FEATURE_COUNT; feature++) {
        if (!os_lacks(feature))
            continue;
        json_array_append_new(sentences, json_of_text(os_lacks(feature)));
        table_add(&answers->table, "--");
        table_add(&answers->table, "left out");
        table_add(&answers->table, "%s", os_lacks(feature));
    }
}

static const char *remedy_for_probe(const char *name)
{
    if (string_equal(name, "jvm"))
        return "It is built only where a JDK's jvmti.h is found: apt install default-jdk-headless, "
               "then build soak again.";
    return AGAIN;
}

static void check_probe(Answers *answers, const Probe *probe)
{
    const bool is_installed = probe_is_installed(probe);
    char *found = is_installed ? string_printf("--heap and --sites see into %s", probe->sees_into)
                               : string_printf("the probe for %s lacks its file %s",
                                               probe->sees_into, probe->file);
    add_answer(answers, probe->check, is_installed, found, remedy_for_probe(probe->check));
    free(found);
}

bool command_doctor(const Options *options, Result *result)
{
    (void)result;
    if (specimen_run_if_child())
        return true;
    Answers answers = {json_array(), {.columns = 3}};
    for (size_t i = 0; i < COUNT_OF(CHECKS); i++) {
        const char *remedy = CHECKS[i].remedies[OS_SYSTEM];
        if (!remedy)
            continue;
        Text found = {0};
        const bool ok = CHECKS[i].check(options, &found);
        add_answer(&answers, CHECKS[i].name, ok, found.data, remedy);
        text_free(&found);
    }
    check_counters(&answers);
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        if (!probe_is_left_out(&RUNTIME_SUPPORT[runtime].probe))
            check_probe(&answers, &RUNTIME_SUPPORT[runtime].probe);
    json_t *left_out = json_array();
    list_what_is_left_out(&answers, left_out);
    Text text = {0};
    table_finish(&answers.table, &text, "");
    if (options->json) {
        text_clear(&text);
        json_t *document = json_document("checks", json_incref(answers.list));
        json_object_set(document, "left_out", left_out);
        json_write(&text, document);
    }
    json_decref(left_out);
    json_decref(answers.list);
    results_print_text(&text);
    return true;
}
