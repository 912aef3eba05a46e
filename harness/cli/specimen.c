#include "harness/cli/specimen.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "harness/sample/sampler.h"
#include "os/os.h"

static const char VARIABLE[] = "SOAK_SPECIMEN";
static const double PATIENCE_SECONDS = 60, SLACK = 0.25;

static void *volatile kept;

static void touch(double bytes)
{
    if ((kept = os_pages_map((size_t)bytes)))
        memset(kept, 1, (size_t)bytes);
}

static void commit(double bytes)
{
    kept = os_pages_map((size_t)bytes);
}

static void share(double bytes)
{
    if ((kept = os_pages_map_shared((size_t)bytes)))
        memset(kept, 1, (size_t)bytes);
}

static void open_handles(double count)
{
    OsHandle bell;
    Error unused;
    for (int i = 0; i < (int)count; i++)
        os_bell_open(&bell, &unused);
}

static void rest(void *unused)
{
    (void)unused;
    os_sleep(PATIENCE_SECONDS);
}

static void start_threads(double count)
{
    Error unused;
    for (int i = 0; i < (int)count; i++)
        kept = os_thread_start(rest, NULL, &unused);
}

static void compute(double seconds)
{
    const double until = os_self_cpu_seconds() + seconds;
    while (os_self_cpu_seconds() < until)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

static const struct Trial {
    SeriesId id;
    void (*take)(double amount);
    double amount;
    const char *action;
    SeriesId unmoved; /* a series that the action must not move, or SERIES_OTHER */
} TRIALS[] = {
    {SERIES_RSS, touch, MIB(32), "touched", SERIES_OTHER},
    {SERIES_PRIVATE, touch, MIB(32), "touched", SERIES_OTHER},
    {SERIES_COMMIT, commit, MIB(64), "committed and never touched", SERIES_PRIVATE},
    {SERIES_SHARED, share, MIB(32), "mapped as shared memory", SERIES_COMMIT},
    {SERIES_FDS, open_handles, 200, "opened", SERIES_OTHER},
    {SERIES_THREADS, start_threads, 24, "started", SERIES_OTHER},
    {SERIES_CPU, compute, 0.3, "spent computing", SERIES_OTHER},
};

bool specimen_run_if_child(void)
{
    const char *trial_name = getenv(VARIABLE);
    if (!trial_name)
        return false;
    for (size_t i = 0; i < COUNT_OF(TRIALS); i++)
        if (string_equal(BUILT_IN_SERIES[TRIALS[i].id].name, trial_name))
            TRIALS[i].take(TRIALS[i].amount);
    puts("ready");
    fflush(stdout);
    rest(NULL);
    return true;
}

static bool says_ready(OsHandle reader)
{
    char first;
    return os_wait(&(OsWait){reader}, 1, PATIENCE_SECONDS) && os_read(reader, &first, 1) == 1;
}

/* As a workload is measured. Its cpu is in seconds. */
static Sample sample_job(const OsJob *job)
{
    Sampler sampler;
    Sample sample;
    sampler_open(&sampler, os_job_guard(job));
    sampler_take(&sampler, 0, true, &sample);
    sample.values[SERIES_CPU] = sampler.cpu_seconds;
    sampler_close(&sampler);
    return sample;
}

static Sample measure(const char *trial_name)
{
    OsPipe output;
    if (!os_pipe_open(&output))
        return sample_empty();
    char *self = os_self_program();
    Pairs environment = {0};
    pairs_set(&environment, VARIABLE, trial_name);
    const OsLaunch launch = {(const char *const[]){self, "doctor", NULL},
                             .environment = &environment,
                             .streams = {OS_NO_HANDLE, output.writer, OS_NO_HANDLE}};
    Error unused;
    OsJob *job = os_job_start(&launch, &unused);
    os_close(&output.writer);
    const Sample sample = job && says_ready(output.reader) ? sample_job(job) : sample_empty();
    os_job_close(job);
    os_close(&output.reader);
    pairs_free(&environment);
    free(self);
    return sample;
}

static const char *noun_of(SeriesId id)
{
    return OS_SYSTEM == OS_WINDOWS ? series_windows_noun(id) : BUILT_IN_SERIES[id].noun;
}

static Phrase amount_of(SeriesId id, double amount)
{
    return id == SERIES_CPU ? units_time(amount) : units_amount(amount, BUILT_IN_SERIES[id].unit);
}

static bool check_trial(const struct Trial *trial, const Sample *plain, Text *found)
{
    const SeriesId id = trial->id;
    const Sample sample = measure(BUILT_IN_SERIES[id].name);
    const double rise = sample.values[id] - plain->values[id];
    const double stray = trial->unmoved == SERIES_OTHER
                             ? 0
                             : sample.values[trial->unmoved] - plain->values[trial->unmoved];
    text_add(found, noun_of(id));
    if (isnan(rise)) {
        text_add(found, " cannot be read");
        return false;
    }
    text_printf(found, " rose by %s for %s %s", amount_of(id, rise).text,
                amount_of(id, trial->amount).text, trial->action);
    if (stray > SLACK * trial->amount)
        text_printf(found, ", and so did %s", noun_of(trial->unmoved));
    /* CPU time is counted in ticks, and a child's start takes an uneven part of it. */
    const double slack = id == SERIES_CPU ? 2 * SLACK : SLACK;
    return fabs(rise - trial->amount) <= slack * trial->amount && !(stray > SLACK * trial->amount);
}

bool specimen_check(SeriesId id, Text *found)
{
    static Sample plain;
    if (!(plain.values[SERIES_PROCESSES] > 0))
        plain = measure("nothing");
    for (size_t i = 0; i < COUNT_OF(TRIALS); i++)
        if (TRIALS[i].id == id)
            return check_trial(&TRIALS[i], &plain, found);
    text_printf(found, "a tree of one child has the process count %s",
                units_count(plain.values[SERIES_PROCESSES]).text);
    return fabs(plain.values[SERIES_PROCESSES] - 1) < 0.5;
}
