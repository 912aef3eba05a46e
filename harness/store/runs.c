/* A run's record, written and read. Each table's writer stands beside its reader. */
#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/store/holders.h"
#include "harness/store/schema.h"
#include "harness/store/sites.h"
#include "harness/store/sql.h"
#include "harness/store/upgrade.h"

static const struct {
    const char *kind;
    size_t offset;
} FACTS[] = {
    {"tag", offsetof(Run, plan.tags)},       {"note", offsetof(Run, recording.notes)},
    {"option", offsetof(Run, plan.options)}, {"environment", offsetof(Run, recording.environment)},
    {"lineage", offsetof(Run, lineage)},     {"setting", offsetof(Run, plan.settings.written)},
    {"suite", offsetof(Run, plan.suite)},
};

static Pairs *facts_of(Run *run, size_t kind)
{
    return (Pairs *)(void *)((char *)run + FACTS[kind].offset);
}

static void save_facts(Store *store, Run *run)
{
    sql_run(store, "DELETE FROM facts WHERE run = ?", "i", run->id);
    for (size_t kind = 0; kind < COUNT_OF(FACTS); kind++) {
        const Pairs *pairs = facts_of(run, kind);
        for (size_t i = 0; i < pairs->count; i++)
            sql_run(store, "INSERT INTO facts VALUES (?, ?, ?, ?, ?)", "ittit", run->id,
                    FACTS[kind].kind, pairs->items[i].key, (int64_t)i, pairs->items[i].value);
    }
}

static void load_facts(Store *store, Run *run)
{
    sqlite3_stmt *row = sql_query(
        store, "SELECT kind, key, value FROM facts WHERE run = ? ORDER BY position", "i", run->id);
    while (sql_row(store, row))
        for (size_t kind = 0; kind < COUNT_OF(FACTS); kind++)
            if (string_equal(FACTS[kind].kind, sql_text(row, 0)))
                pairs_set(facts_of(run, kind), sql_text(row, 1), sql_text(row, 2));
    Pairs written = run->plan.settings.written;
    run->plan.settings.written = (Pairs){0};
    settings_override(&run->plan.settings, &(Settings){.written = written});
    pairs_free(&written);
}

static void save_events(Store *store, const Run *run)
{
    const Events *events = &run->recording.events;
    sql_run(store, "DELETE FROM notices WHERE run = ?", "i", run->id);
    for (const Event *event = events->items; event < events->items + events->count; event++)
        sql_run(store, "INSERT INTO notices VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "iitdtddd", run->id,
                (int64_t)(event - events->items), EVENT_NAMES[event->kind], event->number,
                event->text, event->second, event->share, event->end_second);
}

static void load_events(Store *store, Run *run, int64_t format)
{
    enum { KIND = 2, NUMBER, TEXT, SECOND, SHARE, END_SECOND };
    sqlite3_stmt *row =
        sql_query(store, "SELECT * FROM notices WHERE run = ? ORDER BY position", "i", run->id);
    while (sql_row(store, row)) {
        const Event event = {name_index(EVENT_NAMES, EVENT_KINDS, sql_text(row, KIND)),
                             .number = sql_number(row, NUMBER),
                             .text = (char *)sql_text(row, TEXT),
                             .second = sql_number(row, SECOND),
                             .end_second = sql_number(row, END_SECOND),
                             .share = sql_number(row, SHARE)};
        if (!(format == 2 && upgrade_notice(run, sql_text(row, KIND), event)) && event.kind)
            events_add(&run->recording.events, event);
    }
}

static void save_coverage(Store *store, const Run *run)
{
    const Coverage *coverage = &run->recording.coverage;
    sql_run(store, "DELETE FROM coverage WHERE run = ?", "i", run->id);
    for (const Covered *each = coverage->items; each < coverage->items + coverage->count; each++)
        sql_run(store, "INSERT INTO coverage VALUES (?, ?, ?, ?, ?, ?, ?)", "iittddt", run->id,
                (int64_t)(each - coverage->items), each->process, RUNTIMES[each->runtime].name,
                each->from_second, each->to_second, each->reason);
}

static void load_coverage(Store *store, Run *run)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT process, runtime, from_second, to_second, reason FROM "
                                  "coverage WHERE run = ? ORDER BY position",
                                  "i", run->id);
    while (sql_row(store, row))
        coverage_add(&run->recording.coverage,
                     (Covered){(char *)sql_text(row, 0), runtime_named(sql_text(row, 1)),
                               sql_number(row, 2), sql_number(row, 3), (char *)sql_text(row, 4)});
}

/* Phases are only ever added. */
static void save_phases(Store *store, const Run *run)
{
    const int64_t saved =
        sql_run(store, "SELECT max(position) + 1 FROM phases WHERE run = ?", "i", run->id);
    for (size_t i = (size_t)saved; i < run->recording.phase_count; i++)
        sql_run(store, "INSERT INTO phases VALUES (?, ?, ?, ?)", "iitd", run->id, (int64_t)i,
                run->recording.phases[i].name, run->recording.phases[i].second);
}

static void load_phases(Store *store, Run *run)
{
    sqlite3_stmt *row = sql_query(
        store, "SELECT name, second FROM phases WHERE run = ? ORDER BY position", "i", run->id);
    while (sql_row(store, row))
        recording_add_phase(&run->recording, sql_text(row, 0), sql_number(row, 1));
}

static void save_series(Store *store, const Run *run)
{
    sql_run(store, "DELETE FROM figures WHERE run = ?", "i", run->id);
    for (size_t i = 0; i < run->recording.series_count; i++) {
        const Series *series = &run->recording.series[i];
        const Finding *finding = run_finding(run, series);
        sql_run(store, "REPLACE INTO series VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                "iittdtttittttd", run->id, (int64_t)i, series->name, series->process, series->limit,
                VERDICT_NAMES[finding->verdict], SHAPE_NAMES[finding->shape],
                REASON_NAMES[finding->reason], (int64_t)(series->id != SERIES_OTHER),
                UNIT_NAMES[series->unit], OWNER_NAMES[series->owner], ROLE_NAMES[series->role],
                VERDICT_RULE_NAMES[finding->rule], series->restarts);
        for (size_t j = 0; j < FIGURE_COUNT && finding->count > 0; j++)
            if (!isnan(finding_get(finding, &FIGURES[j])))
                sql_run(store, "INSERT INTO figures VALUES (?, ?, ?, ?)", "iitd", run->id,
                        (int64_t)i, FIGURES[j].name, finding_get(finding, &FIGURES[j]));
    }
}

static void read_series(sqlite3_stmt *row, Run *run)
{
    enum {
        NAME = 2,
        PROCESS,
        MAXIMUM,
        VERDICT,
        SHAPE,
        REASON,
        BUILT_IN,
        UNIT,
        OWNER,
        ROLE,
        RULE,
        RESTARTS
    };
    SeriesKind kind = series_kind_of(sql_text(row, NAME)); /* all that format 1 has to go by */
    if (sql_text(row, UNIT)) {
        kind.id = sql_number(row, BUILT_IN) > 0 ? kind.id : SERIES_OTHER;
        kind.unit = name_index(UNIT_NAMES, UNIT_KINDS, sql_text(row, UNIT));
        kind.owner = name_index(OWNER_NAMES, OWNER_COUNT, sql_text(row, OWNER));
        kind.role = name_index(ROLE_NAMES, ROLE_COUNT, sql_text(row, ROLE));
    }
    Series series = series_new(&kind);
    series.process = string_copy(sql_text(row, PROCESS));
    series.limit = sql_number(row, MAXIMUM);
    series.restarts = sql_number(row, RESTARTS);
    APPEND(run->recording.series, run->recording.series_count, series);

    Finding finding = NO_FINDING;
    finding.verdict = name_index(VERDICT_NAMES, VERDICT_COUNT, sql_text(row, VERDICT));
    finding.shape = name_index(SHAPE_NAMES, SHAPE_COUNT, sql_text(row, SHAPE));
    finding.reason = name_index(REASON_NAMES, REASON_COUNT, sql_text(row, REASON));
    finding.rule = upgrade_rule_named(sql_text(row, RULE));
    APPEND(run->analysis.findings, run->analysis.finding_count, finding);
}

/* A long history has millions of figures, so the first letter is compared before the whole name. */
static const Figure *figure_named(const char *name)
{
    for (const Figure *figure = FIGURES; name && figure < FIGURES + FIGURE_COUNT; figure++)
        if (*figure->name == *name && string_equal(figure->name, name))
            return figure;
    return NULL;
}

static void load_series(Store *store, Run *run)
{
    sqlite3_stmt *row =
        sql_query(store, "SELECT * FROM series WHERE run = ? ORDER BY position", "i", run->id);
    while (sql_row(store, row))
        read_series(row, run);
    recording_describe_counters(&run->recording);
    row = sql_query(store, "SELECT position, name, value FROM figures WHERE run = ?", "i", run->id);
    while (sql_row(store, row)) {
        const size_t position = (size_t)sqlite3_column_int64(row, 0);
        const Figure *figure = figure_named(sql_text(row, 1));
        if (figure && position < run->recording.series_count)
            finding_set(&run->analysis.findings[position], figure, sql_number(row, 2));
    }
}

static void add_run(Store *store, Run *run)
{
    if (!store->batch) {
        store->batch = sql_run(store, "SELECT max(batch) FROM runs", "") + 1;
        store->batch_is_new = true;
    }
    sql_run(store,
            "INSERT INTO runs (uuid, batch, name, variant, command, started, ceiling, "
            "untimed, recorder, ended) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'running')",
            "titttddit", run->uuid, store->batch, run->plan.name, run->plan.variant,
            run->plan.command, run->recording.started, run->plan.ceiling,
            (int64_t)run->recording.untimed, run->recording.recorder);
    run->id = store->failure ? 0 : sqlite3_last_insert_rowid(store->db);
}

static void save_plan(Store *store, int64_t id, const Plan *plan)
{
    sql_run(store,
            "UPDATE runs SET expect = ?, expect_ended = ?, expects_steps = ?, workload = ?, "
            "duration = ?, awaits_ready = ?, has_load = ?, has_teardown = ?, asks_heap = ?, "
            "asks_sites = ?, light_heap = ?, format = ? WHERE id = ?",
            "ttitdiiiiiiii", VERDICT_NAMES[plan->expect], ENDED_NAMES[plan->expect_ended],
            (int64_t)plan->expects_steps, WORKLOAD_NAMES[plan->workload], plan->duration,
            (int64_t)plan->awaits_ready, (int64_t)plan->has_load, (int64_t)plan->has_teardown,
            (int64_t)plan->heap, (int64_t)plan->sites, (int64_t)plan->light_heap,
            (int64_t)LATEST_FORMAT, id);
}

static void save_recording(Store *store, int64_t id, const Recording *recording)
{
    const Failure failure = recording->failure;
    sql_run(store,
            "UPDATE runs SET seconds = ?, cpu_seconds = ?, steps = ?, announced_steps = ?, "
            "ended = ?, exit_code = ?, signal = ?, failure = ?, failure_code = ?, "
            "failure_signal = ?, runtime = ?, output = ? WHERE id = ?",
            "ddddtddtddtti", recording->seconds, recording->cpu_seconds, recording->steps,
            recording->announced_steps, ENDED_NAMES[recording->ended], recording->exit.code,
            recording->exit.signal, FAILURE_NAMES[failure.kind], failure.exit.code,
            failure.exit.signal, RUNTIMES[recording->runtime].name, recording->output, id);
}

static void save_analysis(Store *store, int64_t id, const Analysis *analysis)
{
    sql_run(store,
            "UPDATE runs SET verdict = ?, cause = ?, shortfall = ?, life_fates = ? WHERE id = ?",
            "tttti", VERDICT_NAMES[analysis->verdict], CAUSE_NAMES[analysis->cause],
            SHORTFALL_NAMES[analysis->shortfall], analysis->life_fates, id);
}

bool store_save_run(Store *store, Run *run, Error *error)
{
    const bool is_new = !run->id;
    if (is_new)
        add_run(store, run);
    for (size_t i = 0; is_new && store->pending && i < store->pending->count; i++) {
        Delivery delivery = store->pending->items[i];
        delivery.run = run->id;
        if (!store_mark_pending(store, &delivery, error))
            return false;
    }
    save_plan(store, run->id, &run->plan);
    save_recording(store, run->id, &run->recording);
    save_analysis(store, run->id, &run->analysis);
    save_facts(store, run);
    save_phases(store, run);
    save_series(store, run);
    save_events(store, run);
    save_coverage(store, run);
    store_save_sites(store, run);
    store_save_holders(store, run);
    return sql_check(store, error);
}

/* Returns the format that the run was recorded in. */
static int64_t read_run(sqlite3_stmt *row, Run *run)
{
    int column = 0;
    run->id = sqlite3_column_int64(row, column++);
    snprintf(run->uuid, sizeof run->uuid, "%s", sql_text(row, column++));
    column++; /* the batch */
    run->plan.name = string_copy(sql_text(row, column++));
    run->plan.variant = string_copy(sql_text(row, column++));
    run->plan.command = string_copy(sql_text(row, column++));
    run->recording.started = sql_number(row, column++);
    run->recording.seconds = sql_number(row, column++);
    run->recording.cpu_seconds = sql_number(row, column++);
    run->recording.steps = sql_number(row, column++);
    run->plan.ceiling = sql_number(row, column++);
    run->recording.untimed = sqlite3_column_int(row, column++);
    run->recording.ended = name_index(ENDED_NAMES, ENDED_COUNT, sql_text(row, column++));
    run->recording.exit.code = sql_number(row, column++);
    run->recording.exit.signal = sql_number(row, column++);
    run->analysis.verdict = name_index(VERDICT_NAMES, VERDICT_COUNT, sql_text(row, column++));
    run->plan.expect = name_index(VERDICT_NAMES, VERDICT_COUNT, sql_text(row, column++));
    run->plan.expect_ended = name_index(ENDED_NAMES, ENDED_COUNT, sql_text(row, column++));
    run->recording.recorder = string_copy(sql_text(row, column++));
    run->recording.output = string_copy(sql_text(row, column++));
    const double format = sql_number(row, column++);
    run->recording.failure.kind = name_index(FAILURE_NAMES, FAILURE_COUNT, sql_text(row, column++));
    run->recording.failure.exit.code = sql_number(row, column++);
    run->recording.failure.exit.signal = sql_number(row, column++);
    run->recording.runtime = runtime_named(sql_text(row, column++));
    run->analysis.cause = name_index(CAUSE_NAMES, CAUSE_COUNT, sql_text(row, column++));
    run->plan.expects_steps = sql_number(row, column++) > 0;
    run->plan.workload = name_index(WORKLOAD_NAMES, WORKLOAD_KINDS, sql_text(row, column++));
    run->plan.duration = fmax(sql_number(row, column++), 0);
    run->plan.awaits_ready = sql_number(row, column++) > 0;
    run->plan.has_load = sql_number(row, column++) > 0;
    run->plan.has_teardown = sql_number(row, column++) > 0;
    run->plan.heap = sql_number(row, column++) > 0;
    run->plan.sites = sql_number(row, column++) > 0;
    run->recording.announced_steps = sql_number(row, column++);
    run->analysis.shortfall = name_index(SHORTFALL_NAMES, SHORTFALL_COUNT, sql_text(row, column++));
    run->analysis.life_fates = string_copy(sql_text(row, column++));
    run->plan.light_heap = sql_number(row, column) > 0;
    return format > 1 ? (int64_t)format : 1;
}

bool store_load_run(Store *store, int64_t id, Run *run, Error *error)
{
    *run = run_empty();
    sql_script(store, "SAVEPOINT load"); /* one view of a run that is still being written */
    sqlite3_stmt *row = sql_query(store, "SELECT * FROM runs WHERE id = ?", "i", id);
    int64_t format = 0;
    while (sql_row(store, row))
        format = read_run(row, run);
    load_facts(store, run);
    load_phases(store, run);
    load_series(store, run);
    store_load_sites(store, run);
    if (format > 2)
        store_load_holders(store, run);
    if (format == 1)
        upgrade_notes(run);
    else if (format > 1)
        load_events(store, run, format);
    if (format > 2)
        load_coverage(store, run);
    else
        upgrade_probes(run);
    if (format == 2)
        upgrade_restore_notes(&run->recording);
    sqlite3_exec(store->db, "RELEASE load", NULL, NULL, NULL);
    if (sql_check(store, error) &&
        (run->id || error_input(error, "run %lld is no longer in %s.", (long long)id, store->path)))
        return true;
    run_free(run);
    return false;
}
