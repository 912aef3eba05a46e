/* A run's groups of processes, stacked. */
#include <math.h>

#include "base/memory.h"
#include "reports/plot/gaps.h"

enum { BUCKETS = 200, MOST_LAYERS = 6 };

typedef struct {
    const Run *run;
    size_t *positions; /* of their series, growing ones first, and then the largest */
    size_t count;
    Gaps gaps;
} Groups;

static bool matters_more(const Finding *a, const Finding *b)
{
    const bool grows = a->verdict == VERDICT_GROWTH;
    return grows != (b->verdict == VERDICT_GROWTH) ? grows : a->peak > b->peak;
}

static Groups groups_of(const Run *run)
{
    Groups groups = {run, memory_new(run->recording.series_count, sizeof(size_t)),
                     .gaps = gaps_of(&run->recording)};
    for (size_t i = 0; i < run->recording.series_count; i++) {
        const Finding *finding = run_finding(run, &run->recording.series[i]);
        if (run->recording.series[i].owner != OWNER_GROUP || !(finding->count > 0))
            continue;
        size_t at = groups.count++;
        for (;
             at && matters_more(finding,
                                run_finding(run, &run->recording.series[groups.positions[at - 1]]));
             at--)
            groups.positions[at] = groups.positions[at - 1];
        groups.positions[at] = i;
    }
    return groups;
}

/* A group with no process has no reading, and holds nothing. */
static double sum_of(const Groups *groups, size_t row, size_t from, size_t to)
{
    double sum = 0;
    for (size_t i = from; i < to; i++)
        sum += fmax(samples_get(&groups->run->recording.samples, row, groups->positions[i]), 0);
    return sum;
}

/* The top layer is one group; the bottom one takes all that have no layer of their own. */
static void add_row(Chart *chart, const Groups *groups, size_t row)
{
    const double second = groups->run->recording.samples.seconds[row];
    const Curve *top = chart->curves;
    const bool is_after_gap =
        top->count && gaps_lie_between(&groups->gaps, top->points[top->count - 1].x, second);
    for (size_t i = 0; i < chart->curve_count; i++)
        APPEND(chart->curves[i].points, chart->curves[i].count,
               (Point){second,
                       sum_of(groups, row, i, i + 1 < chart->curve_count ? i + 1 : groups->count),
                       is_after_gap});
}

/* Of each bucket of rows it keeps the highest, whole, so that the layers add up to a real total. */
static void add_rows(Chart *chart, const Groups *groups)
{
    const size_t rows = groups->run->recording.samples.count, width = rows / BUCKETS + 1;
    for (size_t from = 0; from < rows; from += width) {
        size_t highest = from;
        double most = 0;
        for (size_t row = from; row < MIN_OF(from + width, rows); row++) {
            const double total = sum_of(groups, row, 0, groups->count);
            if (total > most)
                most = total, highest = row;
        }
        if (most > 0)
            add_row(chart, groups, highest);
    }
}

static char *label_of(const Groups *groups, size_t layer)
{
    const Series *series = &groups->run->recording.series[groups->positions[layer]];
    if (layer + 1 == MOST_LAYERS && groups->count > MOST_LAYERS)
        return string_printf("%zu other groups", groups->count - layer);
    return string_copy(series->process ? series->process : series->name);
}

Chart chart_of_groups(const Run *run)
{
    Chart chart = {
        string_printf("%s by group of processes",
                      recording_is_from_windows(&run->recording) ? "Private Bytes" : "private"),
        AXIS_SECONDS,
        .unit = UNIT_BYTES,
        .from_zero = true,
        .ceiling = NAN,
        .is_stacked = true};
    Groups groups = groups_of(run);
    for (size_t i = 0; groups.count > 1 && i < MIN_OF(groups.count, (size_t)MOST_LAYERS); i++)
        APPEND(chart.curves, chart.curve_count, (Curve){label_of(&groups, i)});
    if (chart.curve_count)
        add_rows(&chart, &groups);
    /* Groups that never held anything make no chart. */
    while (chart.curve_count && !chart.curves[0].count)
        free(chart.curves[--chart.curve_count].label);
    free(groups.positions);
    free(groups.gaps.seconds);
    return chart;
}
