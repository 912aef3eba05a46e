#include "reports/documents/json.h"

#include <math.h>
#include <string.h>

#include "base/record/series.h"
#include "reports/text/comparison.h"
#include "reports/text/holders.h"
#include "reports/text/words.h"

enum { SCHEMA = 1 };

json_t *json_of_number(double number)
{
    if (!isfinite(number))
        return json_null();
    const bool whole = fabs(number) < 0x1p53 && !(fabs(number - round(number)) > 0);
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

json_t *json_of_text(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    if (string || !text)
        return string;
    char *clean = string_clean(text, strlen(text));
    string = json_string(clean);
    free(clean);
    return string;
}

static void put(json_t *object, const char *key, json_t *value)
{
    json_t *name = json_of_text(key);
    json_object_set_new(object, json_string_value(name), value);
    json_decref(name);
}

static json_t *json_of_pairs(const Pairs *pairs)
{
    json_t *object = json_object();
    for (size_t i = 0; i < pairs->count; i++)
        put(object, pairs->items[i].key, json_of_text(pairs->items[i].value));
    return object;
}

static json_t *json_of_words(void (*write)(Text *, const Run *), const Run *run)
{
    char *words = words_of(write, run);
    json_t *json = json_of_text(words);
    free(words);
    return json;
}

/* A log with no clock has no figures in seconds. It has them in rows: per_row, onset_row. */
static void put_figure(json_t *object, const char *name, double value, bool untimed)
{
    const char *second = untimed ? strstr(name, "second") : NULL;
    put(object, name, json_of_number(second ? (double)NAN : value));
    if (!second)
        return;
    char *in_rows =
        string_printf("%.*srow%s", (int)(second - name), name, second + strlen("second"));
    put(object, in_rows, json_of_number(value));
    free(in_rows);
}

static json_t *json_of_series(const Run *run, const Series *series)
{
    const Finding *finding = run_finding(run, series);
    Text words = {0};
    if (finding->verdict)
        words_finding(&words, run, series);
    json_t *object = json_object();
    put(object, "unit", json_of_text(UNIT_NAMES[series->unit]));
    put(object, "verdict", json_of_text(VERDICT_NAMES[finding->verdict]));
    put(object, "decides", json_boolean(finding_vote(finding)));
    put(object, "shape", json_of_text(SHAPE_NAMES[finding->shape]));
    put(object, "reason", json_of_text(REASON_NAMES[finding->reason]));
    if (series->owner == OWNER_GROUP)
        put(object, "restarts", json_of_number(series->restarts));
    put(object, "rule", json_of_text(VERDICT_RULE_NAMES[finding->rule]));
    put(object, "summary", json_of_text(words.data));
    put(object, "process",
        json_of_text(finding->verdict == VERDICT_GROWTH ? series->process : NULL));
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        put_figure(object, FIGURES[i].name, finding_get(finding, &FIGURES[i]),
                   run->recording.untimed);
    text_free(&words);
    return object;
}

static json_t *json_of_frame(const Frame *frame)
{
    return json_pack("{so so so so sI ss sb}", "function", json_of_text(frame->function), "file",
                     json_of_text(frame->file), "line",
                     frame->line ? json_integer(frame->line) : json_null(), "module",
                     json_of_text(frame->module), "offset", (json_int_t)frame->offset, "language",
                     LANGUAGE_NAMES[frame->language], "folded", frame->folded);
}

static json_t *json_of_sites(const Run *run)
{
    json_t *sites = json_array();
    for (const Site *site = run->analysis.sites.items;
         site < run->analysis.sites.items + run->analysis.sites.count; site++) {
        json_t *object = json_object(), *frames = json_array();
        for (size_t i = 0; i < site->frame_count; i++)
            json_array_append_new(frames, json_of_frame(&site->frames[i]));
        put(object, "kind", json_string(SITE_KIND_NAMES[site->kind]));
        put(object, "per_second", json_of_number(site->per_second));
        put(object, "per_step", json_of_number(site->per_step));
        put(object, "live_bytes", json_of_number(site->live_bytes));
        put(object, "share", json_of_number(site->share));
        put(object, "threads", json_of_number(site->count));
        put(object, "class", json_of_text(site->what));
        put(object, "lead", json_integer((json_int_t)site->lead));
        put(object, "frames", frames);
        json_array_append_new(sites, object);
    }
    return sites;
}

static json_t *json_of_holder(const Holder *holder)
{
    json_t *object = json_object(), *path = json_array(), *sites = json_array();
    for (size_t i = 0; i < holder->path.count; i++)
        json_array_append_new(path, json_of_text(holder->path.items[i]));
    for (size_t i = 0; i < holder->site_count; i++)
        json_array_append_new(sites, json_integer((json_int_t)holder->sites[i]));
    put(object, "path", path);
    put(object, "type", json_of_text(holder->type));
    put(object, "language", json_string(LANGUAGE_NAMES[holder->language]));
    put(object, "kind", json_of_text(HOLDER_KIND_NAMES[holder->kind]));
    put(object, "guess", json_boolean(holder->is_guess));
    put(object, "items_per_second", json_of_number(holder->items_per_second));
    put(object, "per_second", json_of_number(holder->per_second));
    put(object, "retained", json_of_number(holder->retained_bytes));
    put(object, "share", json_of_number(holder->share));
    put(object, "sites", sites);
    put(object, "remedy", json_of_text(holders_remedy(holder)));
    return object;
}

static void put_holders(json_t *object, const Holders *all)
{
    json_t *holders = json_array(), *types = json_array();
    for (const Holder *holder = all->items; holder < all->items + all->count; holder++) {
        if (holder->kind != HOLDER_NOT_FOUND)
            json_array_append_new(holders, json_of_holder(holder));
        else
            json_array_append_new(types, json_pack("{so so}", "type", json_of_text(holder->type),
                                                   "share", json_of_number(holder->share)));
    }
    put(object, "holders", holders);
    put(object, "growing_types", types);
}

static void put_findings(json_t *object, const Run *run)
{
    json_t *lists[] = {json_array(), json_array()}, *by_name = json_object(),
           *groups = json_object(), *phases = json_array();
    Remarks remarks = words_remarks(run);
    for (size_t i = 0; i < remarks.count; i++)
        json_array_append_new(lists[remarks.items[i].is_warning],
                              json_of_text(remarks.items[i].text));
    remarks_free(&remarks);
    for (size_t i = 0; i < run->recording.series_count; i++)
        if (run_finding(run, &run->recording.series[i])->count > 0)
            put(run->recording.series[i].owner == OWNER_GROUP ? groups : by_name,
                run->recording.series[i].owner == OWNER_GROUP ? run->recording.series[i].process
                                                              : run->recording.series[i].name,
                json_of_series(run, &run->recording.series[i]));
    for (size_t i = 0; i < run->recording.phase_count; i++)
        json_array_append_new(
            phases, json_pack("{so so}", "name", json_of_text(run->recording.phases[i].name),
                              "second", json_of_number(run->recording.phases[i].second)));
    put(object, "summary", json_of_words(words_headline, run));
    put(object, "remarks", lists[0]);
    put(object, "warnings", lists[1]);
    put(object, "series", by_name);
    put(object, "groups", groups);
    put(object, "phases", phases);
    put(object, "sites", json_of_sites(run));
    put_holders(object, &run->analysis.holders);
}

static json_t *json_of_unseen(const Coverage *coverage)
{
    json_t *list = json_array();
    for (const Covered *each = coverage->items; each < coverage->items + coverage->count; each++) {
        if (!each->reason)
            continue;
        json_t *object = json_object();
        put(object, "process", json_of_text(each->process));
        put(object, "runtime", json_of_text(RUNTIMES[each->runtime].name));
        put(object, "reason", json_of_text(each->reason));
        json_array_append_new(list, object);
    }
    return list;
}

static void put_standing(json_t *object, const Run *run)
{
    const Standing *standing = &run->standing;
    put(object, "revision", json_of_text(run_revision(run)));
    put(object, "branch", json_of_text(run_branch(run)));
    put(object, "baseline", json_of_text(run_baseline(run)));
    put(object, "missing", json_of_text(ABSENCE_NAMES[run->absence]));
    put(object, "accepted", json_boolean(run_is_accepted(run)));
    put(object, "change", json_of_text(standing->is_known ? CHANGE_NAMES[standing->change] : NULL));
    put(object, "regression", json_of_text(REGRESSION_NAMES[standing->regression]));
    put(object, "history", standing->is_known ? json_of_words(words_standing, run) : json_null());
}

json_t *json_of_run(const Run *run)
{
    json_t *object = json_object();
    put(object, "id", run->id ? json_integer(run->id) : json_null());
    put(object, "uuid", json_of_text(*run->uuid ? run->uuid : NULL));
    put(object, "name", json_of_text(run->plan.name));
    put(object, "variant", json_of_text(run->plan.variant));
    put(object, "tags", json_of_pairs(&run->plan.tags));
    put(object, "started", json_of_text(words_moment(run->recording.started, MOMENT_ISO).text));
    put(object, "seconds",
        json_of_number(run->recording.untimed ? (double)NAN : run->recording.seconds));
    put(object, "cpu_seconds", json_of_number(run->recording.cpu_seconds));
    put(object, "steps", json_of_number(run->recording.steps));
    put(object, "ended", json_of_text(ENDED_NAMES[run->recording.ended]));
    put(object, "exit_code", json_of_number(run->recording.exit.code));
    put(object, "signal", json_of_number(run->recording.exit.signal));
    put(object, "failure", json_of_text(FAILURE_NAMES[run->recording.failure.kind]));
    put(object, "shortfall", json_of_text(SHORTFALL_NAMES[run->analysis.shortfall]));
    put(object, "verdict", json_of_text(VERDICT_NAMES[run->analysis.verdict]));
    put(object, "cause", json_of_text(CAUSE_NAMES[run->analysis.cause]));
    put(object, "runtime", json_of_text(RUNTIMES[run->recording.runtime].name));
    put(object, "expect", json_of_text(VERDICT_NAMES[run->plan.expect]));
    put(object, "expect_ended", json_of_text(ENDED_NAMES[run->plan.expect_ended]));
    put(object, "as_expected", json_boolean(run_outcome(run) == OUTCOME_HELD));
    put_standing(object, run);
    put_findings(object, run);
    put(object, "unseen", json_of_unseen(&run->recording.coverage));
    put(object, "command", json_of_text(run->plan.command));
    put(object, "max_memory", json_of_number(run->plan.ceiling));
    put(object, "options", json_of_pairs(&run->plan.options));
    put(object, "settings", json_of_pairs(&run->plan.settings.written));
    put(object, "notes", json_of_pairs(&run->recording.notes));
    put(object, "environment", json_of_pairs(&run->recording.environment));
    put(object, "output", json_of_text(run->recording.output));
    return object;
}

json_t *json_document(const char *key, json_t *value)
{
    return json_pack("{si so}", "schema", SCHEMA, key, value);
}

json_t *json_of_runs(const Runs *runs)
{
    json_t *list = json_array();
    for (size_t i = 0; i < runs->count; i++)
        json_array_append_new(list, json_of_run(&runs->items[i]));
    return json_document("runs", list);
}

static json_t *json_or_null(const Run *run)
{
    return run ? json_of_run(run) : json_null();
}

json_t *json_of_comparison(const Comparison *comparison)
{
    json_t *differences = json_array();
    for (size_t i = 0; i < comparison->count; i++) {
        const Difference *d = &comparison->differences[i];
        json_array_append_new(
            differences,
            json_pack("{so ss ss? so so so so ss}", "series",
                      json_of_text(comparison->run->recording.series[d->series].name), "aspect",
                      ASPECT_NAMES[d->aspect], "per", comparison_per(comparison, d), "base",
                      json_of_number(d->base), "run", json_of_number(d->run), "difference",
                      json_of_number(d->run - d->base), "uncertainty", json_of_number(d->noise),
                      "change", CHANGE_NAMES[d->change]));
    }
    Text summary = {0};
    comparison_summary(&summary, comparison);
    json_t *document = json_pack(
        "{si ss so so so so so so ss?}", "schema", SCHEMA, "change",
        CHANGE_NAMES[comparison->standing.change], "summary", json_of_text(summary.data),
        "differences", differences, "base", json_or_null(comparison->base), "run",
        json_of_run(comparison->run), "first_worse", json_or_null(comparison->first_worse),
        "last_good", json_or_null(comparison->last_good), "regression",
        REGRESSION_NAMES[comparison->standing.regression]);
    text_free(&summary);
    return document;
}

json_t *json_of_comparisons(const Comparison *comparisons, size_t count, Change worst)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_of_comparison(&comparisons[i]));
    return json_pack("{si ss so}", "schema", SCHEMA, "change", CHANGE_NAMES[worst], "comparisons",
                     list);
}

void json_write(Text *out, json_t *document)
{
    char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    text_printf(out, "%s\n", text);
    free(text);
    json_decref(document);
}
