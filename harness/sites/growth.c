#include "harness/sites/growth.h"

#include "base/memory.h"
#include "harness/analysis/trend/fit.h"
#include "harness/analysis/trend/trend.h"

/* How far a site must rise, and by how many times its own error: less, where the series that it
 * would explain is known to grow. */
static const double KNOWN_RISE_BYTES = KIB(96), KNOWN_ERRORS = 3, UNKNOWN_ERRORS = 6;
/* A runtime with a compiler keeps allocating for itself for a long while. */
static const double HOUSEKEEPING_RISE_BYTES = MIB(16), HOUSEKEEPING_RISE_THREADS = 64;
static const double RISE_THREADS = 8;
/* A line is told by its separate paths if they are few, and explain most of it. */
static const double PATHS_SHARE = 0.6;
enum { MOST_PATHS = 8 };
/* Memory piles up between forced collections if nearly none of it goes at any other time. */
static const double PILED_SHARE = 0.9, LEAST_PILED_BYTES = MIB(1);
enum { FEWEST_FORCINGS = 4 };

static SiteKind kind_of(const StackSeries *stack)
{
    static const SiteKind KINDS[] = {[TABLE_BLOCKS] = SITE_NATIVE,
                                     [TABLE_OBJECTS] = SITE_OBJECTS,
                                     [TABLE_THREADS] = SITE_THREADS,
                                     [TABLE_DEVICE] = SITE_GPU};
    return KINDS[stack->kind];
}

/* Under a collector, the process's memory grows whether or not anything leaks. */
static bool is_known_to_grow(const SiteHistory *history, const StackSeries *stack,
                             const GrowthQuestion *question)
{
    const SeriesId explained = site_explains(kind_of(stack), &question->growing);
    if (history->header.is_collected)
        return explained == SERIES_LIVE_HEAP;
    return explained != SERIES_OTHER && !history->beside_collector;
}

static TrendLimits limits_for(const SiteHistory *history, const StackSeries *stack,
                              const GrowthQuestion *question)
{
    TrendLimits limits = question->limits;
    const bool is_housekeeping = history->beside_collector && stack->origin == ORIGIN_RUNTIME;
    if (stack->kind == TABLE_THREADS)
        limits.least_rise = limits.finest_rise =
            (is_housekeeping ? HOUSEKEEPING_RISE_THREADS : RISE_THREADS) * stack->peak /
            fmax(stack->samples_at_peak, 1);
    else if (is_housekeeping)
        limits.least_rise = limits.finest_rise = HOUSEKEEPING_RISE_BYTES;
    else if (is_known_to_grow(history, stack, question))
        limits.least_rise = KNOWN_RISE_BYTES;
    return limits;
}

/* The rate per second may be fitted to rows from before the first step, which give none per step.
 */
static double rate_per_step(Readings readings, const Finding *finding)
{
    const size_t onset = readings_index_at(readings, finding->onset_second);
    size_t first = onset;
    while (first < readings.count && isnan(readings.steps[first]))
        first++;
    if (!isnan(finding->per_step) || first == onset ||
        readings.count - first < TREND_FEWEST_READINGS)
        return finding->per_step;
    const Estimate rate = fit_slopes(readings_slice(readings, first, readings.count)).per_step;
    return rate.low > 0 ? rate.value : (double)NAN;
}

/* The estimate wanders as sampled blocks come and go, so a rise must also exceed its own error. */
static bool grows(const SiteHistory *history, const StackSeries *stack,
                  const GrowthQuestion *question, Site *site)
{
    const TrendLimits limits = limits_for(history, stack, question);
    const double error = sqrt(stack->variance_at_peak);
    const double least =
        (is_known_to_grow(history, stack, question) ? KNOWN_ERRORS : UNKNOWN_ERRORS) * error;
    if (stack->peak < fmax(least, limits.finest_rise))
        return false;
    double values[HISTORY_ROWS];
    const Readings readings = site_history_readings(history, stack, values);
    const Finding finding = trend_judge(readings, &limits);
    *site = (Site){finding.per_second,
                   rate_per_step(readings, &finding),
                   round(stack->peak),
                   NAN,
                   .kind = kind_of(stack),
                   .count = stack->kind == TABLE_THREADS ? stack->samples_at_peak : (double)NAN};
    return finding.verdict == VERDICT_GROWTH &&
           finding.per_second * (readings.seconds[readings.count - 1] - finding.onset_second) >
               least;
}

/* What a runtime allocates itself, its collector knows of, and would have come for. */
static bool piles_up(const SiteHistory *history, const StackSeries *stack, Site *site)
{
    const double forced = stack->freed.by_forcing - stack->freed_marks[0].by_forcing;
    const double otherwise = stack->freed.otherwise - stack->freed_marks[0].otherwise;
    *site = (Site){forced / (history->seconds[history->rows - 1] - history->marks[0]),
                   NAN,
                   round(stack->peak),
                   NAN,
                   .kind = SITE_UNCOLLECTED,
                   .count = NAN};
    return stack->native_origin != ORIGIN_RUNTIME &&
           history->header.forcing >= 2 * FEWEST_FORCINGS && forced >= LEAST_PILED_BYTES &&
           forced >= PILED_SHARE * (forced + otherwise);
}

static bool examine(const SiteHistory *history, const StackSeries *stack,
                    const GrowthQuestion *question, Candidate *candidate)
{
    *candidate = (Candidate){history, stack};
    if (!stack->live_bytes || !stack->example->hash)
        return false;
    /* A pile grows as the collections get further apart, but unlike a leak, most of it has gone. */
    if (stack->freed.by_forcing > stack->peak && piles_up(history, stack, &candidate->site))
        return true;
    return grows(history, stack, question, &candidate->site) ||
           piles_up(history, stack, &candidate->site);
}

/* A line that is reached by very many paths, as in a parser, grows while no one path does. */
void growth_find(const SiteHistory *history, const GrowthQuestion *question, Candidates *candidates)
{
    Candidates paths = {0};
    Candidate next;
    for (size_t i = 0; i < history->series_count; i++)
        if (!history->series[i].is_line && examine(history, &history->series[i], question, &next))
            APPEND(paths.items, paths.count, next);
    for (size_t line = 0; line < history->series_count; line++) {
        if (!history->series[line].is_line)
            continue;
        const size_t first = candidates->count;
        double explained = 0;
        for (const Candidate *path = paths.items; path < paths.items + paths.count; path++) {
            if (path->series->line_series == line) {
                APPEND(candidates->items, candidates->count, *path);
                explained += path->site.per_second;
            }
        }
        if (examine(history, &history->series[line], question, &next) &&
            (explained < PATHS_SHARE * next.site.per_second ||
             candidates->count - first > MOST_PATHS)) {
            candidates->count = first;
            APPEND(candidates->items, candidates->count, next);
        }
    }
    free(paths.items);
}
