/* Each stretch of the series is summed up by a high quantile, which idle spells and spikes leave
 * alone. Then nearly every later stretch must lie above nearly every earlier one. */
#include "harness/analysis/trend/drift.h"

#include <math.h>

#include "base/memory.h"
#include "harness/analysis/trend/rise.h"

enum { STRETCHES = 16, FEWEST_IN_STRETCH = 12, MOST_PAIRS = STRETCHES * STRETCHES / 2 };
/* Shorter runs wander like this too often, and warm-up is too large a part of them. */
static const double SHORTEST_SECONDS = 3600;
static const double TYPICAL = 0.8, TILT = 0.1;
/* Of all pairs of stretches, the share in which the later one is higher: to be sure once the odd
 * ones are left out, and to doubt with all of them. */
static const double SURE_PAIRS = 0.88, DOUBT_PAIRS = 0.72;
enum { ODD_STRETCHES = 2 };
/* The last half's rate, as a share of the whole's; and the rise, as a share of the level. */
static const double LEAST_LATE_RATE = 0.35, LEAST_RISE_SHARE = 0.02;
/* The share of the series in which it may be shown to have stopped. */
static const double LEVEL_END = 0.125;
/* The quantiles of the pairs' slopes that bound the rate, for this many stretches (after Sen). */
static const double LOW = 0.3, HIGH = 0.7;

static size_t slopes_between(const double *seconds, const double *levels, size_t count,
                             double *slopes)
{
    size_t pairs = 0;
    for (size_t later = 1; later < count; later++)
        for (size_t earlier = 0; earlier < later; earlier++)
            slopes[pairs++] =
                (levels[later] - levels[earlier]) / (seconds[later] - seconds[earlier]);
    return pairs;
}

static double rising_share(const double *levels, size_t count, size_t without)
{
    double rising = 0, pairs = 0;
    for (size_t later = 1; later < count; later++) {
        for (size_t earlier = 0; earlier < later && later != without; earlier++) {
            pairs += earlier != without;
            rising += earlier != without && levels[later] > levels[earlier];
        }
    }
    return rising / pairs;
}

/* Never the last: the rise has to go on to the end. */
static void drop_oddest(double *seconds, double *levels, size_t count)
{
    size_t oddest = 0;
    for (size_t i = 1; i + 1 < count; i++)
        oddest = rising_share(levels, count, i) > rising_share(levels, count, oddest) ? i : oddest;
    for (size_t i = oddest; i + 1 < count; i++)
        seconds[i] = seconds[i + 1], levels[i] = levels[i + 1];
}

/* Ranks cannot tell a cache that filled late from a leak. Where noise is low, its end can. */
static bool has_levelled_off(Readings readings, double rate)
{
    const Estimate end = fit_slopes(rise_tail(readings, LEVEL_END)).per_second;
    return end.low > -LEAST_LATE_RATE * rate && end.high < LEAST_LATE_RATE * rate;
}

Drift drift_find(Readings readings, const TrendLimits *limits, Finding *finding)
{
    const double span = readings_span(readings), width = span / STRETCHES;
    double seconds[STRETCHES], levels[STRETCHES], slopes[MOST_PAIRS];
    size_t count = 0;
    for (size_t i = 0; span >= SHORTEST_SECONDS && i < STRETCHES; i++) {
        const double start = readings.seconds[0] + (double)i * width;
        const Readings stretch = readings_slice(readings, readings_index_at(readings, start),
                                                readings_index_at(readings, start + width));
        if (stretch.count >= FEWEST_IN_STRETCH)
            seconds[count] = start, levels[count++] = fit_typical(stretch, TYPICAL);
    }
    if (count < STRETCHES * 3 / 4)
        return DRIFT_NONE;
    /* Plateaus rise by chance in half of their pairs, so they are tilted down. */
    const double tilt =
        TILT * fit_quantile(slopes, slopes_between(seconds, levels, count, slopes), 0.5);
    const double level = levels[count - 1];
    for (size_t i = 0; i < count; i++)
        levels[i] -= tilt * (seconds[i] - seconds[0]);
    const double rising = rising_share(levels, count, count);
    for (int dropped = 0; dropped < ODD_STRETCHES; dropped++)
        drop_oddest(seconds, levels, count--);
    const size_t late_pairs =
        slopes_between(seconds + count / 2, levels + count / 2, count - count / 2, slopes);
    const double late_rate = fit_quantile(slopes, late_pairs, 0.5) + tilt;
    const size_t pairs = slopes_between(seconds, levels, count, slopes);
    const double rate = fit_quantile(slopes, pairs, 0.5) + tilt;
    if (rising < DOUBT_PAIRS || late_rate < LEAST_LATE_RATE * rate ||
        rate * span < fmax(LEAST_RISE_SHARE * level, 2 * limits->least_rise) ||
        has_levelled_off(readings, rate))
        return DRIFT_NONE;
    finding->per_second = rate;
    finding->per_second_low = fit_quantile(slopes, pairs, LOW) + tilt;
    finding->per_second_high = fit_quantile(slopes, pairs, HIGH) + tilt;
    return rising_share(levels, count, count) >= SURE_PAIRS ? DRIFT_SURE : DRIFT_MAYBE;
}
