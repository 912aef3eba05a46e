#include "harness/store/latest.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/store/branches.h"
#include "harness/store/load_run.h"
#include "harness/store/sql.h"

#define SELECT_RUNS                                                                                \
    "SELECT id, name, variant, " SQL_WHEN ", ended = 'running', uuid, " SQL_BRANCH                 \
    ", " SQL_LINEAGE(LINEAGE_BASELINE) " FROM runs "
enum { ID, NAME, VARIANT, WHEN, IS_RUNNING, UUID, BRANCH, BASELINE };

/* More than a run is compared with, since some are of other branches or were not judged. */
#define RECENT_RUNS "40"

void latest_free(Latest *latest)
{
    for (size_t i = 0; i < latest->count; i++) {
        free(latest->items[i].name);
        free(latest->items[i].variant);
    }
    free(latest->items);
    free(latest->running.items);
    free(latest->unsettled.items);
    strings_free(&latest->default_branches);
    memset(latest, 0, sizeof *latest);
}

static LatestRun *entry_for(Latest *latest, const char *name, const char *variant)
{
    for (LatestRun *run = latest->items; run < latest->items + latest->count; run++)
        if (string_equal(run->name, name) && string_equal(run->variant, variant))
            return run;
    APPEND(latest->items, latest->count, (LatestRun){string_copy(name), string_copy(variant)});
    return &latest->items[latest->count - 1];
}

/* Returns whether the row's run is now the latest of its name and variant. */
static bool offer(Latest *latest, Scope scope, sqlite3_stmt *row)
{
    if (sql_text(row, BASELINE) ||
        !scope_covers(scope, &latest->default_branches, sql_text(row, BRANCH), NULL))
        return false;
    LatestRun *best = entry_for(latest, sql_text(row, NAME), sql_text(row, VARIANT));
    const int64_t id = sqlite3_column_int64(row, ID);
    const double when = sql_number(row, WHEN);
    if (best->id && (when < best->when || (when == best->when && id < best->id))) {
        best->latecomers++;
        return false;
    }
    best->id = id;
    best->when = when;
    return true;
}

static bool has_run(Store *store, int64_t id)
{
    return sql_run(store, "SELECT 1 FROM runs WHERE id = ?", "i", id);
}

static bool still_holds(Store *store, const Latest *latest)
{
    bool holds = sql_run(store, "SELECT 1 FROM runs WHERE id = ? AND uuid = ?", "it",
                         latest->highest_id, latest->highest_uuid);
    for (size_t i = 0; holds && i < latest->count; i++)
        holds = has_run(store, latest->items[i].id);
    for (size_t i = 0; holds && i < latest->unsettled.count; i++)
        holds = has_run(store, latest->unsettled.items[i]);
    return holds;
}

/* An id is never used again, so the runs above the highest are all that is new. */
static void add_new_runs(Store *store, Scope scope, Latest *latest)
{
    sqlite3_stmt *row =
        sql_query(store, SELECT_RUNS "WHERE id > ? ORDER BY id", "i", latest->highest_id);
    while (sql_row(store, row)) {
        latest->highest_id = sqlite3_column_int64(row, ID);
        snprintf(latest->highest_uuid, sizeof latest->highest_uuid, "%s", sql_text(row, UUID));
        if (sqlite3_column_int(row, IS_RUNNING))
            APPEND(latest->unsettled.items, latest->unsettled.count, latest->highest_id);
        else
            offer(latest, scope, row);
    }
}

static bool offer_by_id(Store *store, Scope scope, Latest *latest, int64_t id)
{
    bool is_latest = false;
    sqlite3_stmt *row = sql_query(store, SELECT_RUNS "WHERE id = ?", "i", id);
    while (sql_row(store, row))
        is_latest = offer(latest, scope, row);
    return is_latest;
}

static bool settle(Store *store, Scope scope, Latest *latest, Error *error)
{
    size_t kept = 0;
    latest->running.count = 0;
    for (size_t i = 0; i < latest->unsettled.count; i++) {
        const int64_t id = latest->unsettled.items[i];
        Run run;
        if (!load_record(store, id, &run, error))
            return false;
        if (run.recording.ended == ENDED_RUNNING)
            APPEND(latest->running.items, latest->running.count, id);
        if (run.recording.ended == ENDED_RUNNING ||
            (offer_by_id(store, scope, latest, id) && run.recording.ended == ENDED_LOST))
            latest->unsettled.items[kept++] = id;
        run_free(&run);
    }
    latest->unsettled.count = kept;
    return sql_check(store, error);
}

/* A new run may change which branch is the default, and then every run must be looked at again. */
static bool update_default_branches(Store *store, Latest *latest, Error *error)
{
    if (!sql_run(store, "SELECT 1 FROM runs WHERE id > ? LIMIT 1", "i", latest->highest_id))
        return sql_check(store, error);
    Strings branches = {0};
    const bool ok = store_list_default_branches(store, &branches, error);
    bool same = branches.count == latest->default_branches.count;
    for (size_t i = 0; same && i < branches.count; i++)
        same = strings_have(&latest->default_branches, branches.items[i]);
    if (!same)
        latest_free(latest);
    strings_free(&latest->default_branches);
    latest->default_branches = branches;
    return ok;
}

bool latest_update(Store *store, const char *branch, Latest *latest, Error *error)
{
    const Scope scope = {branch};
    if (!still_holds(store, latest))
        latest_free(latest);
    sql_script(store, "SAVEPOINT latest"); /* so that no run is added between these two steps */
    bool ok = update_default_branches(store, latest, error);
    add_new_runs(store, scope, latest);
    sqlite3_exec(store->db, "RELEASE latest", NULL, NULL, NULL);
    ok = ok && sql_check(store, error) && settle(store, scope, latest, error);
    if (!ok)
        latest_free(latest);
    return ok;
}

/* The recent runs' ids come from the index, so none of their rows is read. */
char *latest_fingerprint(Store *store, const LatestRun *run, Error *error)
{
    sqlite3_stmt *row = sql_query(
        store,
        "SELECT (SELECT uuid || ended || ifnull(seconds, '') || ifnull(" SQL_RETIRED ", '') "
        "FROM runs WHERE id = ?3) || ' ' || "
        "?4 || ' ' || total(id) || ' ' || total(id * EXISTS (SELECT 1 FROM facts WHERE run = id "
        "AND kind = 'lineage' AND key = '" LINEAGE_ACCEPTED "')) "
        "FROM (SELECT ?3 AS id UNION ALL SELECT * FROM (SELECT id FROM runs WHERE name = ?1 "
        "AND variant IS ?2 ORDER BY started DESC LIMIT " RECENT_RUNS "))",
        "ttii", run->name, run->variant, run->id, run->latecomers);
    Text fingerprint = {0};
    while (sql_row(store, row))
        text_add(&fingerprint, sql_text(row, 0) ? sql_text(row, 0) : "deleted");
    if (sql_check(store, error))
        return text_take(&fingerprint);
    text_free(&fingerprint);
    return NULL;
}

bool latest_load_samples(Store *store, int64_t id, int64_t most, Samples *samples, Error *error)
{
    const int64_t last = sql_run(store, "SELECT max(tick) FROM samples WHERE run = ?", "i", id);
    return store_load_samples(store, id, MAX_OF(last + 1 - most, 0), most, samples, error);
}
