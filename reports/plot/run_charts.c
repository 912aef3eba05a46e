/* Which charts one run gets, and which close-ups. */
#include <math.h>

#include "base/memory.h"
#include "reports/plot/chart.h"

enum { MOST_EXTRA_CHARTS = 2 };
/* Growth in less than the first share of the run gets a close-up. In less than the second, no other
 * plot shows it. */
static const double LATE_SHARE = 0.3, VERY_LATE_SHARE = 0.05;
/* Without --ready, start-up is a program's first moments: often a far larger rise than its leak. */
static const double FIRST_MOMENTS_SHARE = 0.04;
/* What follows start-up gets a close-up if it has less of the plot's width, or of its height. */
static const double LEAST_WIDTH_SHARE = 0.7, LEAST_HEIGHT_SHARE = 0.3;

/* commit is drawn beside the others only when it matters: reservations can dwarf all real use. */
static bool goes_with(const Run *run, const Series *lead, const Series *series)
{
    if (series == lead || !(run_finding(run, series)->peak > 0) || lead->unit != UNIT_BYTES)
        return false;
    if (lead->id == SERIES_COMMIT || series->id == SERIES_RSS)
        return series->id == SERIES_RSS && lead->id != SERIES_GPU && lead->id != SERIES_GPU_DEVICE;
    return series->unit == UNIT_BYTES && series_is_self_reported(series) &&
           series->role != ROLE_COUNTS &&
           run_finding(run, series)->peak > 0.1 * run_finding(run, lead)->peak &&
           run_finding(run, series)->peak < 4 * run_finding(run, lead)->peak;
}

static Chart chart_from(const Run *run, const Series *lead, double from)
{
    Chart chart = chart_of_series(run, lead, false, from);
    free(chart.title);
    chart.title =
        string_printf("%s%s", run_series_label(run, lead), from > 0 ? ", after start-up" : "");
    return chart;
}

static Chart main_chart(const Run *run, const Series *lead, double from)
{
    Chart chart = chart_from(run, lead, from);
    for (size_t i = 0; i < run->recording.series_count && chart.curve_count < 3; i++)
        if (goes_with(run, lead, &run->recording.series[i]))
            chart_add_series(&chart, run, &run->recording.series[i],
                             run_series_label(run, &run->recording.series[i]), from);
    return chart;
}

/* The range of the readings from that x on. */
static double height_from(const Chart *chart, double x)
{
    double least = chart->from_zero ? 0 : (double)INFINITY, most = -INFINITY;
    for (const Curve *curve = chart->curves; curve < chart->curves + chart->curve_count; curve++)
        for (const Point *p = curve->points; p < curve->points + curve->count; p++)
            if (p->x >= x)
                least = fmin(least, p->y), most = fmax(most, p->y);
    return most - least;
}

/* Where a close-up should begin, if start-up leaves the rest too little room; or 0. */
static double close_up_second(const Run *run, const Chart *whole)
{
    const double seconds = run->recording.seconds;
    const double start = fmax(whole->ready, FIRST_MOMENTS_SHARE * seconds);
    const Samples *samples = &run->recording.samples;
    /* A curve begins one reading early, and that one must be past start-up too. */
    const size_t row = samples_row_at(samples, start) + 1;
    const bool is_cramped =
        seconds - start < LEAST_WIDTH_SHARE * seconds ||
        height_from(whole, start) < LEAST_HEIGHT_SHARE * height_from(whole, -INFINITY);
    return is_cramped && row < samples->count ? samples->seconds[row] : 0;
}

Chart chart_most_telling(const Run *run, const Series *series)
{
    Chart whole = chart_from(run, series, 0);
    const double from = close_up_second(run, &whole);
    if (!(from > 0))
        return whole;
    chart_free(&whole);
    return chart_from(run, series, from);
}

static void add_main_charts(Charts *charts, const Run *run, const Series *lead)
{
    const Chart whole = main_chart(run, lead, 0);
    const double from = close_up_second(run, &whole);
    if (from > 0)
        charts_add(charts, main_chart(run, lead, from));
    charts_add(charts, whole);
}

static void add_closer_looks(Charts *charts, const Run *run, const Series *lead)
{
    const double growing = run->recording.seconds - run_finding(run, lead)->onset_second;
    const bool by_step = run->recording.steps > 1;
    if (growing < VERY_LATE_SHARE * run->recording.seconds) {
        charts_add(charts,
                   chart_of_series(run, lead, by_step, run->recording.seconds - 3 * growing));
        return;
    }
    if (growing < LATE_SHARE * run->recording.seconds)
        charts_add(charts,
                   chart_of_series(run, lead, false, run->recording.seconds - 1.5 * growing));
    if (by_step)
        charts_add(charts, chart_of_series(run, lead, true, 0));
}

static bool is_worse_or_budgeted(const Run *run, const Series *series)
{
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        if (settings_of(&run->plan.settings, series).budgets[aspect].amount > 0)
            return true;
    return run_is_worse(run) && series == &run->recording.series[run->standing.difference.series];
}

Charts charts_of_run(const Run *run)
{
    Charts charts = {0};
    const Series *lead = run_lead_series(run);
    if (!lead)
        return charts;
    add_main_charts(&charts, run, lead);
    add_closer_looks(&charts, run, lead);
    Chart groups = chart_of_groups(run);
    chart_add_phases(&groups, run, 0);
    charts_add(&charts, groups);
    for (size_t i = 0, extra = 0; i < run->recording.series_count; i++) {
        const Series *series = &run->recording.series[i];
        const bool grows =
            finding_vote(run_finding(run, series)) == VERDICT_GROWTH && series->unit != lead->unit;
        const bool is_loss = !grows && series->id == SERIES_LOSS;
        if (series != lead && (is_worse_or_budgeted(run, series) ||
                               ((grows || is_loss) && extra++ < MOST_EXTRA_CHARTS)))
            charts_add(&charts,
                       chart_of_series(run, series, is_loss && run->recording.steps > 1, 0));
    }
    return charts;
}
