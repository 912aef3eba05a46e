#include "base/record/settings.h"
#include "harness/analysis/analyse.h"
#include "harness/analysis/early.h"
#include "tests/unit/harness/shapes.h"

static void check_all_shapes(Sampling how)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        for (size_t i = 0; i < COUNT_OF(HEALTHY); i++)
            if (judge(simulate(HEALTHY[i], how, seed)).verdict == VERDICT_GROWTH)
                fail_msg("healthy shape %zu, seed %d, is called growth", i, (int)seed);
        for (size_t i = 0; i < COUNT_OF(LEAKING); i++)
            if (judge(simulate(LEAKING[i], how, seed)).verdict != VERDICT_GROWTH)
                fail_msg("leaking shape %zu, seed %d, is missed", i, (int)seed);
    }
}

#define SURVIVES(name, change)                                                                     \
    TEST(the_verdict_survives_##name)                                                              \
    {                                                                                              \
        Sampling how = USUAL;                                                                      \
        change;                                                                                    \
        check_all_shapes(how);                                                                     \
    }

SURVIVES(a_run_in_milliseconds, how.seconds = 0.12)
SURVIVES(a_run_in_days, how.seconds = 120 * 86400.0)
SURVIVES(a_constant_offset, how.base_bytes = GIB(500))
SURVIVES(uneven_sampling, how.uneven = true)
SURVIVES(gaps, how.gap = true)
SURVIVES(ten_times_more_samples, how.count = 6000)
SURVIVES(ten_times_fewer_samples, how.count = 60)

TEST(at_most_one_healthy_series_in_a_hundred_is_called_growth)
{
    static const double CORRELATIONS[] = {0, 0.5, 0.9, 0.97};
    int alarms = 0, trials = 0;
    for (uint64_t seed = 1; seed <= 400; seed++) {
        for (size_t i = 0; i < COUNT_OF(HEALTHY); i++, trials++) {
            const Sampling how = {600, 120, MIB(100), 0.1 * (double)(1 + seed % 29),
                                  CORRELATIONS[seed % 4]};
            alarms += judge(simulate(HEALTHY[i], how, seed * 31 + i)).verdict == VERDICT_GROWTH;
        }
    }
    print_message("# false alarms: %d of %d\n", alarms, trials);
    assert_true(100 * alarms <= trials);
}

COURSE(sixty_mib, 60 * x)

TEST(the_interval_holds_the_true_rate_nine_times_in_ten_under_correlated_noise)
{
    static const double CORRELATIONS[] = {0, 0.8, 0.95, 0.99};
    for (size_t i = 0; i < COUNT_OF(CORRELATIONS); i++) {
        int held = 0;
        double width = 0;
        for (uint64_t seed = 1; seed <= 300; seed++) {
            const Finding f = judge(
                simulate(sixty_mib, (Sampling){600, 120, MIB(100), 2, CORRELATIONS[i]}, seed));
            held += f.per_second_low <= MIB(0.5) && MIB(0.5) <= f.per_second_high;
            width += (f.per_second_high - f.per_second_low) / MIB(0.5) / 300;
        }
        print_message("# correlation %g: %d of 300 held, mean width %.2f\n", CORRELATIONS[i], held,
                      width);
        assert_true(held >= 270);
        assert_true(width < 0.5);
    }
}

TEST(each_shape_gets_its_name)
{
    static const struct {
        Course *course;
        Shape shape;
    } NAMED[] = {{steady, SHAPE_STEADY},
                 {stepped, SHAPE_STEPPED},
                 {accelerating, SHAPE_ACCELERATING},
                 {late_onset, SHAPE_LATE_ONSET},
                 {under_sawtooth, SHAPE_RISING_FLOOR},
                 {flat, SHAPE_FLAT},
                 {warm_up, SHAPE_WARM_UP},
                 {one_step, SHAPE_STEP},
                 {waves, SHAPE_FLUCTUATING}};
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        assert_string_equal(
            SHAPE_NAMES[judge(simulate(NAMED[i].course, (Sampling){600, 120}, 3)).shape],
            SHAPE_NAMES[NAMED[i].shape]);
}

TEST(ten_clean_readings_are_enough_and_three_never_are)
{
    assert_int_equal(judge(simulate(sixty_mib, (Sampling){10, 9}, 1)).verdict, VERDICT_GROWTH);
    assert_int_equal(judge(simulate(flat, (Sampling){10, 9}, 1)).verdict, VERDICT_STABLE);
    for (size_t count = 0; count <= 3; count++) {
        const Finding f =
            judge(readings_slice(simulate(sixty_mib, (Sampling){10, 9}, 1), 0, count));
        assert_int_equal(f.verdict, VERDICT_INCONCLUSIVE);
        assert_int_equal(f.reason, REASON_FEW_READINGS);
    }
}

TEST(an_onset_in_the_last_thousandth_is_found_to_the_step)
{
    static double seconds[700], values[700], steps[700];
    for (size_t i = 0; i < 700; i++) {
        seconds[i] = i < 600 ? (double)i : 599.3 + 0.01 * (double)(i - 599);
        steps[i] = 7000 * seconds[i];
        values[i] = MIB(2) + KIB(120) * fmax(steps[i] - 7000 * 599.3, 0);
    }
    const Finding f = judge((Readings){seconds, values, steps, 700});
    assert_near(f.onset_step, 7000 * 599.3, 20);
    assert_near(f.per_step, KIB(120), 100);
}

TEST(a_leak_just_above_what_stable_rules_out_is_seen)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        const Readings readings = simulate(seed % 2 ? flat : sawtooth, USUAL, seed);
        const double bound = judge(readings).rules_out_per_second;
        for (size_t i = 0; i < readings.count; i++)
            ((double *)readings.values)[i] += 1.5 * bound * readings.seconds[i];
        if (judge(readings).verdict != VERDICT_GROWTH)
            fail_msg("seed %d hides %g B/s: %s", (int)seed, 1.5 * bound,
                     VERDICT_RULE_NAMES[judge(readings).rule]);
    }
}

static Finding judge_with(Course *course, double seconds, const char *tolerance)
{
    Settings settings = {0};
    Error error;
    assert_true(settings_add_tolerance(&settings, tolerance, &error));
    const TrendLimits limits = trend_limits(&settings, &(Series){.unit = UNIT_BYTES, .limit = NAN});
    settings_free(&settings);
    return trend_judge(simulate(course, (Sampling){600, seconds, MIB(100)}, 1), &limits);
}

COURSE(trickle, 0.3 * x)

TEST(a_tolerance_excuses_slow_growth_and_demands_a_long_enough_run)
{
    assert_int_equal(judge_with(sixty_mib, 3600, "100MiB/h").verdict, VERDICT_STABLE);
    assert_int_equal(judge_with(sixty_mib, 3600, "10MiB/h").verdict, VERDICT_GROWTH);
    assert_int_equal(judge_with(trickle, 3600, "100KiB/h").verdict, VERDICT_GROWTH);
    assert_int_equal(judge_with(flat, 60, "8B/step").reason, REASON_NO_STEPS);
    const Finding brief = judge_with(flat, 10, "1MiB/h");
    assert_int_equal(brief.reason, REASON_TOLERANCE);
    assert_int_equal(judge_with(flat, 10 + brief.more_seconds, "1MiB/h").verdict, VERDICT_STABLE);
}

COURSE(taller_spikes, spikes(x, 3) * x)
COURSE(slow_cache, 100 * (1 - exp(-x / 0.4)))

TEST(rising_peaks_are_a_warning_and_a_cache_still_filling_is_inconclusive)
{
    const Finding peaks = judge(simulate(taller_spikes, USUAL, 1));
    assert_int_equal(peaks.verdict, VERDICT_STABLE);
    assert_near(peaks.peaks_per_second, MIB(200) / 120, MIB(0.2));
    assert_int_equal(judge(simulate(slow_cache, USUAL, 1)).reason, REASON_SLOWING);
}

TEST(a_counter_is_projected_to_both_wraps)
{
    const double seconds[] = {0, 1, 2, 3, 4}, steps[] = {0, 10, 20, 30, 40},
                 ids[] = {0, 4840, 9680, 14520, 19360};
    const Finding f = trend_project_counter((Readings){seconds, ids, steps, 5});
    assert_near(f.wraps_at_step, 4436949, 0);
    assert_near(f.wraps_unsigned_at_step, 8873899, 0);
    assert_near(f.wraps_at_second, 443694.97, 0.01);
}

static void add_series(Run *run, const char *name, Readings readings)
{
    const size_t column = recording_find_or_add_series(&run->recording, name);
    for (size_t i = 0; i < readings.count; i++)
        samples_set(&run->recording.samples,
                    i < run->recording.samples.count
                        ? i
                        : samples_add_row(&run->recording.samples, readings.seconds[i], NAN),
                    column, readings.values[i]);
    run->recording.seconds = readings.seconds[readings.count - 1];
}

TEST(rss_that_grows_only_through_the_file_cache_decides_nothing)
{
    Run run = run_empty();
    add_series(&run, "rss", simulate(steady, USUAL, 1));
    analyse_again(&run);
    assert_int_equal(run.analysis.verdict, VERDICT_GROWTH);
    add_series(&run, "private", simulate(flat, USUAL, 1));
    analyse_again(&run);
    assert_int_equal(run.analysis.verdict, VERDICT_STABLE);
    assert_int_equal(run.analysis.findings[0].verdict, VERDICT_GROWTH);
    run_free(&run);
}

/* A minute at 100 MiB, which rises by 1 MiB a sample from `onset` on, and then ends by itself. */
static Verdict verdict_of_finish(double onset, bool takes_steps)
{
    Run run = run_empty();
    const size_t column = recording_find_or_add_series(&run.recording, "private");
    for (int i = 0; i <= 3000; i++) {
        run.recording.seconds = i / 50.0;
        run.recording.steps = takes_steps ? i : NAN;
        samples_set(
            &run.recording.samples,
            samples_add_row(&run.recording.samples, run.recording.seconds, run.recording.steps),
            column, MIB(100 + 50 * fmax(run.recording.seconds - onset, 0)));
    }
    analyse_again(&run);
    assert_int_equal(run.analysis.verdict, VERDICT_GROWTH);
    run.recording.ended = ENDED_COMPLETED;
    analyse_again(&run);
    const Verdict verdict = run.analysis.verdict;
    assert_int_equal(run.analysis.closing_second > 0, verdict == VERDICT_STABLE);
    run_free(&run);
    return verdict;
}

TEST(a_last_second_without_steps_is_a_finish_and_anything_more_is_growth)
{
    assert_int_equal(verdict_of_finish(59, false), VERDICT_STABLE);
    assert_int_equal(verdict_of_finish(59, true), VERDICT_GROWTH);
    assert_int_equal(verdict_of_finish(57, false), VERDICT_GROWTH);
}

static bool stops_early(Course *course, uint64_t seed)
{
    Run run = run_empty();
    add_series(&run, "private", simulate(course, USUAL, seed));
    Recording seen = run.recording;
    for (seen.samples.count = 4;
         seen.samples.count < 590 && !early_growth_is_certain(&run.plan, &seen, 0);)
        seen.samples.count += 4;
    run_free(&run);
    return seen.samples.count < 590;
}

/* One that is still filling in a straight line after that is a leak, for all that anyone can see.
 */
COURSE(cache_fills_within_a_minute, cache_fills(x, p / 2))

TEST(fail_fast_stops_steady_leaks_and_no_healthy_run)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        assert_true(stops_early(steady, seed));
        for (size_t i = 0; i < COUNT_OF(HEALTHY); i++)
            assert_false(stops_early(
                HEALTHY[i] == cache_fills ? cache_fills_within_a_minute : HEALTHY[i], seed));
    }
}

COURSE(one_zero, fabs(x - 0.5 - 0.4 * p) < 0.001 ? -100 : 20 * x)
COURSE(restarted, 60 * (x < 0.4 + 0.45 * p ? x : x - 0.4 - 0.45 * p))
COURSE(idle_between, 60 * (x < 0.3 + 0.1 * p ? x : fmax(0.3 + 0.1 * p, x - 0.45)))
COURSE(late_then_freed, x > 0.82 + 0.1 * p ? 1 : 600 * fmax(x - 0.25, 0))
COURSE(cache_restarted, 60 * fmin(x < 0.4 + 0.2 * p ? x : x - 0.4 - 0.2 * p, 0.1))

TEST(one_odd_stretch_hides_no_leak_and_makes_none)
{
    Course *const odd[] = {one_zero, restarted, idle_between, late_then_freed};
    for (uint64_t seed = 1; seed <= 20; seed++) {
        for (size_t i = 0; i < COUNT_OF(odd); i++)
            if (judge(simulate(odd[i], USUAL, seed)).verdict != VERDICT_GROWTH)
                fail_msg("odd stretch %zu, seed %d, hides the leak: %s", i, (int)seed,
                         VERDICT_RULE_NAMES[judge(simulate(odd[i], USUAL, seed)).rule]);
        assert_near(judge(simulate(restarted, USUAL, seed)).per_second, MIB(0.5), MIB(0.1));
        assert_string_equal(VERDICT_RULE_NAMES[judge(simulate(cache_restarted, USUAL, seed)).rule],
                            "settled");
    }
}

COURSE(ageing,
       120 * x - (tooth(x, 2.5) > 0.85 ? 300 : 0) - (tooth(x, 211) > 0.8 ? 400 * tooth(x, 37) : 0))
COURSE(not_ageing, ageing(x, p) - 120 * x)

TEST(a_rise_that_lasts_for_days_is_found_under_far_larger_noise)
{
    const Sampling days = {3000, 3 * 86400, GIB(2), 10, 0.5};
    for (uint64_t seed = 1; seed <= 20; seed++) {
        const Finding found = judge(simulate(ageing, days, seed));
        assert_int_equal(found.verdict, VERDICT_GROWTH);
        assert_near(found.per_second * days.seconds, MIB(120), MIB(40));
        assert_int_not_equal(judge(simulate(not_ageing, days, seed)).verdict, VERDICT_GROWTH);
    }
}

TEST(no_growth_has_an_interval_that_holds_zero_and_each_verdict_names_its_rule)
{
    for (uint64_t seed = 1; seed <= 400; seed++) {
        const Sampling how = {60 + seed, 120, MIB(100), 0.02 * (double)seed, 0.9};
        const Finding f = judge(simulate(LEAKING[seed % COUNT_OF(LEAKING)], how, seed));
        assert_non_null(VERDICT_RULE_NAMES[f.rule]);
        if (f.verdict == VERDICT_GROWTH)
            assert_true(0 < f.per_second_low && f.per_second_low <= f.per_second &&
                        f.per_second <= f.per_second_high);
    }
}
