#include "harness/history/compare.h"

#include <math.h>

#include "base/memory.h"
#include "base/record/series.h"
#include "harness/analysis/trend/trend.h"

/* A run's own interval cannot see what varies from run to run, so these shares are added to it.
 * A rate per second varies with the machine's speed, and a peak with when a sample falls. */
static const double STEP_RATE_SHARE = 0.05, TIME_RATE_SHARE = 0.15, LEVEL_SHARE = 0.08,
                    PEAK_SHARE = 0.15;
/* Allocators commit memory in large pieces, and an inconclusive run may not have settled. The level
 * and the peak get this many times their allowance there. */
static const double COMMIT_LATITUDE = 3, UNSETTLED_LATITUDE = 5;

static double margin(double low, double high)
{
    return fmax((high - low) / 2, 0);
}

static Change change_of(const Difference *difference)
{
    const double by = difference->run - difference->base;
    return by > difference->noise    ? CHANGE_WORSE
           : by < -difference->noise ? CHANGE_BETTER
                                     : CHANGE_SAME;
}

static double ruled_out_by(const Finding *finding, bool per_step)
{
    return per_step ? finding->rules_out_per_step : finding->rules_out_per_second;
}

/* The slope of a stable series is noise, or the end of its warm-up, and no rate of growth. */
static double rate_of(const Finding *finding, bool per_step)
{
    const bool has_settled =
        finding->verdict == VERDICT_STABLE && finding->rule != RULE_WITHIN_TOLERANCE;
    return has_settled ? 0 : per_step ? finding->per_step : finding->per_second;
}

double compare_value(const Finding *finding, const Difference *like)
{
    if (like->aspect == ASPECT_RATE)
        return rate_of(finding, like->per_step);
    return like->aspect == ASPECT_LEVEL ? finding->level : finding->peak;
}

static Difference compare_rates(const Finding *a, const Finding *b)
{
    const bool per_step = !isnan(a->per_step) && !isnan(b->per_step);
    Difference rate = {0, ASPECT_RATE, per_step, rate_of(a, per_step), rate_of(b, per_step),
                       0, CHANGE_SAME};
    const double within = per_step ? hypot(margin(a->per_step_low, a->per_step_high),
                                           margin(b->per_step_low, b->per_step_high))
                                   : hypot(margin(a->per_second_low, a->per_second_high),
                                           margin(b->per_second_low, b->per_second_high));
    rate.noise = hypot(within, (per_step ? STEP_RATE_SHARE : TIME_RATE_SHARE) * fabs(rate.base));
    rate.change = change_of(&rate);
    /* Only a leak that is there can be the faster one, and only one that is ruled out is gone. */
    const double ruled_out = ruled_out_by(b, per_step);
    if (b->verdict == VERDICT_GROWTH && a->verdict == VERDICT_STABLE &&
        rate.run > ruled_out_by(a, per_step))
        rate.change = CHANGE_WORSE;
    else if ((rate.change == CHANGE_WORSE ? b : a)->verdict != VERDICT_GROWTH)
        rate.change = CHANGE_SAME;
    else if (rate.change == CHANGE_BETTER &&
             (b->verdict == VERDICT_INCONCLUSIVE ||
              (b->verdict == VERDICT_STABLE && !(ruled_out <= rate.base))))
        rate.change = CHANGE_UNKNOWN;
    return rate;
}

/* Whether the level is above the other run's peak, even without this run's growth. */
static bool stands_above(const Run *run, const Finding *finding, const Finding *other, double noise)
{
    const double grown =
        finding->verdict == VERDICT_GROWTH ? finding->per_second_high * run->recording.seconds : 0;
    return finding->level - grown > other->peak + noise;
}

/* Whether the series only climbs towards the level at which the baseline settled. A cache does that
 * if it was full by the end of one run, and not of the next. */
static bool is_still_filling(const Run *run, const Finding *finding, const Finding *full)
{
    const double allowance = LEVEL_SHARE * full->peak;
    const double grown =
        finding->per_second * (run->recording.seconds - fmax(finding->onset_second, 0));
    return full->verdict == VERDICT_STABLE && finding->peak <= full->peak + allowance &&
           grown > 2 * allowance && full->first < full->level - grown / 2;
}

static void compare_series(Comparison *comparison, const Series *former, const Series *series)
{
    const Finding *a = run_finding(comparison->base, former),
                  *b = run_finding(comparison->run, series);
    const TrendLimits limits = trend_default_limits(series->unit);
    /* A share of a small series is within an allocator's grain, so the allowance has a floor. */
    const double least = series->unit == UNIT_BYTES ? 4 * limits.least_rise : limits.finest_rise;
    const double within =
        hypot(margin(a->level_low, a->level_high), margin(b->level_low, b->level_high));
    Difference differences[ASPECT_COUNT] = {
        compare_rates(a, b),
        {0, ASPECT_LEVEL, false, a->level, b->level,
         fmax(hypot(within, LEVEL_SHARE * a->level), least), CHANGE_SAME},
        {0, ASPECT_PEAK, false, a->peak, b->peak,
         fmax(PEAK_SHARE * a->peak + fmax(a->peak - a->level, 0) / 2, 2 * least), CHANGE_SAME},
    };
    if (differences[ASPECT_RATE].change == CHANGE_WORSE && series->role != ROLE_DRAINS &&
        is_still_filling(comparison->run, b, a))
        differences[ASPECT_RATE].change = CHANGE_UNKNOWN;
    const double latitude = comparison->run->analysis.verdict == VERDICT_INCONCLUSIVE
                                ? UNSETTLED_LATITUDE
                            : series->id == SERIES_COMMIT ? COMMIT_LATITUDE
                                                          : 1;
    /* Where a growing series stands says only how long it ran. */
    const bool settled = a->verdict != VERDICT_GROWTH && b->verdict != VERDICT_GROWTH &&
                         !isnan(a->level + b->level) && series->role != ROLE_DRAINS;
    for (Aspect aspect = ASPECT_RATE; aspect < ASPECT_COUNT; aspect++) {
        Difference *difference = &differences[aspect];
        difference->series = (size_t)(series - comparison->run->recording.series);
        difference->noise *= aspect == ASPECT_RATE ? 1 : latitude;
        if (aspect != ASPECT_RATE &&
            (settled || (aspect == ASPECT_LEVEL && series->role != ROLE_DRAINS &&
                         stands_above(comparison->run, b, a, difference->noise))))
            difference->change = change_of(difference);
        else if (aspect != ASPECT_RATE)
            difference->noise = NAN;
        if (aspect != ASPECT_RATE || difference->per_step ||
            comparison->base->recording.untimed == comparison->run->recording.untimed)
            APPEND(comparison->differences, comparison->count, *difference);
    }
}

static bool stopped_before_onset(const Run *run, const Run *other)
{
    for (size_t i = 0; i < other->recording.series_count; i++) {
        const Finding *finding = run_finding(other, &other->recording.series[i]);
        const bool by_step = finding->onset_step > 0 && !isnan(run->recording.steps);
        if (finding_vote(finding) == VERDICT_GROWTH && run->analysis.verdict != VERDICT_GROWTH &&
            (by_step ? run->recording.steps <= finding->onset_step
                     : run->recording.seconds <= finding->onset_second))
            return true;
    }
    return false;
}

static bool newly_grows(const Comparison *comparison)
{
    return comparison->run->analysis.verdict == VERDICT_GROWTH &&
           comparison->base->analysis.verdict != VERDICT_GROWTH;
}

static const char *doubt_about(const Comparison *comparison)
{
    const Run *run = comparison->run;
    if (!comparison->count)
        return "the two have no judged series in common";
    if (comparison->standing.change == CHANGE_WORSE)
        return NULL;
    if (newly_grows(comparison))
        return comparison->base->analysis.verdict == VERDICT_INCONCLUSIVE
                   ? "the baseline was inconclusive, so it may or may not have grown as well"
                   : "it grows, unlike the baseline, but too slowly or not far enough to be surely "
                     "worse";
    if (stopped_before_onset(run, comparison->base))
        return "it stopped before the point where the baseline began to grow";
    if (comparison->standing.change == CHANGE_BETTER &&
        (run->recording.ended == ENDED_FAILED || run->analysis.verdict == VERDICT_INCONCLUSIVE))
        return "it did not run for long enough to be judged";
    for (size_t i = 0; comparison->standing.change == CHANGE_UNKNOWN && i < comparison->count; i++)
        if (comparison->differences[i].change == CHANGE_UNKNOWN &&
            run->analysis.findings[comparison->differences[i].series].rule == RULE_HEAP_UNSEEN)
            return "without its live heap, it cannot rule out the baseline's growth";
    return comparison->standing.change == CHANGE_UNKNOWN
               ? "it is too short or noisy to rule out the baseline's growth"
               : NULL;
}

static Regression regression_in(const Comparison *comparison, const Difference *difference)
{
    if (difference->aspect != ASPECT_RATE)
        return difference->aspect == ASPECT_LEVEL ? REGRESSION_LEVEL : REGRESSION_PEAK;
    const char *name = comparison->run->recording.series[difference->series].name;
    const Series *former = recording_series_named(&comparison->base->recording, name);
    return run_finding(comparison->base, former)->verdict == VERDICT_GROWTH ? REGRESSION_FASTER_LEAK
                                                                            : REGRESSION_NEW_LEAK;
}

/* A worse rate is named before a level, and a level before a peak. On a tie, the lead series is. */
static void name_regression(Comparison *comparison)
{
    const Run *run = comparison->run;
    const Series *lead = run_lead_series(run);
    const Difference *best = NULL;
    for (size_t i = 0; i < comparison->count; i++) {
        const Difference *d = &comparison->differences[i];
        if (d->change == CHANGE_WORSE &&
            (!best || d->aspect < best->aspect ||
             (d->aspect == best->aspect && &run->recording.series[d->series] == lead)))
            best = d;
    }
    if (best) {
        comparison->standing.difference = *best;
        comparison->standing.regression = regression_in(comparison, best);
    }
}

void compare_conclude(Comparison *comparison)
{
    Standing *standing = &comparison->standing;
    *standing = (Standing){.is_known = true, .newly_grows = newly_grows(comparison)};
    for (size_t i = 0; i < comparison->count; i++)
        standing->change = MAX_OF(standing->change, comparison->differences[i].change);
    standing->doubt = doubt_about(comparison);
    if (standing->doubt)
        standing->change = CHANGE_UNKNOWN;
    for (size_t i = 0; standing->doubt && i < comparison->count; i++)
        if (comparison->differences[i].change == CHANGE_BETTER)
            comparison->differences[i].change = CHANGE_UNKNOWN;
    name_regression(comparison);
}

Comparison compare_runs(const Run *base, const Run *run)
{
    Comparison comparison = {.base = base, .run = run};
    for (size_t i = 0; i < run->recording.series_count; i++) {
        const Series *series = &run->recording.series[i],
                     *former = recording_series_named(&base->recording, series->name);
        if (former && finding_vote(run_finding(base, former)) &&
            finding_vote(run_finding(run, series)))
            compare_series(&comparison, former, series);
    }
    compare_conclude(&comparison);
    return comparison;
}
