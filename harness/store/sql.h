/* For this folder only: the connection, and statements that bind their arguments by a format. */
#pragma once

#include <sqlite3.h>

#include "harness/store/deliveries.h"
#include "harness/store/stamp.h"

/* Runs are in the order in which they began; logs, in that in which they were imported. */
#define SQL_WHEN                                                                                   \
    "round(started + CASE WHEN ended = 'imported' AND NOT untimed THEN seconds ELSE 0 END, 3)"
#define SQL_END "started + CASE WHEN untimed THEN 0 ELSE seconds END"

/* Facts of the run whose `id` is in scope. A run of format 1 has its branch only as a tag. */
#define SQL_FACT(kind, key)                                                                        \
    "(SELECT value FROM facts WHERE run = id AND kind = '" kind "' AND key = '" key "')"
#define SQL_LINEAGE(key) SQL_FACT("lineage", key)
#define SQL_RETIRED SQL_LINEAGE(LINEAGE_RETIRED)
#define SQL_BRANCH "coalesce(" SQL_LINEAGE(LINEAGE_BRANCH) ", " SQL_FACT("tag", "branch") ")"

struct Store {
    sqlite3 *db;
    char *path;
    bool is_reader;
    bool is_unlocked;                              /* a reader that writers cannot see */
    FileStamp file_stamp, log_stamp;               /* from before an unlocked reader began */
    int64_t batch;                                 /* 0 until this connection has added a run */
    bool batch_is_new;                             /* it was chosen in the open transaction */
    const Deliveries *pending;                     /* for each new run, or NULL */
    sqlite3_stmt *insert_sample, *update_progress; /* kept, since every save runs them */
    int failure; /* the first result code that went wrong since `sql_check` */
    char failure_text[200];
};

/* A failure is remembered, and makes the later statements do nothing, so that a run of them needs
 * one `sql_check` at its end. `types` has a letter for each argument: i int64_t, d double (NAN is
 * NULL), t text. */
sqlite3_stmt *sql_query(Store *store, const char *sql, const char *types, ...);
/* Steps to the next row. At the end it finalizes the statement, so read every row. */
bool sql_row(Store *store, sqlite3_stmt *statement);
void sql_note(Store *store, int result);
void sql_script(Store *store, const char *sql);
bool sql_check(Store *store, Error *error);

#define sql_run(store, ...) sql_integer_of(store, sql_query(store, __VA_ARGS__))
/* The first column of the last row, or 0. */
int64_t sql_integer_of(Store *store, sqlite3_stmt *statement);
void sql_ids_of(Store *store, sqlite3_stmt *statement, RunIds *ids);

/* A later format adds its columns at the end, so in an older file they read as NULL. */
double sql_number(sqlite3_stmt *row, int column);    /* NAN for NULL */
const char *sql_text(sqlite3_stmt *row, int column); /* NULL for NULL */
