#include "harness/store/branches.h"

#include "harness/store/sql.h"

#define WITH_NIGHTS                                                                                \
    "WITH nights AS (SELECT id, name, " SQL_BRANCH " AS branch FROM runs "                         \
    "WHERE " SQL_LINEAGE(LINEAGE_BASELINE) " IS NULL) "

/* The first query that finds any branch decides. The busiest branch is no default if its scenarios
 * run more often with no branch at all. */
static const char *const DEFAULT_BRANCH_QUERIES[] = {
    WITH_NIGHTS "SELECT DISTINCT branch FROM nights "
                "WHERE branch = " SQL_LINEAGE(LINEAGE_DEFAULT_BRANCH),
    WITH_NIGHTS "SELECT DISTINCT branch FROM nights WHERE branch IN ('main', 'master', 'trunk')",
    WITH_NIGHTS ", busiest AS (SELECT branch, count(*) AS total FROM nights WHERE branch NOT NULL "
                "GROUP BY branch ORDER BY total DESC, min(id) LIMIT 1) "
                "SELECT branch FROM busiest WHERE total > (SELECT count(*) FROM nights "
                "WHERE branch IS NULL AND name IN (SELECT name FROM nights JOIN busiest "
                "USING (branch)))",
    NULL};

static bool is_default(const Strings *default_branches, const char *branch)
{
    return !branch || strings_have(default_branches, branch);
}

/* A fork's pull request may come from a branch with its target's name. */
bool scope_covers(Scope scope, const Strings *default_branches, const char *branch,
                  const char *baseline)
{
    if (scope.baseline)
        return string_equal(branch, scope.branch) && string_equal(baseline, scope.baseline);
    if (is_default(default_branches, scope.branch))
        return !baseline && is_default(default_branches, branch);
    return string_equal(branch, scope.branch) && !string_equal(baseline, branch);
}

bool store_list_default_branches(Store *store, Strings *branches, Error *error)
{
    for (const char *const *sql = DEFAULT_BRANCH_QUERIES; *sql && !branches->count; sql++) {
        sqlite3_stmt *row = sql_query(store, *sql, "");
        while (sql_row(store, row))
            strings_add(branches, sql_text(row, 0));
    }
    return sql_check(store, error);
}

bool store_find_last_added(Store *store, const char *branch, const char *baseline, int64_t *id,
                           Error *error)
{
    *id = sql_run(store,
                  "SELECT id FROM runs ORDER BY ?1 NOT NULL AND " SQL_BRANCH " IS ?1 "
                  "AND " SQL_LINEAGE(LINEAGE_BASELINE) " IS ?2 DESC, id DESC LIMIT 1",
                  "tt", branch, baseline);
    return sql_check(store, error);
}
