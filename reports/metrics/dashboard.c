#include "reports/metrics/dashboard.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static void add_gauge(Gauges *gauges, const Series *series, const char *name, double value)
{
    if (isfinite(value))
        APPEND(gauges->items, gauges->count, (Gauge){series, name, value});
}

Gauges dashboard_gauges(const Run *run)
{
    Gauges gauges = {0};
    add_gauge(&gauges, NULL, "as_expected", run_outcome(run) == OUTCOME_HELD);
    if (run->analysis.verdict)
        add_gauge(&gauges, NULL, "verdict_code", (double)run->analysis.verdict - VERDICT_STABLE);
    add_gauge(&gauges, NULL, "started", run->recording.started);
    add_gauge(&gauges, NULL, "seconds",
              run->recording.untimed ? (double)NAN : run->recording.seconds);
    add_gauge(&gauges, NULL, "cpu_seconds", run->recording.cpu_seconds);
    add_gauge(&gauges, NULL, "steps", run->recording.steps);
    for (size_t i = 0; i < run->recording.series_count; i++) {
        const Series *series = &run->recording.series[i];
        if (!series_is_exported(series))
            continue;
        if (run_finding(run, series)->verdict)
            add_gauge(&gauges, series, "verdict_code",
                      (double)run_finding(run, series)->verdict - VERDICT_STABLE);
        for (size_t j = 0; j < FIGURE_COUNT && run_finding(run, series)->count > 0; j++)
            if (!run->recording.untimed || !strstr(FIGURES[j].name, "second"))
                add_gauge(&gauges, series, FIGURES[j].name,
                          finding_get(run_finding(run, series), &FIGURES[j]));
    }
    return gauges;
}

bool dashboard_has_gauge(const char *name)
{
    static const char *const OF_RUNS[] = {NULL,      "as_expected", "verdict_code", "started",
                                          "seconds", "cpu_seconds", "steps"};
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        if (string_equal(FIGURES[i].name, name))
            return true;
    return name_index(OF_RUNS, COUNT_OF(OF_RUNS), name) != 0;
}

static void add_label(Pairs *labels, const char *prefix, const char *key, const char *value)
{
    if (!value || !*value) /* to Prometheus and InfluxDB alike, an empty label is none */
        return;
    char *prefixed = string_printf("%s%s", prefix, key);
    char *clean[] = {string_clean(prefixed, strlen(prefixed)), string_clean(value, strlen(value))};
    if (*clean[0] && *clean[1])
        pairs_set(labels, clean[0], clean[1]);
    free(prefixed);
    free(clean[0]);
    free(clean[1]);
}

Pairs dashboard_labels(const Run *run)
{
    static const char *const TAKEN[] = {NULL,       "name",    "variant",        "run",  "host",
                                        "series",   "verdict", "ended",          "time", "job",
                                        "instance", "db",      "baseline_branch"};
    Pairs labels = {0};
    add_label(&labels, "", "name", run->plan.name);
    add_label(&labels, "", "variant", run->plan.variant);
    add_label(&labels, "", "run", run->uuid);
    add_label(&labels, "", "host", pairs_get(&run->recording.environment, "host"));
    add_label(&labels, "", "baseline_branch", run_baseline(run));
    Pairs tags = run_labels(run);
    for (size_t i = 0; i < tags.count; i++) {
        const Pair *tag = &tags.items[i];
        const bool taken = name_index(TAKEN, COUNT_OF(TAKEN), tag->key) || *tag->key == '_';
        add_label(&labels, taken ? "tag_" : "", tag->key, tag->value);
    }
    pairs_free(&tags);
    return labels;
}

int64_t dashboard_nanoseconds(const Run *run, double second, int64_t tick)
{
    const double offset = run->recording.untimed ? 0 : fmin(fmax(second, -1e9), 1e9);
    return llround(fmin(fmax(run->recording.started, -1e9), 8e9) * 1e3) * 1000000 +
           llround(offset * 1e6) * 1000 +
           (run->recording.ended == ENDED_IMPORTED ? tick % 1000 : 0);
}
