#include "harness/analysis/evidence.h"

#include "base/memory.h"
#include "base/record/run.h"
#include "harness/analysis/suspension.h"
#include "harness/analysis/trend/mend.h"
#include "harness/analysis/trend/rise.h"

/* What is held after teardown counts from this many least rises, and this share of what the work
 * took. */
static const double HELD_RISES = 4, HELD_SHARE = 0.1;
/* The share of the run that LateRises.longer covers. */
static const double LONGER_SHARE = 0.75;
/* For a very small heap, the least rise is this share of its size. */
static const double SMALL_MEMORY_SHARE = 0.02;
/* A program may save its results as it shuts down, which looks like growth. Leaving out more than
 * this could hide a late leak. */
static const double SHUTDOWN_SECONDS = 2, SHUTDOWN_SHARE = 0.05;
static const double JUST_AFTER_SECONDS = 1e-7;

typedef struct {
    double baseline, finishing, released, refused; /* when each phase was sampled, or NAN */
    double warm;                                   /* when start-up and any warm-up were over */
} Milestones;

static double second_of(const Phase *phase)
{
    return phase ? phase->second : (double)NAN;
}

/* When the steps first passed this one; INFINITY if they never did. */
static double second_past_step(const Samples *samples, double step)
{
    for (size_t row = 0; row < samples->count; row++)
        if (samples->steps[row] > step)
            return samples->seconds[row];
    return INFINITY;
}

/* Start-up ends at the first step, if more follow: a count that is reported once marks nothing. */
static double warm_second_by_steps(const Settings *settings, const Recording *recording)
{
    const Samples *samples = &recording->samples;
    if (settings->warmup_steps > 0 && recording->steps > 0)
        return second_past_step(samples, settings->warmup_steps);
    const size_t first = samples_row_at(samples, second_past_step(samples, 0));
    const bool more_follow =
        first < samples->count && isfinite(second_past_step(samples, samples->steps[first]));
    return fmax(settings->warmup_seconds, more_follow && first ? samples->seconds[first] : 0);
}

double evidence_warm_second(const Plan *plan, const Recording *recording)
{
    const Event *starting = recording_event(recording, EVENT_STARTING);
    const double ready = fmax(ready_second(plan, recording), starting ? starting->second : 0);
    return fmax(warm_second_by_steps(&plan->settings, recording), ready);
}

static Milestones milestones_of(const Plan *plan, const Recording *recording, double closing_second)
{
    return (Milestones){
        second_of(recording_first_phase(recording, PHASE_BASELINE)),
        fmax(second_of(recording_last_phase(recording, PHASE_FINISHING)), closing_second),
        second_of(recording_last_phase(recording, PHASE_RELEASED)),
        second_of(recording_last_phase(recording, PHASE_OUT_OF_MEMORY)),
        evidence_warm_second(plan, recording)};
}

/* The readings between the phases, where those are enough to judge. */
static Readings during(Readings readings, Milestones milestones)
{
    const size_t from =
        isnan(milestones.baseline) ? 0 : readings_index_at(readings, milestones.baseline);
    const double end = fmin(milestones.finishing, milestones.released);
    size_t to = isnan(end) ? readings.count : readings_index_at(readings, end);
    /* The exit gives the memory back, which would make a spike of a fast leak. */
    if (!isnan(milestones.refused))
        to = MIN_OF(to, readings_index_at(readings, milestones.refused + JUST_AFTER_SECONDS));
    /* A program that carries on for long after its last release has not been torn down. */
    if (to < readings.count &&
        readings_span(readings_slice(readings, 0, to)) < readings_span(readings) / 2)
        to = readings.count;
    if (to >= from + 2 * (size_t)FEWEST_READINGS)
        return readings_slice(readings, from, to);
    /* Without a release, a baseline marks the end of start-up, which alone looks like growth. */
    return isnan(milestones.released) ? readings_slice(readings, from, readings.count) : readings;
}

/* The latest reading up to a phase's own sample. */
static double value_at(Readings readings, double second)
{
    const size_t after = readings_index_at(readings, second + JUST_AFTER_SECONDS);
    return after && !isnan(second) ? readings.values[after - 1] : (double)NAN;
}

/* NAN unless it is much. A probe's readings are not taken at the phases. */
static double held_after_teardown(const Series *series, Readings readings, Milestones milestones,
                                  double peak)
{
    const TrendLimits limits = trend_default_limits(series->unit);
    double before = value_at(readings, milestones.baseline);
    if (isnan(before) && !isnan(milestones.baseline) && series->id == SERIES_GPU)
        before = 0; /* the driver lists a process only once it has a context */
    const double held = value_at(readings, milestones.released) - before;
    const double least =
        series->unit == UNIT_BYTES ? HELD_RISES * limits.least_rise : limits.finest_rise;
    const bool counts = series->owner != OWNER_PROBE && milestones.released > milestones.baseline &&
                        held >= fmax(least, HELD_SHARE * (peak - before));
    return counts ? held : (double)NAN;
}

/* A microcontroller's whole heap is smaller than what a process may rise by unremarked. Any process
 * that soak measures has a series that is far larger. */
static void suit_small_memory(const Recording *recording, TrendLimits *limits)
{
    const Samples *samples = &recording->samples;
    double most = 0;
    for (size_t i = 0; i < recording->series_count; i++)
        if (recording->series[i].unit == UNIT_BYTES)
            most = fmax(most, fmax(samples_next_value(samples, 0, i),
                                   samples_next_value(samples, samples->count / 2, i)));
    if (most > 0 && most < limits->least_rise) {
        limits->finest_rise *= SMALL_MEMORY_SHARE * most / limits->least_rise;
        limits->least_rise = SMALL_MEMORY_SHARE * most;
    }
}

/* Judges what has been taken from it, which runs out when it reaches its highest reading. */
static Finding trend_of_free(Readings readings, double peak, TrendLimits limits)
{
    double *taken = memory_new(readings.count, sizeof *taken);
    for (size_t i = 0; i < readings.count; i++)
        taken[i] = peak - readings.values[i];
    readings.values = taken;
    limits.limit = peak;
    Finding finding = trend_judge(readings, &limits);
    const double low = peak - finding.level_high;
    finding.level = peak - finding.level;
    finding.level_high = peak - finding.level_low;
    finding.level_low = low;
    finding.limit = 0;
    free(taken);
    return finding;
}

static TrendLimits limits_of(const Evidence *evidence, const Series *series, double warm_second)
{
    TrendLimits limits = trend_limits(&evidence->plan->settings, series);
    limits.warmup_seconds = warm_second;
    if (series->id == SERIES_LIVE_HEAP && recording_runtime(evidence->recording)->has_collector)
        limits.finest_rise = limits.least_rise / 4; /* compiled code is part of it */
    if (series->unit == UNIT_BYTES && series->id == SERIES_OTHER)
        suit_small_memory(evidence->recording, &limits);
    return limits;
}

/* In a run with no steps, the epochs that were read together with a counter stand in for them. */
static Finding trend_of_counter(const Recording *recording, const Series *series, Readings readings)
{
    const Series *epochs = recording_series(recording, SERIES_TFJS_EPOCHS);
    if (series->id != SERIES_TFJS_IDS || !epochs || recording->steps > 0)
        return trend_project_counter(readings);
    double *owned, *steps = memory_new(readings.count, sizeof *steps);
    const Readings counted = recording_readings(recording, epochs, &owned);
    size_t first = 0; /* that has its epochs */
    for (size_t i = 0; i < readings.count; i++) {
        steps[i] = value_at(counted, readings.seconds[i]);
        first = isnan(steps[i]) ? i + 1 : first;
    }
    Finding finding = trend_project_counter(readings);
    readings.steps = steps;
    const Finding paced = trend_project_counter(readings_slice(readings, first, readings.count));
    finding.per_step = paced.per_step;
    finding.per_step_low = paced.per_step_low, finding.per_step_high = paced.per_step_high;
    finding.wraps_at_step = paced.wraps_at_step;
    finding.wraps_unsigned_at_step = paced.wraps_unsigned_at_step;
    free(steps);
    free(owned);
    return finding;
}

static Finding trend_of(const Evidence *evidence, const Series *series, Readings readings,
                        Milestones milestones)
{
    const Settings *settings = &evidence->plan->settings;
    const SeriesRole role = settings_role(settings, series);
    if (role == ROLE_COUNTS)
        return trend_of_counter(evidence->recording, series, readings);
    Finding whole = trend_describe(readings);
    const Readings judged = during(readings, milestones);
    if (!role_is_judged(role) || failure_is_early(evidence->recording->failure.kind))
        return whole;
    if (!judged.count && settings_requires(settings, series))
        finding_decide(&whole, RULE_FEW_READINGS);
    if (!judged.count)
        return whole;

    Resumed resumed = suspension_close(judged, &evidence->recording->events);
    const TrendLimits limits =
        limits_of(evidence, series, suspension_to_closed(&resumed, milestones.warm));
    Finding finding = role == ROLE_DRAINS ? trend_of_free(resumed.readings, whole.peak, limits)
                                          : trend_judge(resumed.readings, &limits);
    finding.onset_second = suspension_to_true(&resumed, finding.onset_second);
    finding.count = whole.count, finding.peak = whole.peak;
    finding.first = whole.first, finding.last = whole.last;
    suspension_free(&resumed);
    return finding;
}

static void note_late_rise(LateRises *rises, SeriesId id, Readings readings, Milestones milestones)
{
    readings = during(readings, milestones);
    readings =
        readings_slice(readings, readings_index_at(readings, milestones.warm), readings.count);
    if (id == SERIES_OTHER || readings.count < FEWEST_READINGS)
        return;
    /* A dip would pass for the floor, and idle time for a collector at rest. */
    Mended undipped = {rise_without_teardown(readings)};
    mend_dip(undipped.readings, &undipped);
    Mended at_work = {undipped.readings};
    mend_pause(at_work.readings, &at_work);
    const Readings half = rise_tail(at_work.readings, 0.5);
    rises->of[id] = rise_of_floor(half, &rises->jump[id]);
    rises->longer[id] = rise_of_floor(rise_tail(readings, LONGER_SHARE), &rises->longer_jump[id]);
    rises->from_second =
        fmax(rises->from_second, id == SERIES_RSS || id == SERIES_PRIVATE ? half.seconds[0] : 0);
    free(undipped.storage);
    free(at_work.storage);
}

static double seconds_watched_since(const Recording *recording, double from)
{
    const double to = recording_sampled_seconds(recording);
    return to - from - events_seconds(&recording->events, EVENT_SUSPENDED, from, to);
}

Evidence evidence_gather(const Plan *plan, const Recording *recording, double closing_second)
{
    const Milestones milestones = milestones_of(plan, recording, closing_second);
    Evidence evidence = {plan,
                         recording,
                         memory_new(recording->series_count, sizeof(Finding)),
                         memory_new(recording->series_count, sizeof(double)),
                         .still_in_use = NAN,
                         .watched = seconds_watched_since(recording, ready_second(plan, recording)),
                         .judged = seconds_watched_since(recording, milestones.warm)};
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        evidence.rises.of[id] = NAN;
    for (size_t i = 0; i < recording->series_count; i++) {
        const Series *series = &recording->series[i];
        double *owned;
        const Readings readings = samples_readings(&recording->samples, i, &owned);
        evidence.trends[i] = trend_of(&evidence, series, readings, milestones);
        evidence.held[i] =
            held_after_teardown(series, readings, milestones, evidence.trends[i].peak);
        if (recording_runtime(recording)->has_collector || evidence.watched < BRIEF_RUN_SECONDS)
            note_late_rise(&evidence.rises, series->id, readings, milestones);
        if (series->id == SERIES_IN_USE)
            evidence.still_in_use = value_at(readings, milestones.released) -
                                    fmax(value_at(readings, milestones.baseline), 0);
        free(owned);
    }
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    free(evidence->trends);
    free(evidence->held);
}

double evidence_seconds_of_work_after(const Evidence *evidence, double second)
{
    const Recording *recording = evidence->recording;
    const double end = fmin(fmin(second_of(recording_last_phase(recording, PHASE_FINISHING)),
                                 second_of(recording_last_phase(recording, PHASE_RELEASED))),
                            recording_sampled_seconds(recording));
    return end - second - events_seconds(&recording->events, EVENT_SUSPENDED, second, end);
}

double evidence_shutdown_seconds(double life_seconds)
{
    return fmin(SHUTDOWN_SECONDS, SHUTDOWN_SHARE * life_seconds);
}
