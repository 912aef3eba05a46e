#include "harness/history/regression.h"
#include "base/random.h"
#include "harness/history/tracks.h"
#include "tests/unit/test.h"

enum { NIGHTS = 31, TRIALS = 200 };

static Run stable_at(double mib, int64_t id)
{
    Run run = run_empty();
    run.id = id;
    run.analysis.verdict = VERDICT_STABLE;
    run.recording.ended = ENDED_COMPLETED;
    recording_add_series(&run.recording, &BUILT_IN_SERIES[SERIES_PRIVATE]);
    APPEND(run.analysis.findings, run.analysis.finding_count, NO_FINDING);
    Finding *f = run.analysis.findings;
    finding_decide(f, RULE_SETTLED);
    f->count = 100;
    f->level = f->level_low = f->level_high = f->peak = MIB(mib);
    return run;
}

/* Judges each night in turn, and counts the worse ones. Returns the last night's standing. */
static Standing judge_nights(const double *levels, size_t count, size_t *worse)
{
    Run *runs = memory_new(count, sizeof *runs);
    Tracks tracks = {&(Strings){0}};
    RegressionMemo memo = {0};
    Standing standing = {0};
    for (size_t i = 0; i < count; i++) {
        runs[i] = stable_at(levels[i], (int64_t)i + 1);
        const char *borrowed_from;
        const Window window = tracks_window(&tracks, &runs[i], &borrowed_from);
        const Comparison comparison = regression_find(&window, &runs[i], &memo);
        free(comparison.differences);
        standing = comparison.standing;
        *worse += standing.change == CHANGE_WORSE;
        tracks_add(&tracks, &runs[i], &standing);
    }
    tracks_clear(&tracks);
    regression_memo_free(&memo);
    runs_free(&(Runs){runs, count});
    return standing;
}

static Standing standing_of(const double *levels, size_t count)
{
    size_t worse = 0;
    return judge_nights(levels, count, &worse);
}

/* Nearly normal, with a deviation of 1. */
static double noise(uint64_t *seed)
{
    return 2 * (random_uniform(seed) + random_uniform(seed) + random_uniform(seed)) - 3;
}

TEST(nights_that_differ_by_chance_are_seldom_called_worse)
{
    uint64_t seed = 1;
    int worse = 0;
    for (int trial = 0; trial < 5 * TRIALS; trial++) {
        double levels[NIGHTS];
        for (size_t i = 0; i < NIGHTS; i++)
            levels[i] = 100 + 3 * noise(&seed);
        worse += standing_of(levels, 2 + (size_t)trial % (NIGHTS - 1)).change == CHANGE_WORSE;
    }
    assert_in_range(worse, 0, 5 * TRIALS / 40);
}

TEST(a_program_that_varies_much_is_held_to_its_own_scatter)
{
    uint64_t seed = 5;
    int worse = 0, doubled = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double levels[NIGHTS];
        for (size_t i = 0; i < NIGHTS; i++)
            levels[i] = 100 + 12 * noise(&seed);
        worse += standing_of(levels, NIGHTS).change == CHANGE_WORSE;
        levels[NIGHTS - 1] *= 2;
        doubled += standing_of(levels, NIGHTS).change == CHANGE_WORSE;
    }
    assert_in_range(worse, 0, TRIALS / 40);
    assert_in_range(doubled, TRIALS * 9 / 10, TRIALS);
}

TEST(a_step_is_put_down_to_its_own_night)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        const size_t step = 1 + random_next(&seed) % (NIGHTS - 1);
        double levels[NIGHTS];
        for (size_t i = 0; i < NIGHTS; i++)
            levels[i] = (i < step ? 100 : 130) + 2 * noise(&seed);
        const Standing standing = standing_of(levels, NIGHTS);
        assert_int_equal(standing.regression, REGRESSION_LEVEL);
        assert_int_equal(standing.first_worse.id, step + 1);
        size_t good = step;
        while (standing_of(levels, good).change == CHANGE_WORSE) /* by chance */
            good--;
        assert_int_equal(standing.last_good.id, good);
    }
}

TEST(a_creep_of_any_pace_blames_no_one_night)
{
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double pace = 1 + 20 * random_uniform(&seed) * random_uniform(&seed);
        const size_t count = pace > 3 ? 8 + random_next(&seed) % (NIGHTS - 7) : NIGHTS;
        double levels[NIGHTS];
        for (size_t i = 0; i < count; i++)
            levels[i] = 100 + pace * (double)i + noise(&seed) / 2;
        assert_int_equal(standing_of(levels, count).regression, REGRESSION_CREEP);
    }
}

TEST(a_step_after_a_creep_is_still_a_step)
{
    const double levels[] = {100, 101, 102, 103, 104, 105, 106, 180, 181};
    const Standing standing = standing_of(levels, 9);
    assert_int_equal(standing.regression, REGRESSION_LEVEL);
    assert_int_equal(standing.first_worse.id, 8);
}

TEST(a_creep_is_dated_from_where_it_began)
{
    double levels[NIGHTS];
    uint64_t seed = 4;
    for (size_t i = 0; i < NIGHTS; i++)
        levels[i] = 100 + (i > 20 ? 2.5 * (double)(i - 20) : 0) + noise(&seed) / 4;
    const Standing standing = standing_of(levels, NIGHTS);
    assert_int_equal(standing.regression, REGRESSION_CREEP);
    assert_in_range(standing.last_good.id, 19, 22);
}

TEST(after_two_steps_the_last_good_night_is_before_both)
{
    const double levels[] = {100, 100, 100, 130, 130, 130, 130, 250, 250};
    assert_int_equal(standing_of(levels, 9).first_worse.id, 4);
}

/* The fourth night is worse, by too little to be where the step began. */
TEST(a_night_that_was_worse_is_never_the_last_good_one)
{
    const double levels[] = {100, 100, 100, 130, 250, 250};
    assert_int_equal(standing_of(levels, 4).change, CHANGE_WORSE);
    assert_int_equal(standing_of(levels, 6).first_worse.id, 5);
    assert_int_equal(standing_of(levels, 6).last_good.id, 3);
}

TEST(a_creep_goes_on_from_a_good_night)
{
    double levels[NIGHTS];
    for (size_t i = 0; i < NIGHTS; i++)
        levels[i] = 100 + 12 * (double)i;
    assert_int_equal(standing_of(levels, 2).change, CHANGE_WORSE);
    const Standing standing = standing_of(levels, NIGHTS);
    assert_int_equal(standing.regression, REGRESSION_CREEP);
    assert_int_equal(standing.last_good.id, 1);
    assert_int_equal(standing.nights, NIGHTS - 1);
}

TEST(a_relapse_soon_after_a_fix_is_worse)
{
    const double levels[] = {90, 90, 90, 90, 90, 40, 40, 90, 90, 90};
    assert_int_equal(standing_of(levels, 8).first_worse.id, 8);
    assert_int_equal(standing_of(levels, 10).first_worse.id, 8);
}

TEST(a_program_with_two_levels_is_worse_only_above_both)
{
    uint64_t seed = 6;
    int worse = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double levels[NIGHTS];
        for (size_t i = 0; i < NIGHTS; i++)
            levels[i] = (random_next(&seed) % 2 ? 100 : 120) + noise(&seed);
        worse += standing_of(levels, NIGHTS).change == CHANGE_WORSE;
        levels[NIGHTS - 1] = 150;
        assert_int_equal(standing_of(levels, NIGHTS).change, CHANGE_WORSE);
    }
    assert_in_range(worse, 0, TRIALS / 40);
}

TEST(a_regression_that_was_reverted_twice_is_still_one)
{
    double levels[] = {100, 100.1, 100, 100, 100.1, 135, 100, 135, 100, 135};
    assert_int_equal(standing_of(levels, sizeof levels / sizeof *levels).change, CHANGE_WORSE);
}

TEST(of_forty_unchanged_nights_at_most_one_is_worse)
{
    uint64_t seed = 7;
    int noisy_histories = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double levels[40];
        size_t worse = 0;
        for (size_t i = 0; i < COUNT_OF(levels); i++)
            levels[i] = 100 + 2 * noise(&seed);
        judge_nights(levels, COUNT_OF(levels), &worse);
        noisy_histories += worse > 1;
    }
    assert_in_range(noisy_histories, 0, TRIALS / 100);
}

TEST(a_step_is_still_worse_and_dated_after_200_nights)
{
    double levels[210];
    size_t worse = 0;
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        levels[i] = i < 10 ? 100 : 130;
    const Standing standing = judge_nights(levels, COUNT_OF(levels), &worse);
    assert_int_equal(worse, 200);
    assert_int_equal(standing.last_good.id, 10);
    assert_int_equal(standing.nights, 200);
}

TEST(a_creep_that_stops_does_not_become_the_baseline)
{
    double levels[150];
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        levels[i] = 100 + 2 * (double)MIN_OF(i, (size_t)20);
    assert_int_equal(standing_of(levels, COUNT_OF(levels)).change, CHANGE_WORSE);
}

TEST(worse_nights_are_no_baseline_after_a_good_one)
{
    const double reverted[] = {100, 100, 130, 130, 130, 130, 100, 130};
    assert_int_equal(standing_of(reverted, 8).first_worse.id, 8);
    const double rejected[] = {100, 300, 100, 300, 100, 300, 100, 300};
    assert_int_equal(standing_of(rejected, 8).first_worse.id, 8);
}
