/* What `stable` and `growth` may be said of, and the rules that only rare recordings need. */
#include "harness/analysis/analyse.h"
#include "tests/unit/harness/shapes.h"

static const char *rule_of(Readings readings)
{
    return VERDICT_RULE_NAMES[judge(readings).rule];
}

static void add_series(Run *run, const char *name, Readings readings)
{
    Samples *samples = &run->recording.samples;
    const size_t column = recording_find_or_add_series(&run->recording, name);
    for (size_t i = 0; i < readings.count; i++)
        samples_set(samples,
                    i < samples->count ? i : samples_add_row(samples, readings.seconds[i], NAN),
                    column, readings.values[i]);
    run->recording.seconds = readings.seconds[readings.count - 1];
}

/* With `heap`, a flat live heap was read beside it. */
static Finding private_under(Runtime runtime, bool heap, Readings readings)
{
    Run run = run_empty();
    run.recording.runtime = runtime;
    add_series(&run, "private", readings);
    const size_t column =
        heap ? recording_find_or_add_series(&run.recording, "live_heap_bytes") : 0;
    for (size_t row = 0; heap && row < readings.count; row++)
        samples_set(&run.recording.samples, row, column, MIB(20));
    analyse_again(&run);
    Finding finding = run.analysis.findings[0];
    finding.verdict = run.analysis.verdict;
    run_free(&run);
    return finding;
}

TEST(a_leak_of_three_times_the_stated_bound_is_never_stable)
{
    static const double SECONDS[] = {20, 600, 7200, 3 * 86400};
    static const size_t COUNTS[] = {12, 40, 150, 600};
    int tried = 0;
    for (uint64_t trial = 1; trial <= 3000; trial++) {
        uint64_t seed = trial;
#define ONE_OF(count) (size_t)(random_next(&seed) % (count))
        const Sampling how = {COUNTS[ONE_OF(4)],
                              SECONDS[ONE_OF(4)],
                              MIB(100),
                              3 * pow(random_uniform(&seed), 3),
                              0.95 * random_uniform(&seed),
                              ONE_OF(2)};
        const Readings readings = simulate(HEALTHY[ONE_OF(COUNT_OF(HEALTHY))], how, trial);
        const Runtime runtime = ONE_OF(2) ? RUNTIME_NATIVE : RUNTIME_NODE;
        const bool heap = ONE_OF(2);
        const double peak_until = (double)ONE_OF(2) * 0.4 * random_uniform(&seed) * how.seconds;
        const double onset = (double)ONE_OF(2) * how.seconds / 2;
        double *values = (double *)readings.values;
        for (size_t i = 1; i < readings.count; i++)
            values[i] += readings.seconds[i] < peak_until ? MIB(500) : 0;
        const Finding before = private_under(runtime, heap, readings);
        if (before.verdict != VERDICT_STABLE || finding_vote(&before) != VERDICT_STABLE)
            continue;
        assert_true(before.rules_out_per_second > 0);
        for (size_t i = 0; i < readings.count; i++)
            values[i] += 3 * before.rules_out_per_second * fmax(readings.seconds[i] - onset, 0);
        if (private_under(runtime, heap, readings).verdict == VERDICT_STABLE)
            fail_msg("trial %d hides three times %g B/s", (int)trial, before.rules_out_per_second);
        tried++;
    }
    print_message("# leaks added to stable recordings: %d\n", tried);
    assert_true(tried > 1200);
}

COURSE(restarted_every_six_hours, 240 * tooth(x + p, 4))

TEST(climbs_of_hours_that_only_end_in_sudden_falls_are_never_stable)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        assert_int_not_equal(
            judge(simulate(restarted_every_six_hours, (Sampling){1440, 86400, MIB(250), 2}, seed))
                .verdict,
            VERDICT_STABLE);
        assert_string_equal(
            rule_of(simulate(restarted_every_six_hours, (Sampling){1440, 600, MIB(250), 2}, seed)),
            "settled");
        assert_string_equal(
            rule_of(simulate(waves, (Sampling){1440, 5 * 86400, MIB(250), 2}, seed)), "settled");
    }
}

COURSE(warms_up_in_each_life, 300 * fmin(72 * tooth(x, 4), 1) + 60 * tooth(x, 4))
COURSE(restarted_after_a_peak, 900 * (x < 0.007) + 240 * tooth(x, 4))
COURSE(restarted_each_hour, 400 * tooth(x, 24))
COURSE(leaks_after_a_long_peak, 500 * (x > 0.01 && x < 0.67) + 180 * fmax(x - 0.75, 0))

TEST(warm_ups_and_peaks_hide_no_such_climb_and_no_late_leak)
{
    const Sampling day = {1440, 86400, MIB(250), 1};
    assert_string_equal(rule_of(simulate(warms_up_in_each_life, day, 1)), "long-climbs");
    assert_string_equal(rule_of(simulate(restarted_after_a_peak, day, 1)), "long-climbs");
    assert_string_equal(rule_of(simulate(restarted_each_hour, day, 1)), "long-climbs");
    assert_string_equal(rule_of(simulate(leaks_after_a_long_peak, USUAL, 1)), "still-rising");
}

TEST(a_level_that_wanders_is_seldom_growth_and_one_that_also_drifts_is)
{
    static double seconds[2000], values[2000];
    int growth[2] = {0};
    for (uint64_t trial = 0; trial < 200; trial++) {
        uint64_t seed = trial + 1;
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            seconds[i] = 120 * (double)i;
            values[i] = (i ? values[i - 1] : MIB(500)) +
                        MIB(0.3) * (gaussian(&seed) + 0.2 * (double)(trial % 2));
        }
        growth[trial % 2] +=
            judge((Readings){seconds, values, NULL, COUNT_OF(values)}).verdict == VERDICT_GROWTH;
    }
    assert_true(growth[0] <= 4 && growth[1] >= 95);
}

TEST(a_cache_that_random_keys_have_nearly_filled_is_never_growth)
{
    static double seconds[300], values[300];
    for (uint64_t trial = 1; trial <= 40; trial++) {
        uint64_t seed = trial;
        bool has[2000] = {0};
        double count = 0;
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            for (int key = 0; key < 15; key++) {
                bool *slot = &has[random_next(&seed) % COUNT_OF(has)];
                count += !*slot, *slot = true;
            }
            seconds[i] = (double)i, values[i] = MIB(20) + KIB(20) * count;
        }
        assert_string_equal(rule_of((Readings){seconds, values, NULL, COUNT_OF(values)}),
                            "slowing");
    }
}

COURSE(uneven_to_the_end, 10 * ((x > 0.55) + (x > 0.93) + (x > 0.65)))
COURSE(three_stairs, 30 * ((x > 0.2) + (x > 0.55) + (x > 0.9)))

TEST(a_floor_that_still_rises_unevenly_is_not_stable_and_three_stairs_are_growth)
{
    assert_string_equal(rule_of(simulate(uneven_to_the_end, USUAL, 1)), "still-rising");
    assert_string_equal(rule_of(simulate(three_stairs, USUAL, 1)), "stairs");
}

COURSE(touched_at_the_end, x > 0.985 ? 4000 * (x - 0.985) : 0)
COURSE(committed_at_the_end, x > 0.985 ? 100 : 0)

TEST(touching_one_allocation_at_the_very_end_is_not_growth)
{
    const Sampling how = {6000, 100, MIB(100)};
    Run run = run_empty();
    add_series(&run, "private", simulate(touched_at_the_end, how, 1));
    analyse_again(&run);
    assert_int_equal(run.analysis.verdict, VERDICT_GROWTH);
    add_series(&run, "commit", simulate(committed_at_the_end, how, 1));
    analyse_again(&run);
    assert_int_equal(run.analysis.findings[0].rule, RULE_ONE_ALLOCATION);
    run_free(&run);
}

COURSE(young_generation_grows, 300 * x)

TEST(each_collector_is_allowed_its_own_young_generation)
{
    const Readings readings = simulate(young_generation_grows, USUAL, 1);
    assert_int_equal(private_under(RUNTIME_DOTNET, false, readings).rule, RULE_COLLECTOR_WARM_UP);
    assert_int_equal(private_under(RUNTIME_JVM, false, readings).rule, RULE_COLLECTOR_WARM_UP);
    assert_int_equal(private_under(RUNTIME_NODE, false, readings).verdict, VERDICT_GROWTH);
}

TEST(a_heap_that_was_committed_ahead_may_take_hours_to_touch)
{
    static const Runtime RUNTIMES_TRIED[] = {RUNTIME_DOTNET, RUNTIME_JVM, RUNTIME_GO};
    const Sampling hours = {600, 7200, MIB(100)};
    for (size_t i = 0; i < COUNT_OF(RUNTIMES_TRIED); i++) {
        Run run = run_empty();
        run.recording.runtime = RUNTIMES_TRIED[i];
        add_series(&run, "private", simulate(young_generation_grows, hours, 1));
        add_series(&run, "commit", simulate(flat, hours, 1));
        analyse_again(&run);
        assert_int_equal(run.analysis.verdict,
                         RUNTIMES_TRIED[i] == RUNTIME_GO ? VERDICT_GROWTH : VERDICT_INCONCLUSIVE);
        run_free(&run);
    }
}

TEST(a_series_that_stops_early_is_not_stable)
{
    Run run = run_empty();
    add_series(&run, "private", simulate(flat, USUAL, 1));
    add_series(&run, "queue_bytes", readings_slice(simulate(flat, USUAL, 1), 0, 300));
    analyse_again(&run);
    assert_int_equal(run.analysis.findings[1].rule, RULE_FELL_SILENT);
    assert_int_equal(run.analysis.verdict, VERDICT_INCONCLUSIVE);
    run_free(&run);
}

TEST(a_brief_program_that_is_still_reading_its_code_is_starting_up)
{
    for (int is_loading = 0; is_loading < 2; is_loading++) {
        Run run = run_empty();
        run.recording.ended = ENDED_COMPLETED;
        add_series(&run, "private", simulate(young_generation_grows, (Sampling){300, 6}, 1));
        add_series(&run, "shared", simulate(flat, (Sampling){300, 6}, 1));
        add_series(&run, "maps", simulate(young_generation_grows, (Sampling){300, 6}, 1));
        add_series(&run, "processes", simulate(flat, (Sampling){300, 6, 1}, 1));
        const Readings resident = simulate(young_generation_grows, (Sampling){300, 6}, 1);
        for (size_t i = 0; i < resident.count; i++)
            ((double *)resident.values)[i] *= 1 + 0.2 * is_loading;
        add_series(&run, "rss", resident);
        analyse_again(&run);
        assert_int_equal(run.analysis.verdict, is_loading ? VERDICT_INCONCLUSIVE : VERDICT_GROWTH);
        run_free(&run);
    }
}

static Sites two_kinds_of_site(void *unused, const GrowingSeries *growing)
{
    (void)unused, (void)growing;
    Sites sites = {0};
    APPEND(sites.items, sites.count, (Site){MIB(2), .kind = SITE_NATIVE});
    APPEND(sites.items, sites.count, (Site){MIB(1), .kind = SITE_OBJECTS});
    return sites;
}

TEST(the_shares_of_sites_are_of_one_total)
{
    Run run = run_empty();
    add_series(&run, "private", simulate(young_generation_grows, USUAL, 1));
    add_series(&run, "live_heap_bytes", simulate(steady, USUAL, 1));
    run.analysis = analyse(&run.plan, &run.recording, &(Insight){two_kinds_of_site});
    assert_near(run.analysis.sites.items[0].share, 2.0 / 3, 0.001);
    assert_near(run.analysis.sites.items[1].share, 1.0 / 3, 0.001);
    run_free(&run);
}

COURSE(only_in_the_last_third, 120 * fmax(x - 0.67, 0))

static Holders note_question(void *asked, const HolderQuestion *question)
{
    *(HolderQuestion *)asked = *question;
    return (Holders){0};
}

TEST(holders_are_sought_from_when_the_live_heap_began_to_grow)
{
    Run run = run_empty();
    HolderQuestion asked = {0};
    add_series(&run, "private", simulate(steady, USUAL, 1));
    add_series(&run, "live_heap_bytes", simulate(only_in_the_last_third, USUAL, 1));
    run.analysis =
        analyse(&run.plan, &run.recording, &(Insight){two_kinds_of_site, note_question, &asked});
    assert_near(asked.from_second / asked.to_second, 0.67, 0.1);
    run_free(&run);
}

COURSE(until_the_work_stops, 60 * fmin(x, 0.65))

TEST(a_leak_that_stops_only_when_the_steps_do_is_growth)
{
    static double steps[600];
    Readings readings = simulate(until_the_work_stops, USUAL, 1);
    assert_string_equal(rule_of(readings), "settled");
    for (size_t i = 0; i < readings.count; i++)
        steps[i] = fmin((double)i, 0.65 * 600);
    readings.steps = steps;
    assert_string_equal(rule_of(readings), "around-a-break");
}
