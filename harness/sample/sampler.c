#include "harness/sample/sampler.h"

#include <math.h>

#include "base/memory.h"
#include "os/clock.h"

/* CPU time comes in ticks of 10 ms, so a percentage needs a longer window. */
static const double CPU_WINDOW_SECONDS = 0.25, SHORTEST_CPU_WINDOW_SECONDS = 0.05;

static const double ASK_AGAIN_GROWTH = 1.25, DRIVER_CHECK_SECONDS = 1;

static void count_processes(Sampler *sampler, Sample *sample)
{
    const Tree *tree = &sampler->tree;
    double count = 0; /* a child that is not reaped still holds a process id */
    for (size_t i = 0; i < tree->count; i++)
        count += tree->members[i].measured || tree->members[i].process.zombie;
    sample->values[SERIES_PROCESSES] = count;
}

static double cpu_counter(const Tree *tree)
{
    double seconds = 0;
    for (size_t i = 0; i < tree->count; i++)
        seconds += tree->members[i].process.cpu_seconds;
    return seconds;
}

static void read_cpu(Sampler *sampler, Sample *sample)
{
    const double counter = cpu_counter(&sampler->tree);
    sampler->cpu_seconds += fmax(counter - sampler->cpu_counter, 0);
    sampler->cpu_counter = counter;
    CpuMark *marks = sampler->cpu_marks;
    if (sampler->now - marks[1].at >= CPU_WINDOW_SECONDS) {
        marks[0] = marks[1];
        marks[1] = (CpuMark){sampler->now, sampler->cpu_seconds};
    }
    const double window = sampler->now - marks[0].at;
    if (window >= SHORTEST_CPU_WINDOW_SECONDS)
        sample->values[SERIES_CPU] =
            round(100 * (sampler->cpu_seconds - marks[0].cpu_seconds) / window);
}

static void read_gpus(Sampler *sampler, Sample *sample)
{
    Tree *tree = &sampler->tree;
    if (sampler->nvml)
        nvml_sample(sampler->nvml, tree, sample->values);
    if (sampler->gpu_counters && !nvml_attributes(sampler->nvml))
        gpu_counters_sample(sampler->gpu_counters, &sampler->counters_attribute, tree,
                            sample->values);
    if (!sampler->nvml || sampler->now < sampler->driver_due)
        return;
    for (size_t i = 0; i < tree->count && !sampler->uses_gpu; i++)
        sampler->uses_gpu = os_process_uses_cuda(&tree->members[i].process);
    sampler->driver_due = sampler->now + DRIVER_CHECK_SECONDS;
}

/* It asks again when a process has grown by a quarter: a launcher loads its runtime later. */
static void find_runtime(Sampler *sampler, Sample *sample)
{
    (void)sample;
    const Member *largest = NULL;
    for (const Member *member = sampler->tree.members;
         member < sampler->tree.members + sampler->tree.count; member++)
        if (member->measured &&
            (!largest || member->values[SERIES_RSS] > largest->values[SERIES_RSS]))
            largest = member;
    if (!largest || !(largest->values[SERIES_RSS] > ASK_AGAIN_GROWTH * sampler->runtime_bytes))
        return;
    const OsRuntime runtime = os_process_runtime(&largest->process);
    if (runtime.kind) {
        os_runtime_close(&sampler->runtime_files);
        sampler->runtime = runtime.kind;
        sampler->runtime_files = runtime;
    }
    sampler->runtime_bytes = largest->values[SERIES_RSS];
}

static void count_stranger(OsPid pid, void *context)
{
    Sampler *sampler = context;
    OsProcess process;
    if (!tree_has(&sampler->tree, pid) && os_process_find(pid, &process) &&
        !tree_has(&sampler->tree, process.parent))
        sampler->container = NULL;
}

static void read_container(Sampler *sampler, Sample *sample)
{
    if (sampler->container && !sampler->container_is_named)
        os_container_each_process(sampler->container, count_stranger, sampler);
    if (sampler->container)
        sample->values[SERIES_CGROUP] = os_container_used_bytes(sampler->container);
    if (isnan(sample->values[SERIES_CGROUP]) && !sampler->container_is_named)
        sampler->container = NULL;
}

static void read_heaps(Sampler *sampler, Sample *sample)
{
    heaps_read(&sampler->heaps, &sampler->tree, sampler->now, &sample->gauges);
}

typedef enum {
    COST_SLIGHT,
    COST_WORK, /* it holds a lock that the process needs */
    COST_WAITING,
} Cost;

/* A source reads one series of each process, or whatever it likes of the whole. Memory is not
 * here: it is read first, since it settles which processes count. */
typedef struct {
    Cost cost;
    SeriesId series;
    double (*read_process)(const OsProcess *process);
    void (*read_whole)(Sampler *sampler, Sample *sample);
} Source;

static const Source SOURCES[] = {
    {COST_SLIGHT, SERIES_FDS, os_process_count_descriptors},
    {COST_WORK, SERIES_MAPS, os_process_count_mappings},
    {COST_SLIGHT, .read_whole = count_processes},
    {COST_SLIGHT, .read_whole = read_cpu},
    {COST_WORK, .read_whole = read_heaps},
    {COST_SLIGHT, .read_whole = find_runtime},
    {COST_SLIGHT, .read_whole = read_container},
    {COST_WAITING, .read_whole = read_gpus},
};

static void read_source(Sampler *sampler, const Source *source, Budget *budget, Sample *sample)
{
    double (*const clock)(void) = source->cost == COST_WAITING ? os_seconds : os_work_seconds;
    const double started = source->cost == COST_SLIGHT ? 0 : clock();
    if (source->read_whole)
        source->read_whole(sampler, sample);
    for (size_t i = 0; source->read_process && i < sampler->tree.count; i++) {
        Member *member = &sampler->tree.members[i];
        if (member->measured)
            member->values[source->series] = source->read_process(&member->process);
    }
    if (source->cost != COST_SLIGHT)
        (source->cost == COST_WAITING ? budget_spend_waiting : budget_spend)(
            budget, sampler->now, tree_crowding(&sampler->tree) * (clock() - started));
}

/* A sum that lacks one member would look like a drop, so NAN spreads to it. */
static double sum_of(const Tree *tree, SeriesId id)
{
    double sum = 0;
    bool any = false;
    for (size_t i = 0; i < tree->count; i++) {
        sum += tree->members[i].measured ? tree->members[i].values[id] : 0;
        any = any || tree->members[i].measured;
    }
    return any ? sum : (double)NAN;
}

static void add_unmapped(Sampler *sampler, Sample *sample, bool urgent)
{
    sample->machine_shared_bytes = os_machine_shared_bytes();
    const double bytes =
        unmapped_bytes(&sampler->unmapped, &sampler->tree, sample->values[SERIES_SHARED],
                       sample->machine_shared_bytes, sampler->now, urgent);
    sample->values[SERIES_SHARED] += bytes;
    sample->bounded_bytes += bytes;
}

/* The figure is the whole machine's. What another program lets go must not hide what comes after.
 */
static void follow_stray_memory(Sampler *sampler, double bytes)
{
    Census *census = &sampler->censuses[CENSUS_STRAY];
    if (!(sampler->base_stray_bytes > 0))
        sampler->base_stray_bytes = bytes;
    if (bytes < census->peak - LEAST_STRAY_BYTES) {
        census->peak = bytes;
        sampler->base_stray_bytes = fmin(sampler->base_stray_bytes, bytes);
    }
}

static void take_censuses(Sampler *sampler, const Sample *sample)
{
    static OsHoldingWalk *const WALKS[CENSUS_KINDS] = {os_each_descriptor, os_each_thread,
                                                       os_each_mapping};
    const double totals[CENSUS_KINDS] = {
        sample->values[SERIES_FDS], sample->values[SERIES_THREADS], sample->values[SERIES_MAPS],
        sample->machine_shared_bytes - sample->values[SERIES_SHARED]};
    follow_stray_memory(sampler, totals[CENSUS_STRAY]);
    for (CensusKind kind = 0; kind < CENSUS_KINDS; kind++) {
        if (!census_is_due(&sampler->censuses[kind], totals[kind], sampler->now))
            continue;
        const double started = os_work_seconds();
        Tallies tallies = {.second = sampler->now};
        for (size_t i = 0; WALKS[kind] && i < sampler->tree.count; i++)
            if (sampler->tree.members[i].measured)
                WALKS[kind](&sampler->tree.members[i].process, census_count, &tallies);
        if (!WALKS[kind])
            os_each_shared_holding(census_count, &tallies);
        census_enter(&sampler->censuses[kind], tallies, totals[kind], os_work_seconds() - started);
    }
}

Sample sample_empty(void)
{
    Sample sample = {.bounded_bytes = NAN};
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        sample.values[id] = NAN;
    return sample;
}

void sampler_open(Sampler *sampler, OsPid guard)
{
    *sampler = (Sampler){.budgets = memory_new(COUNT_OF(SOURCES), sizeof(Budget))};
    tree_open(&sampler->tree, guard, true);
}

void sampler_attach(Sampler *sampler, const Roster *roots)
{
    *sampler = (Sampler){tree_empty(), .budgets = memory_new(COUNT_OF(SOURCES), sizeof(Budget))};
    tree_adopt(&sampler->tree, roots);
    tree_refresh(&sampler->tree);
    sampler->cpu_counter = cpu_counter(&sampler->tree);
}

void sampler_close(Sampler *sampler)
{
    tree_close(&sampler->tree);
    nvml_close(sampler->nvml);
    os_gpu_counters_close(sampler->gpu_counters);
    os_runtime_close(&sampler->runtime_files);
    groups_free(&sampler->groups);
    exits_free(&sampler->exits);
    unmapped_free(&sampler->unmapped);
    for (CensusKind kind = 0; kind < CENSUS_KINDS; kind++)
        census_free(&sampler->censuses[kind]);
    heaps_close(&sampler->heaps);
    blame_free(&sampler->blame);
    free(sampler->budgets);
    *sampler = (Sampler){0};
}

bool sampler_take(Sampler *sampler, double now, bool urgent, Sample *sample)
{
    const FootprintReading memory =
        footprint_read(&sampler->footprint, &sampler->tree, now, urgent);
    sampler->now = now;
    *sample = sample_empty();
    sample->bounded_bytes = memory.bounded_bytes;
    sample->cost_seconds = tree_crowding(&sampler->tree) * memory.cost_seconds;
    for (size_t i = 0; i < COUNT_OF(SOURCES); i++)
        if (urgent || budget_allows(&sampler->budgets[i], now))
            read_source(sampler, &SOURCES[i], &sampler->budgets[i], sample);
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        if (isnan(sample->values[id]))
            sample->values[id] = sum_of(&sampler->tree, id);
    add_unmapped(sampler, sample, urgent);
    sample->glanced_bytes =
        fmax(sample->values[os_trims_processes() ? SERIES_COMMIT : SERIES_RSS], 0) +
        fmax(sample->machine_shared_bytes, 0);
    groups_update(&sampler->groups, &sampler->tree, now);
    exits_update(&sampler->exits, &sampler->tree, now);
    take_censuses(sampler, sample);
    blame_update(&sampler->blame, &sampler->tree, sample->values, now);
    return !isnan(sample->values[SERIES_RSS]);
}

Sample sampler_weigh(Sampler *sampler, double now, bool urgent)
{
    const FootprintReading memory =
        footprint_read(&sampler->footprint, &sampler->tree, now, urgent);
    Sample sample = sample_empty();
    sample.bounded_bytes = memory.bounded_bytes;
    sample.cost_seconds = tree_crowding(&sampler->tree) * memory.cost_seconds;
    sample.glanced_bytes = footprint_glance(&sampler->tree) + fmax(os_machine_shared_bytes(), 0);
    return sample;
}

double sampler_spare_descriptors(const Sampler *sampler)
{
    const Member *fullest = NULL;
    for (size_t i = 0; i < sampler->tree.count; i++) {
        const Member *member = &sampler->tree.members[i];
        if (member->measured &&
            (!fullest || member->values[SERIES_FDS] > fullest->values[SERIES_FDS]))
            fullest = member;
    }
    return fullest ? os_process_descriptor_limit(&fullest->process) - fullest->values[SERIES_FDS]
                   : (double)NAN;
}
