#include "harness/store/schema.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/store/flatten.h"
#include "harness/store/sql.h"

enum { APPLICATION_ID = 0x736F616B }; /* "soak" */

#define OF_RUN "run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE"

/* Entry N takes a database from version N to N + 1. A released entry never changes. To what
 * holds runs, an entry only adds tables and columns, so that an older file can be read as it is. */
static const char *const MIGRATIONS[] = {
    "CREATE TABLE runs ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, uuid TEXT NOT NULL UNIQUE, batch INTEGER NOT NULL,"
    "  name TEXT NOT NULL, variant TEXT, command TEXT, started REAL NOT NULL, seconds REAL,"
    "  cpu_seconds REAL, steps REAL, ceiling REAL, untimed INTEGER NOT NULL, ended TEXT NOT NULL,"
    "  exit_code INTEGER, signal INTEGER, verdict TEXT, expect TEXT, expect_ended TEXT,"
    "  recorder TEXT, output TEXT);"
    "CREATE INDEX runs_by_name ON runs (name, variant, started);"
    "CREATE TABLE facts (" OF_RUN ", kind TEXT NOT NULL, key TEXT NOT NULL, position INTEGER,"
    "  value TEXT NOT NULL, PRIMARY KEY (run, kind, key)) WITHOUT ROWID;"
    "CREATE TABLE phases (" OF_RUN ", position INTEGER NOT NULL, name TEXT NOT NULL,"
    "  second REAL NOT NULL, PRIMARY KEY (run, position)) WITHOUT ROWID;"
    "CREATE TABLE series (" OF_RUN ", position INTEGER NOT NULL, name TEXT NOT NULL,"
    "  process TEXT, maximum REAL, verdict TEXT, shape TEXT, reason TEXT,"
    "  PRIMARY KEY (run, position)) WITHOUT ROWID;"
    "CREATE TABLE figures (" OF_RUN ", position INTEGER NOT NULL, name TEXT NOT NULL,"
    "  value REAL NOT NULL, PRIMARY KEY (run, position, name)) WITHOUT ROWID;"
    "CREATE TABLE samples (" OF_RUN ", tick INTEGER NOT NULL, bank INTEGER NOT NULL,"
    "  second REAL NOT NULL, step REAL, v0 REAL, v1 REAL, v2 REAL, v3 REAL, v4 REAL, v5 REAL,"
    "  v6 REAL, v7 REAL, v8 REAL, v9 REAL, v10 REAL, v11 REAL, v12 REAL, v13 REAL, v14 REAL,"
    "  v15 REAL, PRIMARY KEY (run, tick, bank)) WITHOUT ROWID;"
    "CREATE TABLE sites (" OF_RUN ", position INTEGER NOT NULL, per_second REAL, per_step REAL,"
    "  live_bytes REAL, share REAL, PRIMARY KEY (run, position)) WITHOUT ROWID;"
    "CREATE TABLE frames (" OF_RUN ", site INTEGER NOT NULL, depth INTEGER NOT NULL, function TEXT,"
    "  file TEXT, module TEXT, line INTEGER, offset INTEGER, PRIMARY KEY (run, site, depth)) "
    "WITHOUT ROWID;"
    "CREATE TABLE deliveries (" OF_RUN ", destination TEXT NOT NULL, token_file TEXT, ca_file TEXT,"
    "  next_tick INTEGER NOT NULL, unanswered INTEGER NOT NULL, done INTEGER NOT NULL,"
    "  PRIMARY KEY (run, destination)) WITHOUT ROWID;"
    "CREATE VIEW readings AS SELECT * FROM (SELECT samples.run, name AS series, second, step,"
    "  CASE position % 16 WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 WHEN 3 THEN v3"
    "  WHEN 4 THEN v4 WHEN 5 THEN v5 WHEN 6 THEN v6 WHEN 7 THEN v7 WHEN 8 THEN v8 WHEN 9 THEN v9"
    "  WHEN 10 THEN v10 WHEN 11 THEN v11 WHEN 12 THEN v12 WHEN 13 THEN v13 WHEN 14 THEN v14"
    "  ELSE v15 END AS value"
    "  FROM series JOIN samples ON samples.run = series.run AND bank = position / 16)"
    "  WHERE value IS NOT NULL;",

    "ALTER TABLE runs ADD format INTEGER NOT NULL DEFAULT 1;" /* that it was recorded in */
    "ALTER TABLE runs ADD failure TEXT;"
    "ALTER TABLE runs ADD failure_code INTEGER;"
    "ALTER TABLE runs ADD failure_signal INTEGER;"
    "ALTER TABLE runs ADD runtime TEXT;"
    "ALTER TABLE runs ADD cause TEXT;"
    "ALTER TABLE runs ADD expects_steps INTEGER;"
    "ALTER TABLE series ADD built_in INTEGER;"
    "ALTER TABLE series ADD unit TEXT;"
    "ALTER TABLE series ADD owner TEXT;"
    "ALTER TABLE series ADD role TEXT;"
    "ALTER TABLE series ADD rule TEXT;"
    "ALTER TABLE series ADD restarts INTEGER;"
    "CREATE TABLE notices (" OF_RUN ", position INTEGER NOT NULL, kind TEXT NOT NULL, number REAL,"
    "  text TEXT, seconds REAL, share REAL, PRIMARY KEY (run, position)) WITHOUT ROWID;"
    "ALTER TABLE sites ADD lead INTEGER;"
    "ALTER TABLE sites ADD kind TEXT;"
    "ALTER TABLE sites ADD count REAL;"
    "ALTER TABLE sites ADD what TEXT;"
    "ALTER TABLE frames ADD language TEXT;"
    "ALTER TABLE frames ADD folded INTEGER;",

    "ALTER TABLE runs ADD workload TEXT;"
    "ALTER TABLE runs ADD duration REAL;"
    "ALTER TABLE runs ADD awaits_ready INTEGER;"
    "ALTER TABLE runs ADD has_load INTEGER;"
    "ALTER TABLE runs ADD has_teardown INTEGER;"
    "ALTER TABLE runs ADD asks_heap INTEGER;"
    "ALTER TABLE runs ADD asks_sites INTEGER;"
    "ALTER TABLE runs ADD announced_steps REAL;"
    "ALTER TABLE runs ADD shortfall TEXT;"
    "ALTER TABLE runs ADD life_fates TEXT;"
    "ALTER TABLE runs ADD light_heap INTEGER;"
    "CREATE TABLE coverage (" OF_RUN ", position INTEGER NOT NULL, process TEXT, runtime TEXT,"
    "  from_second REAL, to_second REAL, reason TEXT, PRIMARY KEY (run, position)) WITHOUT ROWID;"
    "ALTER TABLE notices ADD end_seconds REAL;"
    "ALTER TABLE frames ADD origin TEXT;"
    "CREATE TABLE holders (" OF_RUN ", position INTEGER NOT NULL, type TEXT, language TEXT,"
    "  kind TEXT, is_guess INTEGER, items_per_second REAL, per_second REAL, retained_bytes REAL,"
    "  share REAL, PRIMARY KEY (run, position)) WITHOUT ROWID;"
    "CREATE TABLE holder_steps (" OF_RUN ", holder INTEGER NOT NULL, depth INTEGER NOT NULL,"
    "  name TEXT NOT NULL, PRIMARY KEY (run, holder, depth)) WITHOUT ROWID;"
    "CREATE TABLE holder_sites (" OF_RUN ", holder INTEGER NOT NULL, position INTEGER NOT NULL,"
    "  site INTEGER NOT NULL, PRIMARY KEY (run, holder, position)) WITHOUT ROWID;"
    "UPDATE OR REPLACE deliveries SET destination = 'influx' || substr(destination, 8)"
    "  WHERE destination LIKE 'influx3=%';",
};
_Static_assert(COUNT_OF(MIGRATIONS) == LATEST_FORMAT, "each format has one entry");

static bool read_version(Store *store, int64_t *version, Error *error)
{
    /* One statement, so that all three come from one moment. */
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT application_id, user_version, (SELECT count(*) FROM "
                                  "sqlite_master) FROM pragma_application_id, pragma_user_version",
                                  "");
    bool ours = false;
    while (sql_row(store, row)) {
        const int64_t application = sqlite3_column_int64(row, 0);
        *version = sqlite3_column_int64(row, 1);
        const bool blank = !application && !*version && !sqlite3_column_int64(row, 2);
        ours = blank || (application == APPLICATION_ID && *version > 0);
    }
    if (!sql_check(store, error))
        return false;
    if (!ours)
        return error_input(error,
                           "%s is another program's database, and is left as it is. "
                           "Name another file with --db.",
                           store->path);
    if (*version > LATEST_FORMAT)
        return error_input(error,
                           "%s was written by a newer soak (format %lld; this one reads up "
                           "to %lld). Upgrade soak, or name another file with --db.",
                           store->path, (long long)*version, (long long)LATEST_FORMAT);
    return true;
}

static void run_migrations(Store *store, int64_t from_version)
{
    Text script = {0};
    for (int64_t version = from_version; version < LATEST_FORMAT; version++)
        text_add(&script, MIGRATIONS[version]);
    char *flat = from_version ? NULL : flatten_schema(script.data);
    if (script.length)
        sql_script(store, flat ? flat : script.data);
    free(flat);
    text_free(&script);
}

static bool migrate(Store *store, Error *error)
{
    int64_t version = 0;
    if (!store_begin(store, error))
        return false;
    /* Read again under the lock: another soak may have got there first. */
    const bool ok = read_version(store, &version, error);
    if (ok)
        run_migrations(store, version);
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %lld",
             APPLICATION_ID, (long long)LATEST_FORMAT);
    if (ok)
        sql_script(store, stamp);
    return store_end(store, ok, error);
}

bool schema_prepare(Store *store, StoreMode mode, Error *error)
{
    int64_t version = 0;
    if (!read_version(store, &version, error))
        return false;
    if (!version && mode != STORE_CREATE)
        return error_input(error, "%s holds no runs yet. Make one: soak run handle-wrap --quick",
                           store->path);
    return mode == STORE_READ || version == LATEST_FORMAT || migrate(store, error);
}
