/* Runs from Windows, which trims working sets and whose GPU counter can show false leaks. */
#include "harness/analysis/analyse.h"
#include "tests/unit/harness/shapes.h"

typedef struct {
    const char *name;
    Course *course;
} Measured;

static Run run_on(const char *system, const Measured *series)
{
    Run run = run_empty();
    pairs_set(&run.recording.environment, "system", system);
    for (const Measured *each = series; each->name; each++)
        recording_find_or_add_series(&run.recording, each->name);
    for (int i = 0; i <= 600; i++) {
        const size_t row = samples_add_row(&run.recording.samples, run.recording.seconds = i, NAN);
        for (size_t column = 0; series[column].name; column++)
            samples_set(&run.recording.samples, row, column,
                        MIB(200 + series[column].course(i / 600.0, 1)));
    }
    recording_describe_counters(&run.recording);
    analyse_again(&run);
    return run;
}

#define ON(system, ...) run_on(system, (Measured[]){__VA_ARGS__, {0}})

static void expect(Run run, Verdict verdict, const char *lead, Cause cause)
{
    assert_string_equal(VERDICT_NAMES[run.analysis.verdict], VERDICT_NAMES[verdict]);
    assert_string_equal(run_lead_series(&run)->name, lead);
    assert_int_equal(run.analysis.cause, cause);
    run_free(&run);
}

COURSE(refilling, -150 + 100 * x)
COURSE(trimmed_as_it_leaks, 25 * tooth(x, 4) - 100)

TEST(a_working_set_that_refills_within_flat_private_bytes_is_no_leak)
{
    expect(ON("Windows 10", {"rss", refilling}, {"private", refilling}, {"commit", flat}),
           VERDICT_STABLE, "commit", CAUSE_NONE);
    expect(ON("Linux 6.1", {"rss", refilling}, {"private", refilling}, {"commit", flat}),
           VERDICT_GROWTH, "private", CAUSE_UNKNOWN);
}

TEST(private_bytes_leads_a_leak_and_is_called_untouched_only_with_no_trim)
{
    expect(ON("Windows 10", {"rss", steady}, {"private", steady}, {"commit", steady}),
           VERDICT_GROWTH, "commit", CAUSE_UNKNOWN);
    expect(ON("Windows 10", {"private", flat}, {"commit", steady}), VERDICT_GROWTH, "commit",
           CAUSE_UNTOUCHED);
    expect(ON("Windows 10", {"private", trimmed_as_it_leaks}, {"commit", steady}), VERDICT_GROWTH,
           "commit", CAUSE_UNKNOWN);
}

TEST(a_rise_in_the_gpu_counter_counts_only_if_the_whole_gpu_rises_too)
{
    expect(ON("Windows 10", {"commit", flat}, {"gpu", steady}, {"gpu_whole_device", flat}),
           VERDICT_INCONCLUSIVE, "gpu", CAUSE_NONE);
    expect(ON("Windows 10", {"commit", flat}, {"gpu", steady}, {"gpu_whole_device", steady}),
           VERDICT_GROWTH, "gpu", CAUSE_GPU);
}
