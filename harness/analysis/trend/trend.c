#include "harness/analysis/trend/trend.h"

#include <math.h>

#include "base/memory.h"
#include "harness/analysis/trend/doubt.h"
#include "harness/analysis/trend/drift.h"
#include "harness/analysis/trend/mend.h"
#include "harness/analysis/trend/shape.h"

/* A mended series must rise over this share of its time, and a life by itself over the second. */
static const double MENDED_SHARE = 0.7, LIFE_SHARE = 0.5;
/* A rise is a spike unless it lasted this many times as long as the fall after it. */
static const double SPIKE_RATIO = 3;
/* The level is that of this last share of the series. */
static const double LEVEL_SHARE = 1.0 / 3;
/* A rise after a deep fall leaves doubt only if it lasts this share of the series. */
static const double SHORTEST_AFTER_FALL = 0.1;
/* The search for the bound raises the rate by this factor each time. */
static const double BOUND_RAISE = 1.3;
enum { MOST_RAISES = 40, FEWEST_IN_LAST_HALF = 5 };
/* With so few readings, a fitted line that gains this many least rises is still rising. */
enum { FEW_READINGS = 48, FEW_READINGS_RISES = 4 };

/* Allocators and thread pools that are settling stay below these rises. */
TrendLimits trend_default_limits(Unit unit)
{
    if (unit == UNIT_BYTES)
        return (TrendLimits){.least_rise = KIB(512), .finest_rise = KIB(32), .limit = NAN};
    return (TrendLimits){.least_rise = 8, .finest_rise = 5, .limit = NAN};
}

TrendLimits trend_limits(const Settings *settings, const Series *series)
{
    TrendLimits limits = trend_default_limits(series->unit);
    limits.tolerance = settings_tolerance(settings, series);
    limits.has_tolerance = limits.tolerance.amount > 0;
    limits.warmup_seconds = settings->warmup_seconds;
    limits.limit = series->limit;
    return limits;
}

Finding trend_describe(Readings readings)
{
    Finding finding = NO_FINDING;
    finding.count = (double)readings.count;
    if (!readings.count)
        return finding;
    finding.first = finding.peak = readings.values[0];
    finding.last = readings.values[readings.count - 1];
    for (size_t i = 1; i < readings.count; i++)
        if (readings.values[i] > finding.peak)
            finding.peak = readings.values[i];
    return finding;
}

static void set_slopes(Finding *finding, Readings readings)
{
    const Slopes slopes = fit_slopes(readings);
    finding->per_second = slopes.per_second.value;
    finding->per_second_low = slopes.per_second.low;
    finding->per_second_high = slopes.per_second.high;
    finding->per_step = slopes.per_step.value;
    finding->per_step_low = slopes.per_step.low;
    finding->per_step_high = slopes.per_step.high;
}

static void set_level(Finding *finding, Readings readings)
{
    const Estimate level = fit_level(readings);
    finding->level = level.value, finding->level_low = level.low, finding->level_high = level.high;
}

static void undecided(Finding *finding, VerdictRule rule, double more_seconds)
{
    finding_decide(finding, rule);
    finding->more_seconds = more_seconds > 0 && isfinite(more_seconds) ? more_seconds : (double)NAN;
}

static double steps_per_second(Readings readings)
{
    const Readings half = rise_tail(readings, 0.5);
    const double steps = half.steps ? half.steps[half.count - 1] - half.steps[0] : 0;
    return steps > 0 && readings_span(half) > 0 ? steps / readings_span(half) : (double)NAN;
}

static double tolerance_per_second(Readings readings, const TrendLimits *limits)
{
    return limits->tolerance.amount * (limits->tolerance.per_step ? steps_per_second(readings) : 1);
}

/* A series as it is judged: past its warm-up, and without its teardown. */
typedef struct {
    Readings readings;
    TrendLimits limits;
    Rise rise;
    Readings with_teardown;
} Subject;

static double spike_seconds(Readings with_teardown, Readings without)
{
    return SPIKE_RATIO * (readings_span(with_teardown) - readings_span(without));
}

/* Under a sawtooth, a line may fit so badly that its interval reaches zero. But the floor has been
 * seen to rise in every part, so the rate is at least that of the weakest. */
static void measure_growth(Finding *finding, Readings readings, Rise rise)
{
    set_slopes(finding, shape_of_growth(readings, rise.tail, finding));
    if (finding->per_second_low > 0)
        return;
    finding->per_second_low = rise.least_per_second;
    finding->per_second = fmax(finding->per_second, rise.least_per_second);
    finding->per_second_high = fmax(finding->per_second_high, finding->per_second);
}

static bool floor_rises(const Subject *subject, Finding *finding)
{
    if (subject->rise.kind == RISE_LASTING)
        measure_growth(finding, subject->readings, subject->rise);
    return subject->rise.kind == RISE_LASTING;
}

static bool climbs_stairs(const Subject *subject, Finding *finding)
{
    const bool climbs = rise_in_stairs(subject->readings, &subject->limits);
    if (climbs)
        measure_growth(finding, subject->readings, (Rise){RISE_LASTING, subject->readings});
    return climbs;
}

static Rise rise_over(Readings readings, double share, const TrendLimits *limits)
{
    return readings.count >= 2 * (size_t)FEWEST_READINGS
               ? rise_find(readings, share * readings_span(readings), limits)
               : (Rise){RISE_NONE};
}

/* An onset that is within this share of the time before the seam is taken to be at it. */
static const double SEAM_SHARE = 0.05;

static double true_onset(Mended mended, double onset)
{
    const double seam = mended.readings.seconds[mended.seam - 1];
    const bool is_before = onset == mended.readings.seconds[0] ||
                           onset < seam - SEAM_SHARE * readings_span(mended.readings);
    return is_before || !(mended.earlier > 0) ? onset : fmax(onset, seam) + mended.earlier;
}

/* Mending gives a series a second chance to look like growth, so it must then rise over most of
 * its time, unless only one bad reading was taken out. It frees the mended series. */
static bool rises_once_mended(Mended mended, const Subject *subject, Finding *finding)
{
    const double spike_share =
        spike_seconds(subject->with_teardown, subject->readings) / readings_span(subject->readings);
    const bool was_one_reading = mended.readings.count + 1 == subject->readings.count &&
                                 mended.seam < mended.readings.count && !(mended.earlier > 0);
    const Rise rise =
        rise_over(mended.readings, was_one_reading ? spike_share : MENDED_SHARE, &subject->limits);
    if (rise.kind == RISE_LASTING) {
        measure_growth(finding, mended.readings, rise);
        finding->onset_second = true_onset(mended, finding->onset_second);
    }
    free(mended.storage);
    return rise.kind == RISE_LASTING;
}

/* Two warm-ups, end to end, look like one long rise. So the longer life must rise by itself. */
static bool rises_around_restart(const Subject *subject, Finding *finding)
{
    Mended mended;
    if (!mend_restart(subject->readings, &mended))
        return false;
    const Readings first = readings_slice(mended.readings, 0, mended.seam),
                   second = readings_slice(mended.readings, mended.seam, mended.readings.count);
    const Readings longer = readings_span(first) > readings_span(second) ? first : second;
    if (rise_over(longer, LIFE_SHARE, &subject->limits).kind == RISE_LASTING)
        return rises_once_mended(mended, subject, finding);
    free(mended.storage);
    return false;
}

static bool rises_around_break(const Subject *subject, Finding *finding)
{
    Mended mended;
    return (mend_dip(subject->readings, &mended) && rises_once_mended(mended, subject, finding)) ||
           rises_around_restart(subject, finding) ||
           (mend_pause(subject->readings, &mended) && rises_once_mended(mended, subject, finding));
}

static bool drifts(const Subject *subject, Finding *finding)
{
    if (drift_find(subject->readings, &subject->limits, finding) != DRIFT_SURE)
        return false;
    const double steps = steps_per_second(subject->readings);
    finding->per_step = finding->per_second / steps;
    finding->per_step_low = finding->per_second_low / steps;
    finding->per_step_high = finding->per_second_high / steps;
    finding->onset_second = subject->readings.seconds[0];
    finding->shape = SHAPE_RISING_FLOOR;
    return true;
}

/* The ways to be growth. The first that holds also measures the rate. */
static const struct {
    VerdictRule rule;
    bool (*holds)(const Subject *subject, Finding *finding);
} GROWTH[] = {
    {RULE_FLOOR_RISES, floor_rises},
    {RULE_STAIRS, climbs_stairs},
    {RULE_AROUND_BREAK, rises_around_break},
    {RULE_DRIFT, drifts},
};

/* Growth stands if its whole interval lies above the tolerance, or else above zero. */
static void weigh_growth(Finding *finding, VerdictRule rule, const Subject *subject)
{
    const TrendLimits *limits = &subject->limits;
    const Readings readings = subject->readings;
    const bool per_step = limits->has_tolerance && limits->tolerance.per_step;
    const double low = per_step ? finding->per_step_low : finding->per_second_low;
    const double high = per_step ? finding->per_step_high : finding->per_second_high;
    if (low > limits->tolerance.amount) {
        finding_decide(finding, rule);
    } else if (!limits->has_tolerance) {
        undecided(finding, RULE_UNSURE_RATE, readings_span(readings));
    } else if (high <= limits->tolerance.amount) {
        finding_decide(finding, RULE_WITHIN_TOLERANCE);
        finding->rules_out_per_second = finding->per_second_high;
        finding->rules_out_per_step = finding->per_step_high;
    } else {
        undecided(finding, isnan(low) ? RULE_NO_STEPS : RULE_NEAR_TOLERANCE,
                  readings_span(readings));
    }
    if (finding->verdict == VERDICT_GROWTH && !(finding->per_step_low > 0))
        finding->per_step = finding->per_step_low = finding->per_step_high = NAN;
    const double room = limits->limit - readings.values[readings.count - 1];
    if (finding->per_second > 0 && !isnan(room))
        finding->seconds_to_limit = fmax(room, 0) / finding->per_second;
}

/* A few pasted lines have no floor to speak of, so there a line through them is believed. */
static bool still_rises(Readings readings, const TrendLimits *limits, Readings *rising)
{
    if (rise_goes_on(readings, limits, rising))
        return true;
    const Readings half = rise_tail(readings, 0.5);
    *rising = half.count >= FEWEST_READINGS ? half : readings;
    if (readings.count >= FEW_READINGS)
        return false;
    const Estimate rate = fit_slopes(*rising).per_second;
    return rate.low > 0 &&
           rate.value * readings_span(half) > FEW_READINGS_RISES * limits->least_rise;
}

/* Whether a leak of this rate, from this share of the time on, would have kept it from rest.
 * `values` is room for the readings with that leak added. */
static bool would_show(const Subject *subject, double rate, double from_share, double *values)
{
    Readings leaking = subject->with_teardown;
    const double onset = leaking.seconds[0] + from_share * readings_span(leaking);
    for (size_t i = 0; i < leaking.count; i++)
        values[i] = leaking.values[i] + rate * fmax(leaking.seconds[i] - onset, 0);
    leaking.values = values;
    const Readings work = rise_without_teardown(leaking);
    Readings rising;
    return still_rises(work, &subject->limits, &rising) ||
           rise_find(work, spike_seconds(leaking, work), &subject->limits).kind != RISE_NONE;
}

/* From the start, or from the middle. Faster leaks are tried too, since one that swamps a
 * teardown or a step is judged by other rules. */
static bool is_true_bound(const Subject *subject, double rate, double *values)
{
    static const double ONSETS[] = {0.5, 0};
    enum { FASTEST = 3 };
    for (int factor = 1; factor <= FASTEST; factor++)
        for (size_t i = 0; i < COUNT_OF(ONSETS); i++)
            if (!would_show(subject, factor * rate, ONSETS[i], values))
                return false;
    return true;
}

/* The estimate is raised until a leak of that rate, added to the readings, is seen. So the rules
 * keep to the bound. NAN if there is no bound. */
static double slowest_growth_seen(const Subject *subject)
{
    if (rise_tail(subject->readings, 0.5).count < FEWEST_IN_LAST_HALF)
        return NAN;
    double *values = memory_new(subject->with_teardown.count, sizeof *values);
    double bound = rise_slowest_seen(subject->readings, &subject->limits);
    for (int raises = 0; bound > 0 && !is_true_bound(subject, bound, values); raises++)
        bound = raises < MOST_RAISES ? bound * BOUND_RAISE : (double)NAN;
    free(values);
    return bound;
}

static void judge_rest(Finding *finding, const Subject *subject)
{
    const Readings readings = subject->readings;
    const TrendLimits *limits = &subject->limits;
    const Readings half = rise_tail(readings, 0.5);
    set_slopes(finding, half.count >= FEWEST_READINGS ? half : readings);
    finding->shape = shape_of_rest(readings, limits);
    if (finding->shape == SHAPE_STEP)
        set_level(finding, shape_after_step(rise_tail(readings, LEVEL_SHARE)));
    finding_decide(finding, RULE_SETTLED);
    finding->rules_out_per_second = slowest_growth_seen(subject);
    finding->rules_out_per_step = finding->rules_out_per_second / steps_per_second(readings);

    /* The rate is that of the stretch in which it has settled. */
    for (int halvings = 2;
         halvings < 6 && finding->per_second_low > finding->rules_out_per_second / 2; halvings++)
        if (rise_tail(readings, ldexp(1, -halvings)).count >= FEWEST_READINGS)
            set_slopes(finding, rise_tail(readings, ldexp(1, -halvings)));

    const double excess = finding->rules_out_per_second / tolerance_per_second(readings, limits);
    if (isnan(finding->rules_out_per_second))
        undecided(finding, RULE_FEW_READINGS, readings_span(readings));
    else if (limits->has_tolerance && isnan(excess))
        undecided(finding, RULE_NO_STEPS, 0);
    else if (limits->has_tolerance && excess > 1)
        undecided(finding, RULE_NEAR_TOLERANCE, readings_span(readings) * (1.2 * excess - 1));

    if (rise_in_peaks(readings, limits)) {
        Cells peaks;
        cells_of(rise_tail(readings, 0.8), 12, CELL_HIGHEST, &peaks);
        finding->peaks_per_second =
            fit_slopes((Readings){peaks.seconds, peaks.values, NULL, peaks.count}).per_second.value;
    }
}

static void widen_bound(Finding *finding, double per_second)
{
    const double factor = fmax(per_second / finding->rules_out_per_second, 1);
    finding->rules_out_per_second *= factor;
    finding->rules_out_per_step *= factor;
}

/* One fall that is far deeper than any other is no noise, however late it came. */
static bool rises_after_fall(const Subject *subject, Readings *rising)
{
    const Readings after = mend_after_fall(subject->readings);
    TrendLimits limits = subject->limits;
    limits.finest_rise = limits.least_rise *= 2;
    const Rise rise = readings_span(after) > SHORTEST_AFTER_FALL * readings_span(subject->readings)
                          ? rise_over(after, LIFE_SHARE / 2, &limits)
                          : (Rise){RISE_NONE};
    *rising = rise.tail;
    return rise.kind == RISE_LASTING;
}

/* The rule by which it has not come to rest, though it is not shown to grow; or RULE_NONE. */
static VerdictRule unrest_of(const Subject *subject, Readings *rising)
{
    *rising = subject->rise.tail;
    if (subject->rise.kind != RISE_NONE)
        return subject->rise.kind == RISE_SLOWING ? RULE_SLOWING : RULE_RECENT_RISE;
    if (doubt_has_long_climbs(subject->readings, &subject->limits, rising))
        return RULE_LONG_CLIMBS;
    return rises_after_fall(subject, rising) ||
                   still_rises(subject->readings, &subject->limits, rising)
               ? RULE_STILL_RISING
               : RULE_NONE;
}

static void doubt_rest(Finding *finding, const Subject *subject)
{
    const double span = readings_span(subject->readings);
    const TrendLimits *limits = &subject->limits;
    Readings rising;
    const VerdictRule rule = unrest_of(subject, &rising);
    if (!rule) {
        if (!limits->has_tolerance && drift_find(subject->readings, limits, finding) == DRIFT_MAYBE)
            undecided(finding, RULE_UNSURE_RATE, span);
        return;
    }
    set_slopes(finding, rising);
    if (!limits->has_tolerance ||
        !(finding->per_second_high <= tolerance_per_second(subject->readings, limits)))
        undecided(finding, rule,
                  rule == RULE_LONG_CLIMBS   ? 0
                  : rule == RULE_RECENT_RISE ? span / 10
                                             : span);
    else /* the rise is allowed, so the bound must cover it */
        widen_bound(finding, finding->per_second_high);
}

static double seconds_for_enough_readings(Readings whole, Readings judged, double warmup_seconds)
{
    if (whole.count < 2)
        return NAN;
    const double interval = readings_span(whole) / (double)(whole.count - 1);
    const double warming = fmax(warmup_seconds - whole.seconds[whole.count - 1], 0);
    return warming + interval * (double)(2 * (size_t)FEWEST_READINGS - judged.count);
}

Finding trend_judge(Readings whole, const TrendLimits *given)
{
    Finding finding = trend_describe(whole);
    finding.limit = given->limit;
    const size_t warm =
        given->warmup_seconds > 0 ? readings_index_at(whole, given->warmup_seconds) : 0;
    Readings readings = readings_slice(whole, warm, whole.count);
    if (readings.count < FEWEST_READINGS || !(readings_span(readings) > 0)) {
        if (readings.count > 3)
            set_slopes(&finding, readings);
        undecided(&finding, RULE_FEW_READINGS,
                  seconds_for_enough_readings(whole, readings, given->warmup_seconds));
        return finding;
    }
    const Readings with_teardown = readings;
    readings = rise_without_teardown(readings);

    TrendLimits limits = *given;
    const double tolerated_rise = tolerance_per_second(readings, given) * readings_span(readings);
    if (given->has_tolerance)
        limits.least_rise = fmax(fmin(tolerated_rise / 4, given->least_rise), given->finest_rise);

    set_level(&finding, rise_tail(readings, LEVEL_SHARE));

    const double shortest = spike_seconds(with_teardown, readings);
    const Subject subject = {readings, limits, rise_find(readings, shortest, &limits),
                             with_teardown};
    for (size_t i = 0; i < COUNT_OF(GROWTH); i++) {
        if (!GROWTH[i].holds(&subject, &finding))
            continue;
        weigh_growth(&finding, GROWTH[i].rule, &subject);
        const Readings risen = GROWTH[i].rule == RULE_FLOOR_RISES ? subject.rise.tail : readings;
        if (finding.verdict == VERDICT_GROWTH && doubt_is_wandering(readings, risen)) {
            undecided(&finding, RULE_WANDERS, readings_span(readings));
            finding.onset_second = finding.onset_step = finding.seconds_to_limit = NAN;
        }
        if (finding.onset_second <= readings.seconds[0]) { /* it may have begun during warm-up */
            finding.onset_second = whole.seconds[0];
            finding.onset_step = whole.steps ? whole.steps[0] : (double)NAN;
        }
        return finding;
    }
    judge_rest(&finding, &subject);
    doubt_rest(&finding, &subject);
    return finding;
}

/* Where the counter crossed `bound` on the given axis or, at its recent rate, will. */
static double crossing(Readings readings, const double *axis, double rate, double bound)
{
    const size_t last = readings.count - 1;
    if (!axis || readings.values[0] >= bound)
        return NAN;
    if (readings.values[last] >= bound)
        return fit_interpolate(readings.values, axis, readings.count, bound);
    return rate > 0 ? axis[last] + (bound - readings.values[last]) / rate : (double)NAN;
}

Finding trend_project_counter(Readings readings)
{
    Finding finding = trend_describe(readings);
    if (readings.count < 4)
        return finding;
    const Readings half = rise_tail(readings, 0.5);
    set_slopes(&finding, half.count >= 4 ? half : readings);
    finding.wraps_at_step = floor(crossing(readings, readings.steps, finding.per_step, 0x1p31));
    finding.wraps_at_second = crossing(readings, readings.seconds, finding.per_second, 0x1p31);
    finding.wraps_unsigned_at_step =
        floor(crossing(readings, readings.steps, finding.per_step, 0x1p32));
    finding.wraps_unsigned_at_second =
        crossing(readings, readings.seconds, finding.per_second, 0x1p32);
    return finding;
}
