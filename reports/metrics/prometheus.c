/* Prometheus's text format, for a Pushgateway. That takes no timestamps, and so no samples. */
#include "reports/metrics/prometheus.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "reports/metrics/dashboard.h"

void prometheus_add_label(Text *out, const char *key, const char *value)
{
    text_printf(out, "%s%s=\"", out->length ? "," : "", key);
    for (const char *c = value; *c; c++)
        text_printf(out, strchr("\\\"\n", *c) ? "\\%c" : "%c", *c == '\n' ? 'n' : *c);
    text_add_char(out, '"');
}

/* A commit label would make new series nightly, so only soak_run_info has it, as with the UUID. */
static bool has_detected_commit(const Run *run)
{
    return run_revision(run) && !pairs_get(&run->plan.tags, "commit");
}

/* A label's name is letters, digits and underscores. */
static char *labels_of(const Run *run)
{
    Pairs given = dashboard_labels(run), labels = {0};
    if (has_detected_commit(run))
        pairs_remove(&given, "commit");
    for (size_t i = 0; i < given.count; i++) {
        char *key = string_printf("%s%s", isalpha((unsigned char)*given.items[i].key) ? "" : "tag_",
                                  given.items[i].key);
        for (char *c = key; *c; c++)
            *c = (char)(isalnum((unsigned char)*c) ? *c : '_');
        if (strcmp(key, "run") != 0)
            pairs_set(&labels, key, given.items[i].value);
        free(key);
    }
    Text text = {0};
    for (size_t i = 0; i < labels.count; i++)
        prometheus_add_label(&text, labels.items[i].key, labels.items[i].value);
    pairs_free(&given);
    pairs_free(&labels);
    return text_take(&text);
}

void prometheus_write_findings(Text *out, const Runs *runs)
{
    const Run *run = runs->items;
    char *common = labels_of(run);
    const Gauges gauges = dashboard_gauges(run);
    Text labels = {0};
    for (size_t i = 0; i < gauges.count; i++) {
        const Gauge *gauge = &gauges.items[i];
        text_clear(&labels);
        text_add(&labels, common);
        if (gauge->series)
            prometheus_add_label(&labels, "series", gauge->series->name);
        text_printf(out, "soak_%s_%s{%s} %.17g\n", gauge->series ? "finding" : "run", gauge->name,
                    labels.data, gauge->value);
    }
    text_clear(&labels);
    text_add(&labels, common);
    prometheus_add_label(&labels, "run", run->uuid);
    if (has_detected_commit(run))
        prometheus_add_label(&labels, "commit", run_revision(run));
    if (run->analysis.verdict)
        prometheus_add_label(&labels, "verdict", VERDICT_NAMES[run->analysis.verdict]);
    prometheus_add_label(&labels, "ended", ENDED_NAMES[run->recording.ended]);
    text_printf(out, "soak_run_info{%s} 1\n", labels.data);
    text_free(&labels);
    free(gauges.items);
    free(common);
}

/* Only base64 carries a slash or an empty value through the gateway's router. */
static void add_base64(Text *url, const char *key, const char *value)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    text_printf(url, "/%s@base64/%s", key, value ? "" : "=");
    uint32_t bits = 0, held = 0;
    for (const char *c = value ? value : ""; *c; c++)
        for (bits = bits << 8 | (uint8_t)*c, held += 8; held >= 6; held -= 6)
            text_add_char(url, DIGITS[bits >> (held - 6) & 63]);
    if (held)
        text_add_char(url, DIGITS[bits << (6 - held) & 63]);
}

/* By name alone, since a CI job's database may know no other branch than its own. */
static bool is_usual_default(const char *branch)
{
    return string_equal(branch, "main") || string_equal(branch, "master") ||
           string_equal(branch, "trunk");
}

void prometheus_add_group(Text *url, const Run *run)
{
    Pairs labels = dashboard_labels(run);
    if (string_ends(text_string(url), "/"))
        url->length--;
    add_base64(url, "name", pairs_get(&labels, "name"));
    add_base64(url, "variant", pairs_get(&labels, "variant"));
    const char *target = pairs_get(&labels, "baseline_branch");
    const char *branch = pairs_get(&labels, "branch");
    /* Pull requests share one group for each target, since a gateway never drops a group. */
    if (target)
        add_base64(url, "baseline_branch", target);
    else if (branch && !is_usual_default(branch))
        add_base64(url, "branch", branch);
    pairs_free(&labels);
}
