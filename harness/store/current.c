#include "harness/store/current.h"

#include <math.h>

#include "base/memory.h"
#include "harness/store/identity.h"
#include "harness/store/load_run.h"
#include "harness/store/sql.h"

static const double DAY_SECONDS = 86400;
/* A scenario is overdue after this many times the longest of its recent pauses, or of a day. That
 * is measured against the newest run, so a database reads the same on any day. */
static const double OVERDUE_PAUSES = 1.5;
enum { RECENT_PAUSES = 7 };

#define LINEAGE_COLUMNS SQL_BRANCH ", " SQL_LINEAGE(LINEAGE_BASELINE)
#define TITLE "(name || ifnull('/' || variant, ''))"
/* Both queries begin with these columns. */
enum { ID, NAME, VARIANT, BRANCH, BASELINE, WHEN, END, IS_RUNNING, IS_RETIRED };

typedef struct {
    char *name, *variant;
    int64_t id; /* of its latest run that is over, or 0 */
    double began, ended;
    double pauses[RECENT_PAUSES]; /* from one run's start to the next one's, as a ring */
    size_t pause_count;
    bool is_retired, is_running;
    int64_t suite; /* the first run of the last suite that never reached it, or 0 */
} ScenarioState;

typedef struct {
    Store *store;
    Scope scope;
    Strings default_branches;
    ScenarioState *scenarios;
    size_t count;
    RunIds running;
    double newest;
} ScenarioSurvey;

static bool is_in_scope(const ScenarioSurvey *survey, sqlite3_stmt *row)
{
    return scope_covers(survey->scope, &survey->default_branches, sql_text(row, BRANCH),
                        sql_text(row, BASELINE));
}

static ScenarioState *scenario_of(ScenarioSurvey *survey, sqlite3_stmt *row)
{
    const char *name = sql_text(row, NAME), *variant = sql_text(row, VARIANT);
    for (size_t i = 0; i < survey->count; i++)
        if (string_equal(survey->scenarios[i].name, name) &&
            string_equal(survey->scenarios[i].variant, variant))
            return &survey->scenarios[i];
    APPEND(survey->scenarios, survey->count,
           (ScenarioState){string_copy(name), string_copy(variant), .began = -INFINITY});
    return &survey->scenarios[survey->count - 1];
}

/* The recorder of a run that is stored as running may have died. */
static bool find_whether_running(Store *store, int64_t id, bool *is_running, Error *error)
{
    Run run;
    if (!load_record(store, id, &run, error))
        return false;
    *is_running = run.recording.ended == ENDED_RUNNING;
    run_free(&run);
    return true;
}

static bool note_run(ScenarioSurvey *survey, sqlite3_stmt *row, Error *error)
{
    const int64_t id = sqlite3_column_int64(row, ID);
    bool is_running = sqlite3_column_int(row, IS_RUNNING);
    if (is_running && !find_whether_running(survey->store, id, &is_running, error))
        return false;
    ScenarioState *scenario = scenario_of(survey, row);
    survey->newest = fmax(survey->newest, sql_number(row, WHEN));
    if (is_running) {
        APPEND(survey->running.items, survey->running.count, id);
        scenario->is_running = true;
        return true;
    }
    if (scenario->id)
        scenario->pauses[scenario->pause_count++ % RECENT_PAUSES] =
            sql_number(row, WHEN) - scenario->began;
    scenario->id = id;
    scenario->began = sql_number(row, WHEN);
    scenario->ended = sql_number(row, END);
    scenario->is_retired = sqlite3_column_int(row, IS_RETIRED);
    return true;
}

static bool survey_runs(ScenarioSurvey *survey, Error *error)
{
    sqlite3_stmt *row =
        sql_query(survey->store,
                  "SELECT id, name, variant, " LINEAGE_COLUMNS ", " SQL_WHEN ", " SQL_END ", "
                  "ended = 'running', " SQL_RETIRED " NOT NULL FROM runs ORDER BY 6, id",
                  "");
    bool ok = true;
    while (sql_row(survey->store, row))
        ok = ok && (!is_in_scope(survey, row) || note_run(survey, row, error));
    return ok && sql_check(survey->store, error);
}

static bool survey_suites(ScenarioSurvey *survey, Error *error)
{
    sqlite3_stmt *row =
        sql_query(survey->store,
                  "SELECT id, plan.value, nullif(substr(plan.key, length(plan.value) + 2), "
                  "''), " LINEAGE_COLUMNS ", " SQL_WHEN
                  " FROM runs CROSS JOIN facts AS plan ON plan.run = id AND plan.kind = 'suite' "
                  "ORDER BY 6, id, plan.position",
                  "");
    while (sql_row(survey->store, row)) {
        ScenarioState *scenario = is_in_scope(survey, row) ? scenario_of(survey, row) : NULL;
        if (scenario && scenario->began < sql_number(row, WHEN))
            scenario->suite = sqlite3_column_int64(row, ID);
    }
    return sql_check(survey->store, error);
}

static bool is_overdue(const ScenarioSurvey *survey, const ScenarioState *scenario)
{
    double pause = DAY_SECONDS;
    for (size_t i = 0; i < RECENT_PAUSES; i++)
        pause = fmax(pause, scenario->pauses[i]);
    return survey->newest - scenario->ended > OVERDUE_PAUSES * pause;
}

/* A soak on another machine shows only in the runs that it is recording. */
static bool is_suite_going(const ScenarioSurvey *survey, const Run *first)
{
    bool is_going = identity_is_of_another_live_soak(first);
    for (size_t i = 0; !is_going && i < survey->running.count; i++)
        is_going = sql_run(survey->store, "SELECT 1 FROM runs WHERE id = ? AND recorder = ?", "it",
                           survey->running.items[i], first->recording.recorder);
    return is_going;
}

static Run stand_in_for(const ScenarioState *scenario, const Run *first_of_suite)
{
    Run run = run_empty();
    run.plan.name = string_copy(scenario->name);
    run.plan.variant = string_copy(scenario->variant);
    run.recording.started = first_of_suite->recording.started;
    run.recording.seconds = 0;
    run.recording.ended = ENDED_SKIPPED;
    return run;
}

static bool add_scenario(const ScenarioSurvey *survey, const ScenarioState *scenario,
                         bool with_samples, Runs *runs, Error *error)
{
    Run suite = run_empty();
    if (scenario->suite && !store_load_run(survey->store, scenario->suite, &suite, error))
        return false;
    const bool is_awaited = scenario->is_running || (suite.id && is_suite_going(survey, &suite));
    const Absence absence = is_awaited                     ? ABSENCE_NONE
                            : suite.id                     ? ABSENCE_NOT_REACHED
                            : is_overdue(survey, scenario) ? ABSENCE_OVERDUE
                                                           : ABSENCE_NONE;
    const bool has_run = scenario->id && (!scenario->is_retired || absence == ABSENCE_NOT_REACHED);
    Run run;
    const bool ok = !has_run || load_run(survey->store, scenario->id, with_samples, &run, error);
    if (ok && (has_run || absence == ABSENCE_NOT_REACHED)) {
        APPEND(runs->items, runs->count, has_run ? run : stand_in_for(scenario, &suite));
        runs->items[runs->count - 1].absence = absence;
    }
    run_free(&suite);
    return ok;
}

static bool load_scope(Store *store, Scope scope, bool with_samples, Runs *runs, Error *error)
{
    ScenarioSurvey survey = {store, scope};
    bool ok = store_list_default_branches(store, &survey.default_branches, error) &&
              survey_runs(&survey, error) && survey_suites(&survey, error);
    for (size_t i = 0; i < survey.count; i++) {
        ok = ok && add_scenario(&survey, &survey.scenarios[i], with_samples, runs, error);
        free(survey.scenarios[i].name);
        free(survey.scenarios[i].variant);
    }
    ok = ok && load_runs(store, &survey.running, with_samples, runs, error) &&
         sql_check(store, error);
    free(survey.scenarios);
    free(survey.running.items);
    strings_free(&survey.default_branches);
    return ok;
}

bool current_load(Store *store, Scope scope, bool with_samples, Runs *runs, Error *error)
{
    const size_t before = runs->count;
    if (!load_scope(store, scope, with_samples, runs, error))
        return false;
    if (runs->count > before || scope.branch || scope.baseline)
        return true;
    int64_t id = 0;
    Run last = run_empty();
    const bool ok = store_find_last_added(store, NULL, NULL, &id, error) &&
                    (!id || store_load_run(store, id, &last, error)) &&
                    load_scope(store, (Scope){run_branch(&last), run_baseline(&last)}, with_samples,
                               runs, error);
    run_free(&last);
    return ok;
}

bool current_retire(Store *store, const char *reference, Strings *titles, Error *error)
{
    Suggestion suggestion = {.typed = reference};
    const size_t before = titles->count;
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT name, " TITLE " FROM runs "
                                  "UNION SELECT value, key FROM facts WHERE kind = 'suite'",
                                  "");
    while (sql_row(store, row)) {
        suggestion_offer(&suggestion, sql_text(row, 1));
        if (string_equal(sql_text(row, 0), reference) || string_equal(sql_text(row, 1), reference))
            strings_add(titles, sql_text(row, 1));
    }
    sql_run(store,
            "REPLACE INTO facts SELECT id, 'lineage', '" LINEAGE_RETIRED "', NULL, 'yes' "
            "FROM runs WHERE ? IN (name, " TITLE ")",
            "t", reference);
    sql_run(store, "DELETE FROM facts WHERE kind = 'suite' AND ? IN (key, value)", "t", reference);
    if (!sql_check(store, error))
        return false;
    if (titles->count > before)
        return true;
    error_set(error, ERROR_INPUT, "%s has no scenario '%s'.", store->path, reference);
    return suggestion_give(&suggestion, error);
}
