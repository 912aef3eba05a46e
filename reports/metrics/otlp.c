/* OpenTelemetry metrics, as OTLP/HTTP's JSON. */
#include <math.h>

#include "base/record/series.h"
#include "reports/documents/json.h"
#include "reports/metrics/dashboard.h"

static json_t *attribute(const char *key, const char *value)
{
    return json_pack("{so s{so}}", "key", json_of_text(key), "value", "stringValue",
                     json_of_text(value));
}

static json_t *attributes_of(const Pairs *labels)
{
    json_t *attributes = json_array();
    for (size_t i = 0; i < labels->count; i++)
        json_array_append_new(attributes, attribute(labels->items[i].key, labels->items[i].value));
    return attributes;
}

/* Each point has the labels, since Prometheus keeps a resource's apart from its series. */
static json_t *point_attributes(const Run *run, const Series *series)
{
    Pairs labels = dashboard_labels(run);
    pairs_remove(&labels, "service.name");
    if (series)
        pairs_set(&labels, "series", series->name);
    json_t *attributes = attributes_of(&labels);
    pairs_free(&labels);
    return attributes;
}

static json_t *resource_attributes(const Run *run)
{
    Pairs labels = dashboard_labels(run), all = {0};
    pairs_remove(&labels, "service.name");
    pairs_set(&all, "service.name", "soak");
    pairs_set(&all, "service.instance.id", run->uuid);
    if (pairs_get(&labels, "host"))
        pairs_set(&all, "host.name", pairs_get(&labels, "host"));
    pairs_set_all(&all, &labels);
    json_t *attributes = attributes_of(&all);
    pairs_free(&labels);
    pairs_free(&all);
    return attributes;
}

/* Takes over the attributes. */
static json_t *point_of(int64_t nanoseconds, double value, json_t *attributes)
{
    return json_pack("{so sf so}", "timeUnixNano", json_sprintf("%lld", (long long)nanoseconds),
                     "asDouble", value, "attributes", attributes);
}

/* Takes over the points, and drops a metric that has none. */
static void add_metric(json_t *metrics, const char *prefix, const char *name, const char *unit,
                       json_t *points)
{
    char *full = string_printf("soak.%s%s", prefix, name);
    if (json_array_size(points))
        json_array_append_new(metrics, json_pack("{so ss s{sO}}", "name", json_of_text(full),
                                                 "unit", unit, "gauge", "dataPoints", points));
    json_decref(points);
    free(full);
}

static void write_request(Text *out, const Run *run, json_t *metrics)
{
    json_t *request = json_pack("{s[{s{so} s[{s{ss} so}]}]}", "resourceMetrics", "resource",
                                "attributes", resource_attributes(run), "scopeMetrics", "scope",
                                "name", "soak", "metrics", metrics);
    char *text = json_dumps(request, JSON_COMPACT);
    text_add(out, text);
    free(text);
    json_decref(request);
}

void otlp_write_samples(Text *out, const Run *run, const Samples *samples, int64_t tick)
{
    json_t *metrics = json_array(), *attributes = point_attributes(run, NULL);
    for (size_t i = 0; i <= run->recording.series_count; i++) {
        const bool is_step = i == run->recording.series_count;
        if (!is_step && !series_is_exported(&run->recording.series[i]))
            continue;
        const char *name = is_step ? "step" : run->recording.series[i].name;
        const Unit unit = is_step ? UNIT_NUMBER : run->recording.series[i].unit;
        json_t *points = json_array();
        for (size_t row = 0; row < samples->count; row++) {
            const double value = is_step ? samples->steps[row] : samples_get(samples, row, i);
            if (isfinite(value))
                json_array_append_new(
                    points,
                    point_of(dashboard_nanoseconds(run, samples->seconds[row], tick + (int64_t)row),
                             value, json_incref(attributes)));
        }
        add_metric(metrics, "", name,
                   unit == UNIT_BYTES     ? "By"
                   : unit == UNIT_PERCENT ? "%"
                                          : "1",
                   points);
    }
    write_request(out, run, metrics);
    json_decref(attributes);
}

void otlp_write_findings(Text *out, const Runs *runs)
{
    const Run *run = runs->items;
    const Gauges gauges = dashboard_gauges(run);
    json_t *metrics = json_array(), *by_name = json_object(), *points;
    for (size_t i = 0; i < gauges.count; i++) {
        const Gauge *gauge = &gauges.items[i];
        json_t *point = point_of(dashboard_nanoseconds(run, run->recording.seconds, 0),
                                 gauge->value, point_attributes(run, gauge->series));
        if (!gauge->series) {
            add_metric(metrics, "run.", gauge->name, "", json_pack("[o]", point));
            continue;
        }
        if (!json_object_get(by_name, gauge->name))
            json_object_set_new(by_name, gauge->name, json_array());
        json_array_append_new(json_object_get(by_name, gauge->name), point);
    }
    const char *name;
    json_object_foreach (by_name, name, points)
        add_metric(metrics, "finding.", name, "", json_incref(points));
    write_request(out, run, metrics);
    json_decref(by_name);
    free(gauges.items);
}
