#include "harness/sites/growth.h"

#include "base/memory.h"
#include "base/record/recording.h"
#include "harness/analysis/trend/trend.h"
#include "harness/sites/room.h"

/* How far a site must rise, and by how many times its own error: less, where the series that it
 * would explain is known to grow. */
static const double KNOWN_RISE_BYTES = KIB(96), KNOWN_ERRORS = 3, UNKNOWN_ERRORS = 6;
/* A runtime with a compiler keeps allocating for itself for a long while. */
static const double HOUSEKEEPING_RISE_BYTES = MIB(16), HOUSEKEEPING_RISE_THREADS = 64;
static const double RISE_THREADS = 8, RISE_TENSORS = 16;
/* A line is listed as its separate call paths if they are few, and explain most of its growth. */
static const double PATHS_SHARE = 0.6;
enum { MOST_PATHS = 8 };
/* A package's line, or all the rest of them, is a site of its own from this share of its path. A
 * line with WHOLE_SHARE stands for the whole path. */
static const double LEAST_PART_SHARE = 0.05, WHOLE_SHARE = 0.85;
enum { MOST_PACKAGE_LINES = 8 };
/* Memory piles up between forced collections if nearly none of it goes at any other time. */
static const double PILED_SHARE = 0.9, LEAST_PILED_BYTES = MIB(1);
enum { FEWEST_FORCINGS = 4 };
static const double LEAST_RETAINED_SHARE = 0.02, LEAST_GAIN_SHARE = 0.1;

static SiteKind kind_of(const StackSeries *stack)
{
    static const SiteKind KINDS[] = {[TABLE_BLOCKS] = SITE_NATIVE,
                                     [TABLE_OBJECTS] = SITE_OBJECTS,
                                     [TABLE_THREADS] = SITE_THREADS,
                                     [TABLE_DEVICE] = SITE_GPU,
                                     [TABLE_TENSORS] = SITE_TENSORS};
    return KINDS[stack->kind];
}

/* Under a collector, the process's memory grows whether or not anything leaks. */
static bool is_known_to_grow(const SiteHistory *history, const StackSeries *stack,
                             const GrowthQuestion *question)
{
    const SeriesId explained = site_explains(kind_of(stack), &question->growing);
    if (stack->kind == TABLE_TENSORS)
        return explained != SERIES_OTHER;
    if (history->header.is_collected)
        return explained == SERIES_LIVE_HEAP;
    return explained != SERIES_OTHER && !history->beside_collector;
}

static TrendLimits limits_for(const SiteHistory *history, const StackSeries *stack,
                              const GrowthQuestion *question)
{
    TrendLimits limits = question->limits;
    const bool is_housekeeping = history->beside_collector && stack->origin == ORIGIN_RUNTIME;
    const double bytes_each = stack->peak / fmax(stack->samples_at_peak, 1);
    if (stack->kind == TABLE_THREADS)
        limits.least_rise = limits.finest_rise =
            (is_housekeeping ? HOUSEKEEPING_RISE_THREADS : RISE_THREADS) * bytes_each;
    else if (stack->kind == TABLE_TENSORS && is_known_to_grow(history, stack, question))
        limits.least_rise = limits.finest_rise = fmin(RISE_TENSORS * bytes_each, KNOWN_RISE_BYTES);
    else if (is_housekeeping)
        limits.least_rise = limits.finest_rise = HOUSEKEEPING_RISE_BYTES;
    else if (is_known_to_grow(history, stack, question))
        limits.least_rise = KNOWN_RISE_BYTES;
    return limits;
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
                   finding.per_step,
                   round(stack->peak),
                   NAN,
                   .kind = kind_of(stack),
                   .count = stack->kind == TABLE_THREADS ? stack->samples_at_peak : (double)NAN};
    return finding.verdict == VERDICT_GROWTH &&
           finding.per_second * (readings.seconds[readings.count - 1] - finding.onset_second) >
               least &&
           (site->kind != SITE_NATIVE || room_allows(&question->growing, readings, error));
}

/* Whether only forced collections free the stack's memory, which would pile up without soak. The
 * runtime's own allocations do not count: its collector knows of them, and would have run. */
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

/* Whether the stack holds more after the teardown than at the baseline. A collected heap needs two
 * readings after the teardown, since the first may have begun before it. */
static bool stays(const SiteHistory *history, const StackSeries *stack,
                  const GrowingSeries *growing, Site *site)
{
    const size_t before = site_history_rows_until(
                     history, recording_first_phase(growing->recording, PHASE_BASELINE)->second),
                 needed = history->header.is_collected ? 2 : 1;
    const double released = recording_last_phase(growing->recording, PHASE_RELEASED)->second,
                 held = (double)stack->live_bytes[history->rows - 1] -
                        (before ? (double)stack->live_bytes[before - 1] : 0);
    *site = (Site){NAN, NAN, round(held), NAN, .kind = kind_of(stack), .count = NAN};
    return stack->kind != TABLE_THREADS && history->rows >= needed &&
           history->seconds[history->rows - needed] >= released &&
           held >= fmax(LEAST_RETAINED_SHARE * growing->retained_bytes,
                        KNOWN_ERRORS * sqrt(stack->variance_at_peak * fmax(held, 0) / stack->peak));
}

/* The least of three rows, which leaves out what was only passing through. */
static double floor_at(const StackSeries *stack, size_t row)
{
    return fminf(stack->live_bytes[row], fminf(stack->live_bytes[MAX_OF(row, 1) - 1],
                                               stack->live_bytes[MAX_OF(row, 2) - 2]));
}

/* A function's leak may be a few kilobytes in all, and is already proved. So a site has only to
 * have gained by more than its error, and to have kept that. A collected heap has one estimate, of
 * all that the calls have kept. */
static bool gains(const SiteHistory *history, const StackSeries *stack,
                  const GrowingSeries *growing, Site *site)
{
    const Recording *recording = growing->recording;
    const size_t last = history->rows - 1,
                 first = MIN_OF(site_history_rows_until(history, growing->exact_from_second), last);
    const bool is_whole = history->header.is_collected;
    const double held = is_whole ? stack->peak : floor_at(stack, last),
                 gain = is_whole ? held : held - floor_at(stack, first),
                 per_call = gain / (is_whole ? recording->steps
                                             : history->steps[last] - history->steps[first]);
    *site = (Site){per_call * growing->calls_a_second,
                   per_call,
                   round(stack->peak),
                   NAN,
                   .kind = kind_of(stack),
                   .count = stack->kind == TABLE_THREADS ? stack->samples_at_peak : (double)NAN};
    return isfinite(per_call) && gain >= LEAST_GAIN_SHARE * held && held > stack->peak / 2 &&
           gain > sqrt(stack->variance_at_peak) &&
           (stack->origin != ORIGIN_RUNTIME || !(is_whole || history->beside_collector));
}

static bool examine(const SiteHistory *history, const StackSeries *stack,
                    const GrowthQuestion *question, Candidate *candidate)
{
    *candidate = (Candidate){history, stack};
    if (!stack->live_bytes || !stack->example->hash)
        return false;
    if (question->growing.exact_from_second > 0)
        return gains(history, stack, &question->growing, &candidate->site);
    if (question->growing.retained_bytes > 0)
        return stays(history, stack, &question->growing, &candidate->site);
    /* A pile grows as the collections get further apart, but unlike a leak, most of it has gone. */
    if (stack->freed.by_forcing > stack->peak && piles_up(history, stack, &candidate->site))
        return true;
    return grows(history, stack, question, &candidate->site) ||
           piles_up(history, stack, &candidate->site);
}

static Candidates growing_parts(const SiteHistory *history, size_t parent,
                                const GrowthQuestion *question)
{
    Candidates parts = {0};
    Candidate next;
    for (size_t i = parent + 1; i < history->series_count; i++)
        if (history->series[i].parent == parent &&
            examine(history, &history->series[i], question, &next))
            APPEND(parts.items, parts.count, next);
    return parts;
}

static double rate_of(const Candidates *candidates)
{
    double sum = 0;
    for (size_t i = 0; i < candidates->count; i++)
        sum += site_weight(&candidates->items[i].site);
    return sum;
}

static int fastest_first(const void *a, const void *b)
{
    const double x = site_weight(&((const Candidate *)a)->site),
                 y = site_weight(&((const Candidate *)b)->site);
    return (x < y) - (x > y);
}

static void subtract(Site *whole, const Site *part)
{
    whole->per_second -= part->per_second;
    whole->per_step -= part->per_step;
    whole->live_bytes -= part->live_bytes;
    whole->count -= part->count;
}

/* Only a path that grows is divided, since bytes that move between its parts are no leak. */
static void add_path(const Candidate *path, const GrowthQuestion *question, Candidates *candidates)
{
    Candidates lines =
        growing_parts(path->history, (size_t)(path->series - path->history->series), question);
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, fastest_first);
    const double least = LEAST_PART_SHARE * site_weight(&path->site);
    const bool is_one_line = lines.count == 1 && site_weight(&lines.items->site) >=
                                                     WHOLE_SHARE * site_weight(&path->site);
    Candidate rest = *path;
    for (size_t i = 0; !is_one_line && i < lines.count && i < MOST_PACKAGE_LINES; i++) {
        const Candidate *line = &lines.items[i];
        if (line->site.kind != path->site.kind || site_weight(&line->site) < least)
            continue;
        APPEND(candidates->items, candidates->count, *line);
        subtract(&rest.site, &line->site);
        rest.is_rest = true;
    }
    if (!rest.is_rest || (site_weight(&rest.site) >= least && rest.site.live_bytes > 0))
        APPEND(candidates->items, candidates->count, rest);
    free(lines.items);
}

/* A line that is reached by very many paths, as in a parser, grows while no one path does. */
void growth_find(const SiteHistory *history, const GrowthQuestion *question, Candidates *candidates)
{
    for (size_t i = 0; i < history->series_count; i++) {
        if (history->series[i].level != LEVEL_LINE || !history->series[i].live_bytes)
            continue;
        const Candidates paths = growing_parts(history, i, question);
        Candidate line;
        if (examine(history, &history->series[i], question, &line) &&
            (rate_of(&paths) < PATHS_SHARE * site_weight(&line.site) || paths.count > MOST_PATHS))
            APPEND(candidates->items, candidates->count, line);
        else
            for (size_t j = 0; j < paths.count; j++)
                add_path(&paths.items[j], question, candidates);
        free(paths.items);
    }
}
