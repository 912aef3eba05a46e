#include "harness/analysis/calls.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

/* A cache may fill until the first of these. Growth is then sure at the second, or sooner if
 * waiting would take long or much memory. */
static const double WARM_CALLS = 5000, SURE_CALLS = 20000;
static const double PATIENT_SECONDS = 4, PATIENT_BYTES = MIB(8);
/* Nothing is stable before this. */
static const double FEWEST_CALLS = 2000;
/* A window of calls ends at these multiples of its start. A table doubles once in the first, and an
 * array that grows by halves grows once in the second. */
static const double DOUBLING = 2.2, HALF_MORE = 1.5;
static const double FALLS_FACTOR = 4;

/* Each but the last is an amount for one call. */
typedef struct {
    double flat;   /* a series that rises by no more is stable */
    double steady; /* growth, if it rises by this in each third of the window */
    double stairs; /* or by this in each half of a longer one */
    double
        plenty; /* a steady rise of this much in all needs no warm-up, and could not wait for it */
} Bounds;

static const Bounds HEAP = {3.5, 2, 5, MIB(256)};
/* malloc's least block takes 32 bytes. A runtime's compiler and threads use it too. */
static const Bounds MALLOC = {28, 24, INFINITY, MIB(256)};
static const Bounds MAPPED = {KIB(2), KIB(2), INFINITY, INFINITY};
static const Bounds COUNT = {0.003, 0.002, INFINITY, 150};

/* NULL for a series that is only shown. A collector maps and commits as it likes. */
static const Bounds *bounds_of(const Recording *recording, const Series *series)
{
    if (series->id == SERIES_FDS || series->id == SERIES_THREADS)
        return &COUNT;
    if (series->id == SERIES_SHARED ||
        (series->id == SERIES_COMMIT && !recording_runtime(recording)->has_collector))
        return &MAPPED;
    return series->id == SERIES_LIVE_HEAP               ? &HEAP
           : string_equal(series->name, "malloc_bytes") ? &MALLOC
                                                        : NULL;
}

/* The latest reading that is no later than this call, or the first. */
static size_t reading_at(Readings rounds, double call)
{
    size_t at = rounds.count - 1;
    while (at && rounds.steps[at] > call)
        at--;
    return at;
}

static Readings since(Readings rounds, double call)
{
    return readings_slice(rounds, reading_at(rounds, call), rounds.count);
}

static double calls_in(Readings window)
{
    return window.steps[window.count - 1] - window.steps[0];
}

static double rise_in(Readings window)
{
    return window.values[window.count - 1] - window.values[0];
}

/* The parts end at equal multiples of their starts. A reading that a later one undercuts does not
 * count as risen. */
static bool rises_in_each_part(Readings window, int parts, double per_call)
{
    const double factor = pow(window.steps[window.count - 1] / window.steps[0], 1.0 / parts);
    size_t from = 0;
    for (int part = 1; part <= parts; part++) {
        const size_t to = part == parts ? window.count - 1
                                        : reading_at(window, window.steps[0] * pow(factor, part));
        double floor = INFINITY;
        for (size_t i = to; i < window.count; i++)
            floor = fmin(floor, window.values[i]);
        if (to == from ||
            floor - window.values[from] < per_call * (window.steps[to] - window.steps[from]))
            return false;
        from = to;
    }
    return true;
}

/* From any reading to a later one. */
static double largest_rise(Readings window)
{
    double least = INFINITY, rise = 0;
    for (size_t i = 0; i < window.count; i++) {
        least = fmin(least, window.values[i]);
        rise = fmax(rise, window.values[i] - least);
    }
    return rise;
}

static double largest_fall(Readings window)
{
    double most = -INFINITY, fall = 0;
    for (size_t i = 0; i < window.count; i++) {
        most = fmax(most, window.values[i]);
        fall = fmax(fall, most - window.values[i]);
    }
    return fall;
}

static bool rises_in_most_rounds(Readings window, double per_call)
{
    size_t rises = 0;
    for (size_t i = 1; i < window.count; i++)
        rises += window.values[i] - window.values[i - 1] >=
                 per_call * (window.steps[i] - window.steps[i - 1]);
    return 3 * rises >= 2 * (window.count - 1);
}

/* A compiler adds a little now and then, and may give it back. So under one, a steady rise is in
 * most rounds, and any must far exceed the falls that there have been. */
static bool is_beyond_compiler(Readings rounds, Readings window, VerdictRule rule,
                               const Bounds *bounds)
{
    const Readings longer = since(rounds, window.steps[0] / DOUBLING);
    return rise_in(window) > FALLS_FACTOR * largest_fall(rule == RULE_STAIRS ? window : longer) &&
           (rule == RULE_STAIRS || rises_in_most_rounds(window, bounds->steady));
}

static VerdictRule growth_rule(Readings rounds, const Bounds *bounds, bool has_compiler,
                               Readings *window)
{
    const double calls = rounds.steps[rounds.count - 1];
    *window = since(rounds, calls / DOUBLING);
    if (rise_in(*window) >= bounds->plenty && rises_in_each_part(*window, 3, bounds->steady))
        return RULE_FLOOR_RISES;
    if (calls < HALF_MORE * WARM_CALLS ||
        (calls < SURE_CALLS && readings_span(rounds) < PATIENT_SECONDS &&
         rise_in(*window) < PATIENT_BYTES))
        return RULE_NONE;
    *window = since(rounds, fmax(calls / DOUBLING, WARM_CALLS));
    if (rises_in_each_part(*window, 3, bounds->steady) &&
        (!has_compiler || is_beyond_compiler(rounds, *window, RULE_FLOOR_RISES, bounds)))
        return RULE_FLOOR_RISES;
    *window = since(rounds, fmax(calls / DOUBLING / DOUBLING, WARM_CALLS));
    return calls >= HALF_MORE * HALF_MORE * WARM_CALLS &&
                   rises_in_each_part(*window, 2, bounds->stairs) &&
                   (!has_compiler || is_beyond_compiler(rounds, *window, RULE_STAIRS, bounds))
               ? RULE_STAIRS
               : RULE_NONE;
}

static void judge(Finding *finding, Readings rounds, const Bounds *bounds, bool has_compiler)
{
    Readings window;
    const double calls = rounds.steps[rounds.count - 1];
    const VerdictRule growth = growth_rule(rounds, bounds, has_compiler, &window);
    window = growth ? window : since(rounds, calls / DOUBLING);
    const double pace = calls_in(window) / readings_span(window),
                 bound = fmax(largest_rise(window), largest_fall(window)) / calls_in(window);
    finding->level = rounds.values[rounds.count - 1];
    finding->per_step = rise_in(window) / calls_in(window);
    finding->per_second = finding->per_step * pace;
    if (growth) {
        finding_decide(finding, growth);
        finding->shape = growth == RULE_STAIRS ? SHAPE_STEPPED : SHAPE_STEADY;
        finding->onset_second = window.seconds[0], finding->onset_step = window.steps[0];
    } else if (calls >= FEWEST_CALLS && bound <= bounds->flat) {
        finding_decide(finding, RULE_SETTLED);
        finding->shape = SHAPE_FLAT;
        finding->rules_out_per_step =
            2 * fmax(bound, bounds->steady / 2); /* a fall may hide as much again */
        finding->rules_out_per_second = finding->rules_out_per_step * pace;
    } else {
        finding_decide(finding, calls < HALF_MORE * WARM_CALLS ? RULE_FEW_CALLS : RULE_UNSURE_RATE);
    }
}

static Finding finding_of(const Recording *recording, size_t position, size_t heap)
{
    const Samples *samples = &recording->samples;
    double *seconds = memory_new(3 * samples->count, sizeof *seconds),
           *values = seconds + samples->count, *steps = values + samples->count;
    Readings rounds = {seconds, values, steps};
    Finding finding = NO_FINDING;
    for (size_t row = 0; row < samples->count; row++) {
        const double value = samples_get(samples, row, position);
        if (isnan(value + samples_get(samples, row, heap)) || !(samples->steps[row] > 0))
            continue;
        seconds[rounds.count] = samples->seconds[row], steps[rounds.count] = samples->steps[row];
        finding.last = values[rounds.count++] = value;
        finding.first = values[0], finding.peak = fmax(finding.peak, value);
    }
    finding.count = (double)rounds.count;
    const Bounds *bounds = bounds_of(recording, &recording->series[position]);
    if (bounds && rounds.count)
        judge(&finding, rounds, bounds,
              recording_runtime(recording)->has_collector && bounds != &COUNT);
    else if (position == heap)
        finding_decide(&finding, RULE_FEW_CALLS);
    free(seconds);
    return finding;
}

Finding *calls_judge(const Recording *recording)
{
    const Series *heap = recording_series(recording, SERIES_LIVE_HEAP);
    Finding *findings = memory_new(recording->series_count, sizeof *findings);
    for (size_t i = 0; i < recording->series_count; i++)
        findings[i] =
            heap ? finding_of(recording, i, (size_t)(heap - recording->series)) : NO_FINDING;
    return findings;
}
