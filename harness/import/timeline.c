/* A run's clock and steps, from those that its rows had. */
#include <math.h>
#include <time.h>

#include "base/memory.h"
#include "harness/import/parts.h"

static int by_time(const void *a, const void *b, void *seconds)
{
    const size_t i = *(const size_t *)a, j = *(const size_t *)b;
    const double *at = seconds;
    return at[i] < at[j] ? -1 : at[i] > at[j] ? 1 : i < j ? -1 : 1;
}

/* Rows of one moment that have different series become one. */
static void sort_by_time(Samples *samples, bool joins)
{
    size_t *order = memory_new(samples->count, sizeof *order);
    for (size_t i = 0; i < samples->count; i++)
        order[i] = i;
    qsort_r(order, samples->count, sizeof *order, by_time, samples->seconds);
    Samples sorted = {0};
    for (size_t i = 0; i < samples->count; i++) {
        if (!joins || !i || samples->seconds[order[i]] != samples->seconds[order[i - 1]])
            samples_add_row(&sorted, samples->seconds[order[i]], samples->steps[order[i]]);
        for (size_t column = 0; column < samples->series_count; column++)
            if (!isnan(samples_get(samples, order[i], column)))
                samples_set(&sorted, sorted.count - 1, column,
                            samples_get(samples, order[i], column));
    }
    free(order);
    samples_free(samples);
    *samples = sorted;
}

/* A clock that is there for few rows, such as a date in a title, is no clock. */
static bool settle_clock(Samples *samples, bool joins)
{
    double *seconds = samples->seconds;
    size_t first = 0, changes = 0;
    bool ascending = true;
    while (first < samples->count && isnan(seconds[first]))
        first++;
    for (size_t row = first + 1; row < samples->count; row++) {
        seconds[row] = isnan(seconds[row]) ? seconds[row - 1] : seconds[row];
        changes += samples_same(seconds[row], seconds[row - 1]) ? 0 : 1;
        ascending = ascending && seconds[row] >= seconds[row - 1];
    }
    if (first > samples->count / 4 || (changes < 8 && 2 * changes + 1 < samples->count))
        return false;
    for (size_t row = 0; row < first; row++)
        seconds[row] = seconds[first];
    if (!ascending)
        sort_by_time(samples, joins);
    return true;
}

/* Steps that start again are added on, as a count of batches does with each epoch. */
static void add_on_steps(Samples *samples)
{
    double earlier = 0, latest = NAN, stride = 1;
    for (size_t row = 0; row < samples->count; row++) {
        const double step = samples->steps[row];
        if (isnan(step))
            continue;
        stride = step > latest ? step - latest : stride;
        earlier += step <= latest / 2 && step < latest ? latest + stride - step : 0;
        latest = step;
        samples->steps[row] += earlier;
    }
}

/* Rows are spaced by their steps, if they have them, since those may be uneven. */
static void number_rows(Samples *samples)
{
    const double *steps = samples->steps;
    const size_t last = samples->count - 1;
    bool by_step = last > 0;
    for (size_t row = 1; row <= last; row++)
        by_step = by_step && steps[row] > steps[row - 1];
    for (size_t row = 0; row <= last; row++)
        samples->seconds[row] =
            by_step ? (steps[row] - steps[0]) * (double)last / (steps[last] - steps[0])
                    : (double)row;
}

/* Outside the years 2001 to 2099, a clock is taken to count something other than Unix time. */
static void record_date(Pairs *lineage, double start)
{
    if (!(start >= 978307200 && start < 4102444800.0))
        return;
    const time_t seconds = (time_t)start;
    struct tm parts = {0};
    char date[32];
    gmtime_r(&seconds, &parts);
    strftime(date, sizeof date, "%Y-%m-%d %H:%M", &parts);
    pairs_set(lineage, LINEAGE_LOGGED, date);
}

void run_settle_time(const Pass *pass, Recording *recording, Pairs *lineage)
{
    Samples *samples = &recording->samples;
    recording->untimed = !settle_clock(samples, pass->shape.is_prometheus) && !pass->exact;
    if (!pass->exact)
        add_on_steps(samples);
    if (recording->untimed)
        number_rows(samples);
    const double start = samples->seconds[0];
    record_date(lineage, start);
    const bool steps_stand_still =
        samples->count > 1 && !pass->exact &&
        samples_same(samples->steps[0], samples->steps[samples->count - 1]);
    for (size_t row = 0; row < samples->count; row++) {
        if (!pass->exact && !recording->untimed)
            samples->seconds[row] = round((samples->seconds[row] - start) * 1e6) / 1e6;
        if (pass->steps_are_index || steps_stand_still)
            samples->steps[row] = NAN;
        if (!isnan(samples->steps[row]))
            recording->steps = samples->steps[row];
    }
    recording->untimed = recording->untimed || pass->counts_rows;
    recording->seconds = samples->seconds[samples->count - 1];
}
