/* What dashboards are sent. docs/dashboards.md lists the names. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

/* One figure of a finding or, with no series, of the run. */
typedef struct {
    const Series *series;
    const char *name;
    double value;
} Gauge;

typedef struct {
    Gauge *items;
    size_t count;
} Gauges;

Gauges dashboard_gauges(const Run *run);    /* the known ones, by series; free the items */
bool dashboard_has_gauge(const char *name); /* whether any run may */
Pairs dashboard_labels(const Run *run); /* name, variant, run, host, branch, commit and the tags */
/* Unix time of a moment in the run. A log's rows that share a time are kept apart by their tick. */
int64_t dashboard_nanoseconds(const Run *run, double second, int64_t tick);

/* Each format writes the samples that it is given, which start at `tick`; and the findings. */
void influx_write_samples(Text *out, const Run *run, const Samples *samples, int64_t tick);
void influx_write_findings(Text *out, const Runs *runs);
void otlp_write_samples(Text *out, const Run *run, const Samples *samples, int64_t tick);
void otlp_write_findings(Text *out, const Runs *runs);
void webhook_write_findings(Text *out, const Runs *runs); /* nothing, if all is well */
void prometheus_write_findings(Text *out, const Runs *runs);
/* Adds the path of the run's Pushgateway group, in which it replaces any other run. */
void prometheus_add_group(Text *url, const Run *run);
