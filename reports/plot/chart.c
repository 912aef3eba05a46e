#include "reports/plot/chart.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "reports/plot/gaps.h"
#include "reports/text/words.h"

enum { BUCKETS = 300, MOST_PHASE_MARKS = 100 };
/* A rate's budget is drawn from at least this far in. */
static const double WARM_UP_SHARE = 0.1;

/* Of each bucket it keeps the lowest and the highest reading, and it keeps both ends. */
static void thin_into(Curve *curve, const double *x, Readings readings, const Gaps *gaps)
{
    const double *y = readings.values;
    const size_t count = readings.count;
    size_t last = 0;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, x[i]), most = fmax(most, x[i]);
    const double width = (most - least) / BUCKETS;
    for (size_t from = 0, to; from < count; from = to) {
        size_t low = from, high = from;
        /* Steps that keep jumping back would otherwise make a bucket of every reading. */
        for (to = from + 1; to < count && (fabs(x[to] - x[from]) < width ||
                                           to - from < count / (4 * (size_t)BUCKETS));
             to++) {
            low = y[to] < y[low] ? to : low;
            high = y[to] > y[high] ? to : high;
        }
        const size_t kept[] = {curve->count ? MIN_OF(low, high) : from, MIN_OF(low, high),
                               MAX_OF(low, high), to == count ? to - 1 : MAX_OF(low, high)};
        for (const size_t *at = kept; at < kept + COUNT_OF(kept); at++) {
            if (curve->count && *at == last)
                continue;
            const bool is_after_gap = curve->count && gaps_lie_between(gaps, readings.seconds[last],
                                                                       readings.seconds[*at]);
            APPEND(curve->points, curve->count, (Point){x[*at], y[*at], is_after_gap});
            last = *at;
        }
    }
}

/* A copy, which `*owned` holds. */
static Readings only_with_steps(Readings readings, double **owned)
{
    double *seconds = *owned = memory_new(3 * readings.count, sizeof(double));
    double *values = seconds + readings.count, *steps = values + readings.count;
    size_t count = 0;
    for (size_t i = 0; i < readings.count; i++) {
        if (isnan(readings.steps[i]))
            continue;
        seconds[count] = readings.seconds[i];
        values[count] = readings.values[i];
        steps[count++] = readings.steps[i];
    }
    return (Readings){seconds, values, steps, count};
}

void chart_add_series(Chart *chart, const Run *run, const Series *series, const char *label,
                      double from_second)
{
    const bool by_step = chart->axis == AXIS_STEPS;
    double *owned, *stepped = NULL;
    Readings readings = recording_readings(&run->recording, series, &owned);
    if (by_step)
        readings = only_with_steps(readings, &stepped);
    const size_t after = readings_index_at(readings, from_second);
    Curve curve = {0};
    if (readings.count)
        readings = readings_slice(readings, after ? after - 1 : 0, readings.count);
    const Gaps gaps = gaps_of(&run->recording);
    thin_into(&curve, by_step ? readings.steps : readings.seconds, readings, &gaps);
    free(gaps.seconds);
    free(stepped);
    free(owned);
    if (curve.count) {
        curve.label = string_copy(label);
        APPEND(chart->curves, chart->curve_count, curve);
    }
}

static void add_onset(Chart *chart, const Run *run, const Finding *finding)
{
    const bool by_step = chart->axis == AXIS_STEPS;
    if (!(finding->onset_second > 0.05 * run->recording.seconds) ||
        (by_step && isnan(finding->onset_step)))
        return;
    char *label =
        finding->onset_step > 0
            ? string_printf("onset: %s %s", words_step(run), units_count(finding->onset_step).text)
            : string_printf("onset: %s", words_span(run, finding->onset_second).text);
    APPEND(chart->marks, chart->mark_count,
           (Mark){label, by_step ? finding->onset_step : finding->onset_second, MARK_FINDING});
}

static Mark mark_of(const Run *run, const Phase *phase, const Phase *first_shown)
{
    size_t count = 0;
    for (const Phase *other = first_shown;
         other < run->recording.phases + run->recording.phase_count; other++) {
        if (!string_equal(other->name, phase->name))
            continue;
        if (other < phase)
            return (Mark){string_copy(phase->name), phase->second, MARK_REPEAT};
        count++;
    }
    return count > 1 ? (Mark){string_printf("%s (%zu times)", phase->name, count), phase->second,
                              MARK_FIRST_OF_MANY}
                     : (Mark){string_copy(phase->name), phase->second, MARK_PHASE};
}

void chart_add_phases(Chart *chart, const Run *run, double from_second)
{
    const double spacing = run->recording.phase_count > MOST_PHASE_MARKS
                               ? (run->recording.seconds - from_second) / MOST_PHASE_MARKS
                               : 0;
    const Phase *first = NULL;
    for (size_t i = 0; i < run->recording.phase_count; i++) {
        const Phase *phase = &run->recording.phases[i];
        if (!(phase->second >= from_second))
            continue;
        first = first ? first : phase;
        APPEND(chart->marks, chart->mark_count, mark_of(run, phase, first));
        from_second = phase->second + spacing;
    }
}

BudgetLine *chart_add_budget(Chart *chart, const Run *run, const Series *series, Aspect aspect,
                             bool per_step)
{
    static const char *const NAMES[ASPECT_COUNT] = {"rate budget", "level budget", "peak budget"};
    const Rate limit = settings_of(&run->plan.settings, series).budgets[aspect];
    if (!(limit.amount > 0) || (aspect == ASPECT_RATE && limit.per_step != per_step))
        return NULL;
    BudgetLine *budget = &chart->budgets[chart->budget_count++];
    *budget =
        (BudgetLine){NAMES[aspect], units_amount(limit.amount, series->unit), {NAN, limit.amount}};
    if (aspect == ASPECT_RATE && per_step)
        snprintf(budget->limit.text, sizeof budget->limit.text, "%.30s/%s",
                 units_amount(limit.amount, series->unit).text, words_step(run));
    else if (aspect == ASPECT_RATE)
        budget->limit = words_rate(run, limit.amount, series->unit);
    return budget;
}

/* 0 if it never was. */
static double ready_of(const Run *run)
{
    const double second = ready_second(&run->plan, &run->recording);
    return second < run->recording.seconds ? second : 0;
}

/* The x of the first sample that follows start-up, --warmup and the onset. */
static double growth_start(const Run *run, const Finding *finding, bool by_step)
{
    const Settings *settings = &run->plan.settings;
    const Samples *samples = &run->recording.samples;
    const bool needs_step = by_step || (settings->warmup_steps > 0 && run->recording.steps > 0);
    const double second =
        fmax(finding->onset_second, fmax(ready_of(run), settings->warmup_seconds));
    for (size_t row = samples_row_at(samples, second); row < samples->count; row++)
        if (!needs_step || samples->steps[row] > settings->warmup_steps)
            return by_step ? samples->steps[row] : samples->seconds[row];
    return INFINITY;
}

/* A rate's budget leaves the curve where growth is counted from, the way that growth goes. */
static void add_budgets(Chart *chart, const Run *run, const Series *series)
{
    const bool by_step = chart->axis == AXIS_STEPS;
    chart_add_budget(chart, run, series, ASPECT_PEAK, by_step);
    chart_add_budget(chart, run, series, ASPECT_LEVEL, by_step);
    BudgetLine *rate = chart_add_budget(chart, run, series, ASPECT_RATE, by_step);
    if (!rate)
        return;
    const Curve *curve = chart->curves;
    const double first = by_step ? curve->points[0].x : 0; /* a resumed run starts at any step */
    const double last = by_step ? run->recording.steps : run->recording.seconds;
    const double start = fmax(growth_start(run, run_finding(run, series), by_step),
                              first + WARM_UP_SHARE * (last - first));
    size_t at = 0;
    while (at + 1 < curve->count && curve->points[at].x < start)
        at++;
    rate->slope = series->role == ROLE_DRAINS ? -rate->from.y : rate->from.y;
    rate->from = curve->points[at];
}

Axis chart_axis(const Run *run, bool by_step)
{
    return by_step ? AXIS_STEPS : run->recording.untimed ? AXIS_ROWS : AXIS_SECONDS;
}

Chart chart_of_series(const Run *run, const Series *series, bool by_step, double from_second)
{
    const Finding *finding = run_finding(run, series);
    Chart chart = {
        .title = string_printf("%s%s%s%s", run_series_label(run, series), by_step ? " by " : "",
                               by_step ? words_step(run) : "",
                               from_second > 0 ? ", around the onset" : ""),
        .axis = chart_axis(run, by_step),
        .step_word = words_step(run),
        .unit = series->unit,
        /* Zooming in on a healthy series would make a mountain of a few pages. */
        .from_zero = finding->verdict != VERDICT_GROWTH && finding->verdict != VERDICT_INCONCLUSIVE,
        /* The limit of free memory is zero, which is no ceiling. */
        .ceiling = series->role != ROLE_DRAINS && finding->peak > 0.5 * finding->limit
                       ? finding->limit
                       : (double)NAN,
    };
    chart.ready = by_step ? 0 : ready_of(run);
    chart_add_series(&chart, run, series, run_series_label(run, series), from_second);
    add_onset(&chart, run, finding);
    if (!by_step)
        chart_add_phases(&chart, run, from_second);
    if (chart.curve_count)
        add_budgets(&chart, run, series);
    return chart;
}

double chart_height(const Chart *chart, size_t curve, size_t point)
{
    double height = chart->curves[curve].points[point].y;
    while (chart->is_stacked && ++curve < chart->curve_count)
        height += chart->curves[curve].points[point].y;
    return height;
}

size_t curve_stretch_end(const Curve *curve, size_t from)
{
    while (++from < curve->count && !curve->points[from].is_after_gap)
        continue;
    return from;
}

/* False for a single reading, or nothing but zeros. */
static bool chart_shows_anything(const Chart *chart)
{
    for (const Curve *curve = chart->curves; curve < chart->curves + chart->curve_count; curve++)
        for (size_t i = 0; curve->count > 1 && i < curve->count; i++)
            if (fabs(curve->points[i].y) > 0)
                return true;
    return false;
}

void chart_free(Chart *chart)
{
    for (size_t i = 0; i < chart->curve_count; i++) {
        free(chart->curves[i].label);
        free(chart->curves[i].points);
        strings_free(&chart->curves[i].notes);
        strings_free(&chart->curves[i].runs);
    }
    for (size_t i = 0; i < chart->mark_count; i++)
        free(chart->marks[i].label);
    free(chart->curves);
    free(chart->marks);
    free(chart->title);
    free(chart->per);
}

void charts_add(Charts *charts, Chart chart)
{
    if (chart_shows_anything(&chart))
        APPEND(charts->items, charts->count, chart);
    else
        chart_free(&chart);
}

void charts_free(Charts *charts)
{
    for (size_t i = 0; i < charts->count; i++)
        chart_free(&charts->items[i]);
    free(charts->items);
}
