/* InfluxDB's line protocol, in nanoseconds. Every number is a float, so no field changes type. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/metrics/dashboard.h"

/* The protocol cannot hold a newline, or a backslash that would read as an escape. */
static void add_word(Text *out, const char *word)
{
    for (const char *c = word; *c; c++) {
        if (*c == '\n' || (*c == '\\' && strchr(",= \\\"", c[1])))
            text_add(out, "\xEF\xBF\xBD");
        else
            text_printf(out, strchr(",= ", *c) ? "\\%c" : "%c", *c);
    }
}

static void add_tag(Text *out, const char *key, const char *value)
{
    if (!value)
        return;
    text_add_char(out, ',');
    add_word(out, key);
    text_add_char(out, '=');
    add_word(out, value);
}

/* A built-in series counts though this run lacks it, since runs share their measurements. */
static bool names_a_field(const Run *run, const char *name)
{
    return series_kind_of(name).id != SERIES_OTHER ||
           recording_series_named(&run->recording, name) || string_equal(name, "step") ||
           dashboard_has_gauge(name);
}

static void add_renamed_tag(Text *out, const Run *run, const Pairs *labels, const Pair *label)
{
    char *key = string_printf("tag_%s", label->key);
    while (pairs_get(labels, key) || names_a_field(run, key)) {
        char *longer = string_printf("%s_", key);
        free(key);
        key = longer;
    }
    add_tag(out, key, label->value);
    free(key);
}

/* InfluxDB 1 hides a tag behind a field of its name, and InfluxDB 3 refuses the line. */
static char *tags_of(const Run *run)
{
    Text tags = {0};
    Pairs labels = dashboard_labels(run);
    for (const Pair *label = labels.items; label < labels.items + labels.count; label++) {
        if (names_a_field(run, label->key))
            add_renamed_tag(&tags, run, &labels, label);
        else
            add_tag(&tags, label->key, label->value);
    }
    pairs_free(&labels);
    return text_take(&tags);
}

static void add_field(Text *fields, const char *name, double value)
{
    if (!isfinite(value))
        return;
    text_add(fields, fields->length ? "," : "");
    add_word(fields, strcmp(name, "time") == 0 ? "time_" : name);
    text_printf(fields, "=%.17g", value);
}

void influx_write_samples(Text *out, const Run *run, const Samples *samples, int64_t tick)
{
    char *tags = tags_of(run);
    Text fields = {0};
    for (size_t row = 0; row < samples->count; row++) {
        text_clear(&fields);
        for (size_t i = 0; i < run->recording.series_count; i++)
            if (series_is_exported(&run->recording.series[i]))
                add_field(&fields, run->recording.series[i].name, samples_get(samples, row, i));
        add_field(&fields, "step", samples->steps[row]);
        if (fields.length)
            text_printf(
                out, "soak%s %s %lld\n", tags, fields.data,
                (long long)dashboard_nanoseconds(run, samples->seconds[row], tick + (int64_t)row));
    }
    text_free(&fields);
    free(tags);
}

void influx_write_findings(Text *out, const Runs *runs)
{
    const Run *run = runs->items;
    char *tags = tags_of(run);
    const Gauges gauges = dashboard_gauges(run);
    Text fields = {0};
    for (size_t i = 0; i < gauges.count; i++) {
        const Series *series = gauges.items[i].series;
        add_field(&fields, gauges.items[i].name, gauges.items[i].value);
        if (i + 1 < gauges.count && gauges.items[i + 1].series == series)
            continue;
        text_printf(out, "%s%s", series ? "soak_finding" : "soak_run", tags);
        add_tag(out, series ? "series" : "ended",
                series ? series->name : ENDED_NAMES[run->recording.ended]);
        add_tag(out, "verdict",
                VERDICT_NAMES[series ? run_finding(run, series)->verdict : run->analysis.verdict]);
        text_printf(out, " %s %lld\n", fields.data,
                    (long long)dashboard_nanoseconds(run, run->recording.seconds, 0));
        text_clear(&fields);
    }
    text_free(&fields);
    free(gauges.items);
    free(tags);
}
