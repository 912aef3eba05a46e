/* Charts of a scenario as a whole: its variants together, its past nights, and two of those
 * together. */
#include <math.h>

#include "base/memory.h"
#include "base/record/series.h"
#include "reports/plot/chart.h"
#include "reports/text/overview.h"
#include "reports/text/words.h"

enum { MOST_CURVES = 6 };

static const char *label_of(const Run *run)
{
    return run->plan.variant ? run->plan.variant : run->plan.name;
}

/* The runs of the same scenario, for the caller to free. Those of its own variant come first, so
 * that no limit on curves leaves that out. */
static const Run **relatives_of(const Run *run, const Runs *among, size_t *count)
{
    const Run **relatives = memory_new(among->count, sizeof(Run *));
    *count = 0;
    for (int own = 1; own >= 0; own--)
        for (const Run *other = among->items; other < among->items + among->count; other++)
            if (string_equal(other->plan.name, run->plan.name) &&
                string_equal(other->plan.variant, run->plan.variant) == own)
                relatives[(*count)++] = other;
    return relatives;
}

static Chart overlay(const Runs *runs, const Run *first, const Series *lead)
{
    size_t variant_count, count = 0;
    const Run **variants = relatives_of(first, runs, &variant_count);
    bool by_step = true;
    for (size_t i = 0; i < variant_count; i++)
        by_step = by_step && variants[i]->recording.steps > 1;
    Chart chart = {NULL,       chart_axis(first, by_step), words_step(first),
                   lead->unit, .from_zero = true,          .ceiling = NAN};
    for (size_t i = 0; i < variant_count; i++) {
        const Series *series = recording_series_named(&variants[i]->recording, lead->name);
        if (series && count++ < MOST_CURVES)
            chart_add_series(&chart, variants[i], series, label_of(variants[i]), 0);
    }
    free(variants);
    const char *label = run_series_label(first, lead);
    const char *kind = pairs_get(&first->lineage, LINEAGE_SUBJECT) ? "subjects" : "variants";
    chart.title = count > MOST_CURVES
                      ? string_printf("%s: %d of %zu %s", label, MOST_CURVES, count, kind)
                      : string_printf("%s: all %s", label, kind);
    return chart;
}

/* One aspect of one series of a run, to be followed back through its history. */
typedef struct {
    const Run *run;
    const Series *series;
    Aspect aspect;
    bool per_step;
} FollowedFigure;

static double value_on(const Run *night, FollowedFigure figure)
{
    const Series *series = recording_series_named(&night->recording, figure.series->name);
    if (!series || night->recording.untimed != figure.run->recording.untimed)
        return NAN;
    const Finding *f = run_finding(night, series);
    if (figure.aspect == ASPECT_RATE)
        return figure.per_step ? f->per_step : f->per_second;
    return figure.aspect == ASPECT_LEVEL ? f->level : f->peak;
}

static void add_night(Chart *chart, const Run *night, FollowedFigure figure)
{
    const Point point = {run_date(night), value_on(night, figure)};
    size_t i = 0;
    while (i < chart->curve_count && !string_equal(chart->curves[i].label, label_of(night)))
        i++;
    if (isnan(point.y) || i == MOST_CURVES)
        return;
    if (i == chart->curve_count)
        APPEND(chart->curves, chart->curve_count, (Curve){string_copy(label_of(night))});
    APPEND(chart->curves[i].points, chart->curves[i].count, point);
    strings_take(&chart->curves[i].notes, words_of(words_commit, night));
    strings_add(&chart->curves[i].runs, night->uuid);
}

/* A creep has no first bad night, so its last good one is marked. */
static void mark_regression(Chart *chart, const Run *night, const Standing *standing)
{
    const bool creeps = standing->regression == REGRESSION_CREEP;
    if (night->id != (creeps ? standing->last_good.id : standing->first_worse.id))
        return;
    char *commit = words_of(words_commit, night);
    APPEND(chart->marks, chart->mark_count,
           (Mark){string_printf("%s since %s", creeps ? "creeps" : "worse", commit),
                  run_date(night), MARK_FINDING});
    free(commit);
}

static Chart chart_of_nights(const Runs *history, FollowedFigure figure, bool is_regression)
{
    const Run *run = figure.run;
    Chart chart = {string_printf("%s: %s over past runs", run_series_label(run, figure.series),
                                 ASPECT_NAMES[figure.aspect]),
                   AXIS_DATES, .unit = figure.series->unit, .from_zero = true, .ceiling = NAN};
    if (figure.aspect == ASPECT_RATE)
        chart.per = string_printf("/%s", figure.per_step          ? words_step(run)
                                         : run->recording.untimed ? "row"
                                                                  : "s");
    size_t count;
    const Run **past = relatives_of(run, history, &count);
    for (size_t i = 0; i < count; i++) {
        add_night(&chart, past[i], figure);
        if (is_regression)
            mark_regression(&chart, past[i], &run->standing);
    }
    free(past);
    chart_add_budget(&chart, run, figure.series, figure.aspect, figure.per_step);
    return chart;
}

static void add_if_telling(Charts *charts, Chart chart)
{
    bool telling = chart.axis == AXIS_DATES || chart.curve_count > 1;
    for (size_t i = 0; i < charts->count; i++)
        telling = telling && !string_equal(charts->items[i].title, chart.title);
    if (telling)
        charts_add(charts, chart);
    else
        chart_free(&chart);
}

Charts charts_of_scenario(const Runs *runs, const Runs *history, const Run *first)
{
    Charts charts = {0};
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        const Difference *worse = &run->standing.difference;
        if (!run_is_worse(run) || !string_equal(run->plan.name, first->plan.name))
            continue;
        const FollowedFigure figure = {run, &run->recording.series[worse->series], worse->aspect,
                                       worse->per_step};
        add_if_telling(&charts, chart_of_nights(history, figure, true));
    }
    const Series *lead = run_lead_series(first);
    if (!lead)
        return charts;
    const bool per_step = !isnan(run_finding(first, lead)->per_step);
    add_if_telling(&charts, overlay(runs, first, lead));
    add_if_telling(
        &charts,
        chart_of_nights(history, (FollowedFigure){first, lead, ASPECT_RATE, per_step}, false));
    add_if_telling(&charts,
                   chart_of_nights(history, (FollowedFigure){first, lead, ASPECT_PEAK}, false));
    return charts;
}

static void add_commit(Chart *chart, const Run *run, const char *series_name, const char *role)
{
    const Series *series = recording_series_named(&run->recording, series_name);
    char *commit = words_of(words_commit, run), *label = string_printf("%s, %s", commit, role);
    if (series)
        chart_add_series(chart, run, series, label, 0);
    free(label);
    free(commit);
}

Charts charts_against(const Run *run, const Run *good)
{
    const Difference *worse = &run->standing.difference;
    const Series *series = &run->recording.series[worse->series];
    Chart chart = {string_printf("%s, over the last good run", run_series_label(run, series)),
                   chart_axis(run, worse->per_step), words_step(run), series->unit, .ceiling = NAN};
    add_commit(&chart, run, series->name, "worse");
    add_commit(&chart, good, series->name, "last good");
    Charts charts = {0};
    charts_add(&charts, chart);
    return charts;
}
