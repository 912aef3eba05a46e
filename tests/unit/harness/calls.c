#include <math.h>

#include "base/record/run.h"
#include "harness/analysis/calls.h"
#include "tests/unit/test.h"

/* The live heap's finding after rounds of 250 calls, at a millisecond each. */
static Finding judged(Runtime runtime, double calls, double (*kept)(double calls))
{
    Run run = run_empty();
    run.recording.runtime = runtime;
    recording_add_series(&run.recording, &BUILT_IN_SERIES[SERIES_LIVE_HEAP]);
    for (int made = 250; made <= calls; made += 250)
        samples_set(&run.recording.samples,
                    samples_add_row(&run.recording.samples, made / 1000.0, made), 0,
                    5e6 + kept(made));
    Finding *findings = calls_judge(&run.recording), finding = *findings;
    free(findings);
    run_free(&run);
    return finding;
}

static double eight_bytes(double calls)
{
    return 8 * calls;
}
static double array_by_halves(double calls)
{
    return 8 * pow(1.5, ceil(log(calls) / log(1.5)));
}
static double cache_of_5000(double calls)
{
    return 100 * fmin(calls, 5000) + (calls > 9000) * 150000;
}
static double leak_behind_a_fall(double calls)
{
    return 8 * calls - (calls > 1500) * 2e5;
}
static double compiling(double calls)
{
    return 9000 * floor(calls / 1100);
}

TEST(eight_bytes_a_call_are_growth_and_never_stable)
{
    for (int calls = 250; calls < 30000; calls += 250) {
        assert_int_equal(judged(RUNTIME_PYTHON, calls, eight_bytes).verdict,
                         calls < 7500 ? VERDICT_INCONCLUSIVE : VERDICT_GROWTH);
        assert_int_not_equal(judged(RUNTIME_NODE, calls, array_by_halves).verdict, VERDICT_STABLE);
        assert_int_not_equal(judged(RUNTIME_NODE, calls, leak_behind_a_fall).verdict,
                             VERDICT_STABLE);
    }
    assert_true(judged(RUNTIME_NODE, 8000, eight_bytes).per_step == 8);
    assert_int_equal(judged(RUNTIME_NODE, 18000, array_by_halves).verdict, VERDICT_GROWTH);
}

TEST(a_cache_that_fills_and_then_resizes_once_is_never_growth)
{
    for (int calls = 250; calls < 30000; calls += 250)
        assert_int_not_equal(judged(RUNTIME_PYTHON, calls, cache_of_5000).verdict, VERDICT_GROWTH);
    assert_int_equal(judged(RUNTIME_PYTHON, 21000, cache_of_5000).verdict, VERDICT_STABLE);
}

TEST(a_few_early_steps_are_growth_only_where_there_is_no_compiler)
{
    assert_int_equal(judged(RUNTIME_PYTHON, 9000, compiling).verdict, VERDICT_GROWTH);
    assert_int_equal(judged(RUNTIME_NODE, 9000, compiling).verdict, VERDICT_INCONCLUSIVE);
}
