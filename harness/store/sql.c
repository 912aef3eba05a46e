#include "harness/store/sql.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

void sql_note(Store *store, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE || store->failure)
        return;
    store->failure = result;
    snprintf(store->failure_text, sizeof store->failure_text, "%s", sqlite3_errmsg(store->db));
}

sqlite3_stmt *sql_query(Store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = NULL;
    if (!store->failure)
        sql_note(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL));
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; statement && types[i]; i++) {
        if (types[i] == 'i')
            sqlite3_bind_int64(statement, i + 1, va_arg(arguments, int64_t));
        else if (types[i] == 'd')
            sqlite3_bind_double(statement, i + 1, va_arg(arguments, double));
        else
            sql_note(store, sqlite3_bind_text(statement, i + 1, va_arg(arguments, const char *), -1,
                                              SQLITE_STATIC));
    }
    va_end(arguments);
    return statement;
}

bool sql_row(Store *store, sqlite3_stmt *statement)
{
    const int result = statement && !store->failure ? sqlite3_step(statement) : SQLITE_DONE;
    if (result == SQLITE_ROW)
        return true;
    sql_note(store, result);
    sqlite3_finalize(statement);
    return false;
}

int64_t sql_integer_of(Store *store, sqlite3_stmt *statement)
{
    int64_t value = 0;
    while (sql_row(store, statement))
        value = sqlite3_column_int64(statement, 0);
    return value;
}

void sql_ids_of(Store *store, sqlite3_stmt *statement, RunIds *ids)
{
    while (sql_row(store, statement))
        APPEND(ids->items, ids->count, sqlite3_column_int64(statement, 0));
}

void sql_script(Store *store, const char *sql)
{
    if (!store->failure)
        sql_note(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

static const char *remedy_for(int failure)
{
    switch (failure & 0xFF) {
    case SQLITE_BUSY:
        return "Another program holds its lock; end that, or use another --db.";
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return "Free some disk space, or put --db on another disk.";
    case SQLITE_CORRUPT:
        return "It is left as it is. The sqlite3 shell's .recover may save it.";
    case SQLITE_NOTADB:
        return "It is left as it is. Name another file with --db.";
    default:
        return "Check the path and its permissions, or name another with --db.";
    }
}

bool sql_check(Store *store, Error *error)
{
    const int failure = store->failure, primary = failure & 0xFF;
    store->failure = 0;
    if (!failure)
        return true;
    const bool bad_file = primary == SQLITE_NOTADB || primary == SQLITE_CORRUPT;
    return error_set(error, bad_file ? ERROR_INPUT : ERROR_SYSTEM,
                     "cannot use the database %s: %s. %s", store->path, store->failure_text,
                     remedy_for(failure));
}

double sql_number(sqlite3_stmt *row, int column)
{
    const bool absent = sqlite3_column_type(row, column) == SQLITE_NULL;
    return absent ? (double)NAN : sqlite3_column_double(row, column);
}

const char *sql_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}
