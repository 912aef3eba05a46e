/* Opening and closing the file. */
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/store/connect.h"
#include "harness/store/schema.h"
#include "harness/store/sql.h"
#include "os/file.h"

/* For upserts. */
#define OLDEST_SQLITE_NUMBER 3024000
#define NEEDS_SQLITE "soak needs SQLite 3.24 or later"
_Static_assert(SQLITE_VERSION_NUMBER >= OLDEST_SQLITE_NUMBER,
               NEEDS_SQLITE ", and this is " SQLITE_VERSION);

/* The library that is loaded may be older than the header that soak was built with. */
static bool check_library(Error *error)
{
    return sqlite3_libversion_number() >= OLDEST_SQLITE_NUMBER ||
           error_system(error, NEEDS_SQLITE ", and this is %s. Upgrade libsqlite3.",
                        sqlite3_libversion());
}

/* WAL needs all of a database's users to share one host's memory. */
static void choose_journal(Store *store)
{
    const bool networked = os_is_on_network(store->path);
    /* Changing the mode does not wait for other users as statements do. */
    enum { MOST_TRIES = 200, PAUSE_MILLISECONDS = 10 };
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        store->failure = 0;
        sql_script(store, networked ? "PRAGMA journal_mode = DELETE"
                                    : "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
        if ((store->failure & 0xFF) != SQLITE_BUSY)
            break;
        sqlite3_sleep(PAUSE_MILLISECONDS);
    }
}

/* Reading every page of a large file would delay each command, so those are checked as used. */
static bool check_soundness(Store *store, uint64_t bytes, Error *error)
{
    enum { LARGEST_CHECKED_BYTES = 64 << 20 };
    bool sound = true;
    sqlite3_stmt *row =
        bytes < LARGEST_CHECKED_BYTES ? sql_query(store, "PRAGMA quick_check(1)", "") : NULL;
    while (sql_row(store, row))
        sound = string_equal(sql_text(row, 0), "ok");
    if (!sound && !store->failure) {
        store->failure = SQLITE_CORRUPT;
        snprintf(store->failure_text, sizeof store->failure_text, "it is corrupt");
    }
    return sql_check(store, error);
}

static bool connect_to(Store *store, StoreMode mode, Error *error)
{
    const OsFileFacts file = os_file_facts(store->path);
    if (file.kind == OS_ABSENT && mode != STORE_CREATE)
        return error_input(error,
                           "there is no database at %s. Name one with --db, or make one: "
                           "soak run handle-wrap --quick",
                           store->path);
    if (file.kind == OS_FOLDER)
        return error_input(error, "%s is a folder. Give --db a file's name.", store->path);

    if (mode == STORE_READ)
        connect_reader(store);
    else
        connect_writer(store, mode == STORE_CREATE);
    if (mode != STORE_READ && !check_soundness(store, file.bytes, error))
        return false;
    if (!schema_prepare(store, mode, error))
        return false;
    if (mode != STORE_READ)
        choose_journal(store);
    return sql_check(store, error);
}

static void release(Store *store)
{
    sqlite3_finalize(store->insert_sample);
    sqlite3_finalize(store->update_progress);
    connect_end(store);
    free(store->path);
    free(store);
}

bool store_open(Store **store, const char *path, StoreMode mode, Error *error)
{
    *store = memory_new(1, sizeof **store);
    (*store)->path = string_copy(path);
    if (check_library(error) && connect_to(*store, mode, error))
        return true;
    if (error->kind == ERROR_INPUT)
        connect_keep_log(*store);
    release(*store);
    *store = NULL;
    return false;
}

void store_close(Store *store)
{
    if (!store)
        return;
    /* If a reader closes last it leaves the log, so the file must be whole without it by then. */
    if (!store->is_reader)
        sqlite3_wal_checkpoint_v2(store->db, "main", SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    release(store);
}
