#include "harness/analysis/early.h"

#include <math.h>

#include "base/memory.h"
#include "harness/analysis/evidence.h"
#include "harness/analysis/lives.h"
#include "harness/analysis/trend/rise.h"

/* While a cache fills, no test can tell it from a leak: only waiting does. Unless --warmup says
 * when it is over, warm-up gets half of the planned time, or this long. */
static const double PATIENCE_SECONDS = 60, LEAST_SECONDS = 2;
/* Growth has slowed if its latest rate is below this share of an earlier one. */
static const double LEAST_KEPT_RATE = 0.9;

/* Among many looks at a healthy series, one will sooner or later show growth. So the growth must
 * have been there at three looks that are far apart, and must not have slowed in between. */
static bool has_grown_all_along(Readings readings, const TrendLimits *limits)
{
    static const double LOOKS[] = {1, 0.85, 0.7};
    double rate = INFINITY, onset = 0;
    for (size_t i = 0; i < COUNT_OF(LOOKS); i++) {
        const double until = onset + LOOKS[i] * (readings.seconds[readings.count - 1] - onset);
        const Finding finding = trend_judge(
            readings_slice(readings, 0, readings_index_at(readings, until + 1e-9)), limits);
        if (finding.verdict != VERDICT_GROWTH || rate < LEAST_KEPT_RATE * finding.per_second)
            return false;
        if (i == 0) {
            onset = fmax(finding.onset_second, limits->warmup_seconds);
            const Readings growing =
                readings_slice(readings, readings_index_at(readings, onset), readings.count);
            rate = fit_slopes(rise_tail(growing, 0.25)).per_second.value;
            /* A burst late in a quiet run gets its own time to end. */
            if (rate < LEAST_KEPT_RATE * finding.per_second ||
                readings_span(growing) < fmin(finding.onset_second, PATIENCE_SECONDS) / 2)
                return false;
        }
    }
    return true;
}

/* `now` is how long it has been given to warm up. */
static bool grows_by(const Plan *plan, const Recording *recording, double now,
                     double planned_seconds)
{
    const double warm = evidence_warm_second(plan, recording),
                 ready = ready_second(plan, recording);
    bool certain = false;
    for (size_t i = 0; i < recording->series_count && !certain; i++) {
        const Series *series = &recording->series[i];
        TrendLimits limits = trend_limits(&plan->settings, series);
        limits.warmup_seconds = warm;
        limits.least_rise *= 2; /* marginal growth can wait for the end of the run */
        limits.finest_rise = limits.has_tolerance ? limits.finest_rise : limits.least_rise;
        double wait = ready + fmin(planned_seconds > 0 ? fmax(planned_seconds - ready, 0) / 2
                                                       : (double)INFINITY,
                                   PATIENCE_SECONDS);
        if (plan->settings.has_warmup && warm > ready)
            wait = limits.warmup_seconds + fmax(limits.warmup_seconds / 2, LEAST_SECONDS);
        /* Growth in rss is growth in private or shared, or it decides nothing. A series that
         * is trimmed or may overcount needs another to bear it out. */
        if (now < wait || settings_role(&plan->settings, series) != ROLE_DECIDES ||
            settings_ignores(&plan->settings, series) || series->id == SERIES_RSS ||
            series->is_trimmed || series->may_overcount)
            continue;
        double *owned;
        const Readings readings = samples_readings(&recording->samples, i, &owned);
        certain =
            readings.count >= 4 * (size_t)FEWEST_READINGS && has_grown_all_along(readings, &limits);
        free(owned);
    }
    return certain;
}

/* A service may never live as long as soak would wait. Growth in a second life makes up for that.
 */
bool early_growth_is_certain(const Plan *plan, const Recording *recording, double planned_seconds)
{
    const double now = recording_sampled_seconds(recording);
    if (!recording_event(recording, EVENT_OUTAGE))
        return grows_by(plan, recording, now, planned_seconds);
    ServiceLives lives = lives_of(plan, recording);
    size_t growing = 0;
    bool certain = false;
    for (size_t i = 0; i < lives.count && !certain; i++) {
        const Recording *life = &lives.items[i].recording;
        certain = grows_by(plan, life, now, planned_seconds) &&
                  (++growing > 1 || grows_by(plan, life, life->seconds, planned_seconds));
    }
    lives_free(&lives);
    return certain;
}
