/* The labels leave out a run's UUID, host and tags: any of them could make new series nightly. */
#include "reports/metrics/scrape.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "reports/metrics/dashboard.h"
#include "reports/metrics/prometheus.h"

typedef struct {
    const char *family, *name; /* soak_FAMILY_NAME */
    char *labels;
    double value;
} MetricLine;

typedef struct {
    MetricLine *items;
    size_t count;
} MetricLines;

static const struct {
    const char *family, *name, *text; /* no name: the rest of the family */
} HELP[] = {
    {"live", "runs", "How many runs of this name and variant are going."},
    {"live", "reading", "The latest reading of a series, in bytes or the series' own unit."},
    {"live", "seconds", "How long the run has been going."},
    {"live", "steps", "The steps that the run has made so far."},
    {"run", "info", "The verdict, ending and change of the latest run that is over."},
    {"run", "as_expected", "1 if the run went as expected, else 0."},
    {"run", "verdict_code", "0 stable, 1 inconclusive, 2 retained, 3 growth."},
    {"run", "change_code", "Against its history: 0 same, 1 better, 2 inconclusive, 3 worse."},
    {"run", "started", "When the run began, in Unix time."},
    {"run", NULL, "The field of this name in the run's JSON."},
    {"finding", "verdict_code", "0 stable, 1 inconclusive, 2 retained, 3 growth."},
    {"finding", "readings", "How many readings the series has."},
    {"finding", NULL, "The figure of this name in the series' JSON."},
};

static const char *help_for(const MetricLine *line)
{
    for (size_t i = 0; i < COUNT_OF(HELP); i++)
        if (string_equal(HELP[i].family, line->family) &&
            (!HELP[i].name || string_equal(HELP[i].name, line->name)))
            return HELP[i].text;
    return line->name;
}

static void add_label(Text *labels, const char *key, const char *value)
{
    char *clean = value ? string_clean(value, strlen(value)) : NULL;
    if (clean && *clean) /* to Prometheus, an empty label is none */
        prometheus_add_label(labels, key, clean);
    free(clean);
}

static Text labels_of(const Run *run, const Series *series)
{
    Text labels = {0};
    add_label(&labels, "name", run->plan.name);
    add_label(&labels, "variant", run->plan.variant);
    add_label(&labels, "series", series ? series->name : NULL);
    return labels;
}

/* Takes over the labels. */
static void add_line(MetricLines *lines, const char *family, const char *name, Text labels,
                     double value)
{
    if (isfinite(value))
        APPEND(lines->items, lines->count,
               (MetricLine){family, name, string_copy(text_string(&labels)), value});
    text_free(&labels);
}

static void add_ended(MetricLines *lines, const Run *run)
{
    const Gauges gauges = dashboard_gauges(run);
    for (const Gauge *gauge = gauges.items; gauge < gauges.items + gauges.count; gauge++)
        /* Prometheus keeps the ending _count for histograms and summaries. */
        add_line(lines, gauge->series ? "finding" : "run",
                 string_equal(gauge->name, "count") ? "readings" : gauge->name,
                 labels_of(run, gauge->series), gauge->value);
    free(gauges.items);
    add_line(lines, "run", "id", labels_of(run, NULL), (double)run->id);
    add_line(lines, "run", "change_code", labels_of(run, NULL), run->standing.change);
    Text labels = labels_of(run, NULL);
    add_label(&labels, "verdict", VERDICT_NAMES[run->analysis.verdict]);
    add_label(&labels, "ended", ENDED_NAMES[run->recording.ended]);
    add_label(&labels, "change", CHANGE_NAMES[run->standing.change]);
    add_label(&labels, "branch", run_branch(run));
    add_line(lines, "run", "info", labels, 1);
}

static double last_reading(const Samples *samples, size_t series)
{
    double value = NAN;
    for (size_t row = samples->count; row-- > 0 && isnan(value);)
        value = samples_get(samples, row, series);
    return value;
}

static void add_running(MetricLines *lines, const Run *run, size_t alike)
{
    add_line(lines, "live", "runs", labels_of(run, NULL), (double)alike);
    add_line(lines, "live", "seconds", labels_of(run, NULL), run->recording.seconds);
    add_line(lines, "live", "steps", labels_of(run, NULL), run->recording.steps);
    for (size_t i = 0; i < run->recording.series_count; i++)
        if (series_is_exported(&run->recording.series[i]))
            add_line(lines, "live", "reading", labels_of(run, &run->recording.series[i]),
                     last_reading(&run->recording.samples, i));
}

/* How many of the runs have this one's labels, or 0 if it is not the last of them. */
static size_t count_alike(const Runs *runs, size_t position)
{
    Text own = labels_of(&runs->items[position], NULL);
    size_t count = 0, last = 0;
    for (size_t i = 0; i < runs->count; i++) {
        Text other = labels_of(&runs->items[i], NULL);
        if (string_equal(own.data, other.data)) {
            count++;
            last = i;
        }
        text_free(&other);
    }
    text_free(&own);
    return last == position ? count : 0;
}

static int compare_names(const MetricLine *a, const MetricLine *b)
{
    const int families = strcmp(a->family, b->family);
    return families ? families : strcmp(a->name, b->name);
}

static int compare_lines(const void *first, const void *second)
{
    const MetricLine *a = first, *b = second;
    const int names = compare_names(a, b);
    return names ? names : strcmp(a->labels, b->labels);
}

/* A metric's lines must be together. Two series' names may differ only in what a label drops. */
static void write_lines(Text *out, MetricLines *lines)
{
    if (lines->count)
        qsort(lines->items, lines->count, sizeof *lines->items, compare_lines);
    for (size_t i = 0; i < lines->count; i++) {
        const MetricLine *line = &lines->items[i];
        const bool is_first = !i || compare_names(line - 1, line) != 0;
        if (is_first)
            text_printf(out, "# HELP soak_%s_%s %s\n# TYPE soak_%s_%s gauge\n", line->family,
                        line->name, help_for(line), line->family, line->name);
        if (is_first || !string_equal(line[-1].labels, line->labels))
            text_printf(out, "soak_%s_%s{%s} %.17g\n", line->family, line->name, line->labels,
                        line->value);
    }
}

void scrape_write(Text *out, const Runs *ended, const Runs *running)
{
    MetricLines lines = {0};
    for (size_t i = 0; i < ended->count; i++)
        if (ended->items[i].recording.ended != ENDED_RUNNING &&
            !pairs_get(&ended->items[i].lineage, LINEAGE_RETIRED) && count_alike(ended, i))
            add_ended(&lines, &ended->items[i]);
    for (size_t i = 0; i < running->count; i++) {
        const size_t alike = count_alike(running, i);
        if (alike)
            add_running(&lines, &running->items[i], alike);
    }
    write_lines(out, &lines);
    for (size_t i = 0; i < lines.count; i++)
        free(lines.items[i].labels);
    free(lines.items);
}
