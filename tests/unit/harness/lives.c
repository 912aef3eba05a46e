#include "harness/analysis/analyse.h"
#include "harness/analysis/early.h"
#include "harness/supervise/outages.h"
#include "tests/unit/test.h"

/* Private memory in MiB at each age. */
typedef struct {
    double (*mib)(double age);
    double seconds;
} Stretch;

static double leaks(double age)
{
    return 20 + age;
}

static double leaks_slowly(double age)
{
    return 20 + age / 10;
}

static double warms_up(double age)
{
    return 20 + 4 * fmin(age, 20);
}

static double is_warm(double age)
{
    return warms_up(age + 100);
}

/* The list ends with an empty stretch. It is down for a second between lives. */
static Run service(const Stretch *lives)
{
    Run run = run_empty();
    const size_t column = recording_find_or_add_series(&run.recording, "private");
    for (double born = 0; lives->mib; born += lives++->seconds + 1) {
        if (born > 0) {
            events_add(&run.recording.events,
                       (Event){EVENT_OUTAGE, .count = 1, .second = born - 1, .end_second = born});
            recording_add_phase(&run.recording, "restart", born);
        }
        for (int i = 0; i < 10 * lives->seconds; i++) {
            run.recording.seconds = born + i / 10.0;
            samples_set(&run.recording.samples,
                        samples_add_row(&run.recording.samples, run.recording.seconds, NAN), column,
                        MIB(lives->mib(i / 10.0)));
        }
    }
    return run;
}

#define SERVICE(...) service((Stretch[]){__VA_ARGS__, {0}})

static void expect(Run run, Verdict verdict, const char *fates)
{
    analyse_again(&run);
    assert_string_equal(run.analysis.life_fates, fates);
    assert_int_equal(run.analysis.verdict, verdict);
    run_free(&run);
}

TEST(a_leak_that_each_restart_resets_is_growth_at_its_own_rate)
{
    Run run = SERVICE({leaks, 30}, {leaks, 30}, {leaks, 30}, {leaks, 30}, {leaks, 1});
    analyse_again(&run);
    assert_near(run.analysis.findings[0].per_second, MIB(1), KIB(10));
    expect(run, VERDICT_GROWTH, "gggg-");
}

TEST(phases_named_restart_part_no_lives)
{
    Run run = SERVICE({leaks, 30}, {leaks, 30}, {leaks, 30}, {leaks, 30}, {leaks, 30});
    events_remove(&run.recording.events, EVENT_OUTAGE);
    analyse_again(&run);
    assert_int_not_equal(run.analysis.verdict, VERDICT_GROWTH);
    assert_null(run.analysis.life_fates);
    run_free(&run);
}

TEST(warm_up_in_each_life_is_not_growth_even_when_it_is_cut_off)
{
    expect(SERVICE({warms_up, 90}, {warms_up, 90}, {warms_up, 90}), VERDICT_STABLE, "sss");
    expect(SERVICE({warms_up, 90}, {warms_up, 90}, {warms_up, 15}), VERDICT_STABLE, "ssw");
    expect(SERVICE({is_warm, 90}, {warms_up, 15}), VERDICT_STABLE, "sw");
    expect(SERVICE({is_warm, 30}, {warms_up, 15}), VERDICT_INCONCLUSIVE, "si");
}

TEST(a_dropped_series_keeps_every_life_from_being_stable)
{
    Run run = SERVICE({is_warm, 90}, {is_warm, 90});
    events_add(&run.recording.events,
               (Event){EVENT_SERIES_DROPPED, .count = 1, .text = "queue_bytes"});
    expect(run, VERDICT_INCONCLUSIVE, "ii");
}

TEST(a_leak_that_comes_with_a_restart_is_growth)
{
    expect(SERVICE({is_warm, 300}, {leaks, 120}), VERDICT_GROWTH, "sg");
    expect(SERVICE({is_warm, 50}, {warms_up, 300}, {leaks_slowly, 200}), VERDICT_GROWTH, "ssg");
}

TEST(short_lives_decide_nothing_and_a_warm_up_counts_in_each)
{
    expect(SERVICE({leaks, 1.5}, {leaks, 1.5}, {leaks, 1.5}), VERDICT_INCONCLUSIVE, "---");
    Run run = SERVICE({warms_up, 15}, {warms_up, 15}, {warms_up, 40});
    run.plan.settings.has_warmup = true;
    run.plan.settings.warmup_seconds = 20;
    expect(run, VERDICT_STABLE, "--s");
}

static double leaks_fast(double age)
{
    return 20 + 200 * age;
}

TEST(a_life_that_settled_does_not_vouch_for_a_crash_loop)
{
    expect(SERVICE({is_warm, 300}, {leaks_fast, 1.5}, {leaks_fast, 1.5}), VERDICT_INCONCLUSIVE,
           "s--");
    expect(SERVICE({is_warm, 4}, {leaks, 1.8}, {leaks, 1.8}, {leaks, 1.8}), VERDICT_INCONCLUSIVE,
           "s---");
    expect(SERVICE({is_warm, 50}, {leaks, 12}, {leaks, 12}, {leaks, 12}, {leaks, 12}, {leaks, 12}),
           VERDICT_INCONCLUSIVE, "swwwww");
    expect(SERVICE({is_warm, 300}, {leaks, 1.5}, {leaks_fast, 1.5}), VERDICT_STABLE, "s--");
}

TEST(fail_fast_takes_two_short_lives_that_grow_or_one_long_one)
{
    Run runs[] = {SERVICE({leaks, 40}, {leaks, 40}), SERVICE({is_warm, 40}, {leaks, 90}),
                  SERVICE({is_warm, 200}, {leaks, 40})};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_int_equal(early_growth_is_certain(&runs[i].plan, &runs[i].recording, 0), i < 2);
        run_free(&runs[i]);
    }
}

TEST(processes_that_go_and_come_together_make_one_restart)
{
    Outages outages = {0};
    outages_depart(&outages, 100);
    outages_depart(&outages, 101);
    outages_return(&outages, 400, 400.5);
    outages_return(&outages, 401, 401.5);
    assert_int_equal(outages.gaps.count, 1);
    assert_near(outages.restarts, 1, 0);
    assert_near(outages.gaps.items[0].second, 100, 0);
    assert_near(outages.gaps.items[0].end_second, 401.5, 0);
    free(outages.gaps.items);
}

TEST(the_time_that_a_successor_overlaps_belongs_to_no_life)
{
    Outages outages = {.sampled_at = 99};
    outages_depart(&outages, 100);
    outages_return(&outages, 95, 100);
    assert_near(outages.gaps.items[0].second, 95, 0);
    free(outages.gaps.items);
}
