#include "harness/history/regression.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/analysis/trend/fit.h"
#include "harness/history/compare.h"

enum { BASELINE_NIGHTS = 5, FEWEST_CREEP_NIGHTS = 5, MEMO_SIDE = 64 };
/* A creep's nights rise so regularly that chance would order them so about once in 100 times. */
static const double CREEP_DEVIATIONS = 2.2;
/* A rise of which one night brought this share is a step. */
static const double STEP_SHARE = 0.5;
/* A night whose rise is under this share of the next night's was only high by chance. */
static const double CHANCE_SHARE = 0.4;
/* A creep begins after the last night whose rise is under this share of the whole. */
static const double ONSET_SHARE = 0.1;
/* A creep must be this many times the usual difference between two nights in a row. */
static const double CREEP_SCATTERS = 3.5;
/* A run must be outside the range of the good nights, by a share of that range. Few nights show
 * less of what chance does, so the second figure, divided by their number, is added to the share.
 */
static const double RANGE_SHARE = 0.35, FEW_NIGHTS_SHARE = 6;
/* Nights that cross the middle of their range no more often than this show a fix or a past
 * regression, and not chance. */
enum { MOST_REAL_CHANGES = 2 };
/* A spell is a stretch of worse nights that has ended. Spells that recur are scatter, and widen the
 * good nights' range: after the first count if they are near that range, and else the second. */
enum { FEWEST_CHANCE_SPELLS = 2, SECOND_LEVEL_SPELLS = 4 };
/* A night more than this share above the baseline is never scatter. Near is within this many
 * widths of the range. */
static const double MOST_CHANCE_RISE = 0.4, NEAR_RANGES = 8;

typedef struct RememberedPair {
    const Run *base, *run;
    bool is_worse;
} RememberedPair;

/* The earlier runs, and then the run itself. */
typedef struct {
    const Run **items;
    size_t last;
    const Window *window;
    RegressionMemo *memo;
} Nights;

static bool was_good(const Nights *nights, size_t at)
{
    return at < nights->last && !nights->window->nights[at].worse_since;
}

static bool compares_worse(const Run *base, const Run *run)
{
    const Comparison comparison = compare_runs(base, run);
    free(comparison.differences);
    return comparison.standing.change == CHANGE_WORSE;
}

/* Ids in a suite's history are a stride apart, so they are scattered before they pick a place. */
static size_t place_of(const Run *run)
{
    return (size_t)((uint64_t)run->id * 0x9E3779B97F4A7C15u >> 40) % MEMO_SIDE;
}

/* The run itself is not remembered: the caller may free it, or judge it again. */
static bool is_worse(const Nights *nights, size_t base_at, size_t run_at)
{
    const Run *base = nights->items[base_at], *run = nights->items[run_at];
    if (base_at == run_at || run_at == nights->last)
        return base_at != run_at && compares_worse(base, run);
    RememberedPair *pair = &nights->memo->pairs[place_of(base) * MEMO_SIDE + place_of(run)];
    if (pair->base != base || pair->run != run)
        *pair = (RememberedPair){base, run, compares_worse(base, run)};
    return pair->is_worse;
}

/* Of the last few good nights before `end`, the one that stands most in the middle; the latest, on
 * a tie. One freak night is then no baseline, but two better ones in a row are a fix. */
static size_t typical_before(const Nights *nights, size_t end)
{
    size_t recent[BASELINE_NIGHTS] = {0}, count = 0; /* the latest first */
    while (end-- > 0 && count < BASELINE_NIGHTS)
        if (was_good(nights, end))
            recent[count++] = end;
    size_t typical = 0;
    int least = BASELINE_NIGHTS;
    for (size_t i = 0; i < count; i++) {
        int balance = 0;
        for (size_t j = 0; j < count; j++)
            balance +=
                is_worse(nights, recent[j], recent[i]) - is_worse(nights, recent[i], recent[j]);
        if (abs(balance) < least)
            least = abs(balance), typical = recent[i];
    }
    const bool was_fixed =
        count >= 2 && is_worse(nights, recent[0], typical) && is_worse(nights, recent[1], typical);
    return was_fixed ? recent[0] : typical;
}

static bool are_all_worse(const Nights *nights, size_t base, size_t from)
{
    while (from <= nights->last && is_worse(nights, base, from))
        from++;
    return from > nights->last;
}

/* The earliest night from which every run is worse than what came before; else the one after the
 * last good night. */
static size_t first_of_the_worse(const Nights *nights)
{
    const size_t end = window_end_of_good(nights->window);
    size_t start = 1;
    while (start < end && !are_all_worse(nights, typical_before(nights, start), start))
        start++;
    return start;
}

/* What the difference measures, on one night; or NAN. */
static double value_on(const Nights *nights, size_t at, const Difference *difference)
{
    const char *name = nights->items[nights->last]->recording.series[difference->series].name;
    const Series *series = recording_series_named(&nights->items[at]->recording, name);
    return series ? compare_value(run_finding(nights->items[at], series), difference) : (double)NAN;
}

/* Of the nights before `end`, without gaps, and without the worse nights that are above `ceiling`.
 * The caller frees its values. */
static Readings values_before(const Nights *nights, size_t end, const Difference *difference,
                              double ceiling)
{
    double *values = memory_new(end, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < end; i++) {
        values[count] = value_on(nights, i, difference);
        count += values[count] <= (was_good(nights, i) ? (double)INFINITY : ceiling) ? 1 : 0;
    }
    return (Readings){.values = values, .count = count};
}

/* The most that a worse night before `end` may have, to be put down to chance. Far outside the good
 * nights' range, it is more likely a regression that was reverted than a second level. */
static double chance_ceiling(const Nights *nights, size_t end, const Difference *difference)
{
    size_t spells = 0;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < end; i++) {
        if (!was_good(nights, i))
            continue;
        spells += i && !was_good(nights, i - 1);
        least = fmin(least, value_on(nights, i, difference));
        most = fmax(most, value_on(nights, i, difference));
    }
    const double highest = (1 + MOST_CHANCE_RISE) * difference->base;
    return spells >= SECOND_LEVEL_SPELLS    ? highest
           : spells >= FEWEST_CHANCE_SPELLS ? fmin(highest, most + NEAR_RANGES * (most - least))
                                            : (double)-INFINITY;
}

/* The second highest of many, so that one freak counts for nothing; the lowest for a sign of -1. */
static double extreme_of(const double *values, size_t count, double sign)
{
    double first = -INFINITY, second = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        second = fmax(second, fmin(first, sign * values[i]));
        first = fmax(first, sign * values[i]);
    }
    return sign * (count >= BASELINE_NIGHTS ? second : first);
}

/* The first night since the last real change of level. Only those nights measure the scatter. */
static size_t first_of_present_level(const double *values, size_t count)
{
    const double middle = (extreme_of(values, count, 1) + extreme_of(values, count, -1)) / 2;
    size_t changes = 0, first = 0;
    for (size_t i = 1; i < count; i++)
        if ((values[i] > middle) != (values[i - 1] > middle))
            changes++, first = i;
    return changes <= MOST_REAL_CHANGES && count - first >= 2 ? first : 0;
}

/* How far from the base the run must be, to be unlike the good nights before `end`. */
static double step_noise(const Nights *nights, size_t end, const Difference *d)
{
    const Readings good = values_before(nights, end, d, chance_ceiling(nights, end, d));
    const size_t first = first_of_present_level(good.values, good.count);
    const double sign = d->run > d->base ? 1 : -1;
    const double edge = extreme_of(good.values + first, good.count - first, sign);
    const double range = fabs(edge - extreme_of(good.values + first, good.count - first, -sign));
    free((double *)good.values);
    const double share = RANGE_SHARE + FEW_NIGHTS_SHARE / (double)(good.count - first);
    return sign * (edge - d->base) + fmax(share * range, d->noise / 2);
}

/* How far from the base the run must be, for a rise over all the nights to count. */
static double creep_noise(const Nights *nights, size_t end, const Difference *d)
{
    const Readings all = values_before(nights, end, d, INFINITY);
    double *values = (double *)all.values;
    const double trend = (values[all.count - 1] - values[0]) / (double)(all.count - 1);
    for (size_t i = 0; i < all.count; i++)
        values[i] -= trend * (double)i;
    const double scatter = fit_typical_change(all);
    free(values);
    return CREEP_SCATTERS * scatter;
}

/* Some programs differ far more from night to night than the allowances of one comparison. */
static Comparison compare_beyond(const Nights *nights, size_t base, size_t end,
                                 double (*noise_of)(const Nights *, size_t, const Difference *))
{
    Comparison comparison = compare_runs(nights->items[base], nights->items[nights->last]);
    for (size_t i = 0; i < comparison.count; i++) {
        Difference *d = &comparison.differences[i];
        if (d->change != CHANGE_WORSE && d->change != CHANGE_BETTER)
            continue;
        const double noise = noise_of(nights, end, d);
        d->noise = fmax(d->noise, noise);
        d->change = fabs(d->run - d->base) > noise ? d->change : CHANGE_SAME;
    }
    compare_conclude(&comparison);
    return comparison;
}

static double rise_on(const Nights *nights, size_t at, const Difference *difference)
{
    return value_on(nights, at, difference) - difference->base;
}

static size_t last_good_until(const Nights *nights, size_t at)
{
    while (at && !was_good(nights, at))
        at--;
    return at;
}

/* The night before the first worse one may have been worse too, in another way or by far less. */
static void set_first_worse(Comparison *comparison, const Nights *nights, size_t at)
{
    comparison->last_good = nights->items[last_good_until(nights, at - 1)];
    comparison->first_worse = nights->items[at];
    comparison->standing.nights = nights->window->added - nights->window->nights[at - 1].number;
}

/* The Mann-Kendall test, over the nights from `from` on; and no one night may have brought most. */
static bool creeps(const Nights *nights, size_t from, const Difference *difference)
{
    const size_t count = nights->last - from + 1;
    double *values = memory_new(count, sizeof *values), rises = 0, jump = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = value_on(nights, from + i, difference);
        for (size_t j = 0; j < i; j++)
            rises += (values[i] > values[j]) - (values[i] < values[j]);
        jump = i ? fmax(jump, values[i] - values[i - 1]) : 0;
    }
    free(values);
    const double n = (double)count, deviation = sqrt(n * (n - 1) * (2 * n + 5) / 18);
    return count >= FEWEST_CREEP_NIGHTS && rises > CREEP_DEVIATIONS * deviation &&
           jump < STEP_SHARE * (difference->run - difference->base);
}

static size_t onset_of_creep(const Nights *nights, size_t from, const Difference *difference)
{
    size_t onset = nights->last - 1;
    while (onset > from && !(rise_on(nights, onset, difference) <
                             ONSET_SHARE * (difference->run - difference->base)))
        onset--;
    return last_good_until(nights, onset);
}

/* From the earliest good night that the run is worse than, and has crept up from. */
static bool find_creep(const Nights *nights, Comparison *found)
{
    for (size_t from = 0; from + FEWEST_CREEP_NIGHTS <= nights->last + 1; from++) {
        if (!was_good(nights, from))
            continue;
        *found = compare_beyond(nights, from, nights->last + 1, creep_noise);
        Standing *standing = &found->standing;
        if (standing->change == CHANGE_WORSE && standing->regression != REGRESSION_NEW_LEAK &&
            creeps(nights, from, &standing->difference)) {
            standing->regression = REGRESSION_CREEP;
            set_first_worse(found, nights, onset_of_creep(nights, from, &standing->difference) + 1);
            return true;
        }
        free(found->differences);
    }
    return false;
}

/* Whether a night is worse in the same way as the run. */
static bool shares_regression(const Nights *nights, size_t at, const Comparison *comparison)
{
    const Difference *like = &comparison->standing.difference;
    const Run *night = nights->items[at];
    const Comparison own = compare_runs(comparison->base, night);
    bool shares = false;
    for (const Difference *d = own.differences; d < own.differences + own.count; d++)
        shares = shares || (d->change == CHANGE_WORSE && d->aspect == like->aspect &&
                            string_equal(night->recording.series[d->series].name,
                                         comparison->run->recording.series[like->series].name));
    free(own.differences);
    return shares;
}

/* Finds the first worse night. Returns whether that night brought most of the difference. */
static bool date_step(const Nights *nights, size_t earliest, Comparison *comparison)
{
    const Difference *d = &comparison->standing.difference;
    const bool is_new_leak = comparison->standing.regression == REGRESSION_NEW_LEAK;
    size_t start = nights->last;
    while (start > earliest && shares_regression(nights, start - 1, comparison))
        start--;
    if (!is_new_leak && start < nights->last &&
        rise_on(nights, start, d) < CHANCE_SHARE * rise_on(nights, start + 1, d))
        start++;
    set_first_worse(comparison, nights, start);
    return is_new_leak || !(rise_on(nights, start, d) - rise_on(nights, start - 1, d) <
                            STEP_SHARE * (d->run - d->base));
}

static Comparison compare_with_nights(const Nights *nights)
{
    const size_t start = first_of_the_worse(nights);
    Comparison comparison =
        compare_beyond(nights, typical_before(nights, start), start, step_noise);
    const Change change = comparison.standing.change;
    const bool may_creep =
        change == CHANGE_WORSE ? !date_step(nights, start, &comparison) : change == CHANGE_SAME;
    Comparison creep;
    if (!may_creep || !find_creep(nights, &creep))
        return comparison;
    free(comparison.differences);
    return creep;
}

static PastRun past_run_of(const Run *run)
{
    PastRun night = {run ? run->id : 0};
    if (run && run_revision(run))
        snprintf(night.revision, sizeof night.revision, "%s", run_revision(run));
    return night;
}

static const char *reason_not_to_compare(size_t count, const Run *run)
{
    if (run_is_accepted(run))
        return "it was accepted, so it is the new baseline";
    if (!count)
        return "there is no baseline, as no earlier run with a verdict has this name, variant, "
               "system and device";
    if (run->recording.ended == ENDED_RUNNING)
        return "it is still running";
    return run->analysis.verdict ? NULL : "it has no verdict";
}

Comparison regression_find(const Window *window, const Run *run, RegressionMemo *memo)
{
    const size_t good = run_is_accepted(run) ? 0 : window_count_good(window), count = window->count;
    Comparison comparison = {.run = run, .standing = {true, CHANGE_UNKNOWN}};
    comparison.standing.doubt = reason_not_to_compare(good, run);
    if (!comparison.standing.doubt) {
        if (!memo->pairs)
            memo->pairs = memory_new((size_t)MEMO_SIDE * MEMO_SIDE, sizeof *memo->pairs);
        const Nights nights = {memory_new(count + 1, sizeof(Run *)), count, window, memo};
        for (size_t i = 0; i <= count; i++)
            nights.items[i] = i < count ? window->nights[i].run : run;
        comparison = compare_with_nights(&nights);
        free(nights.items);
    }
    if (comparison.standing.change == CHANGE_SAME && !run_can_be_baseline(run))
        comparison.standing = (Standing){true, CHANGE_UNKNOWN, "it failed, or is inconclusive"};
    comparison.standing.earlier_runs = good;
    comparison.standing.first_worse = past_run_of(comparison.first_worse);
    comparison.standing.last_good = past_run_of(comparison.last_good);
    return comparison;
}

void regression_memo_free(RegressionMemo *memo)
{
    free(memo->pairs);
    memo->pairs = NULL;
}
