/* A database in WAL mode is three files: itself, a log of the latest commits ("-wal") and an index
 * of the log ("-shm"). SQLite makes the last two even to read, and the last connection to close
 * folds the log into the database. A reader must do without either where it cannot or should not.
 */
#include "harness/store/connect.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/store/sql.h"
#include "harness/store/stamp.h"
#include "os/file.h"

static void open_uri(Store *store, int flags, const char *parameters)
{
    Text uri = {0};
    char *path = os_path_absolute(store->path);
    /* A drive's letter comes after a slash too. */
    text_add(&uri, *path == '/' ? "file://" : *path && path[1] == ':' ? "file:///" : "file:./");
    for (const char *c = path; *c; c++)
        text_printf(&uri, strchr("%?#", *c) ? "%%%02X" : "%c", *c);
    free(path);
    text_add(&uri, parameters);
    flags |= SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    sql_note(store, sqlite3_open_v2(uri.data, &store->db, flags, NULL));
    text_free(&uri);
    store_set_patience(store, STORE_USUAL_PATIENCE_SECONDS);
}

void connect_writer(Store *store, bool may_create)
{
    open_uri(store, SQLITE_OPEN_READWRITE | (may_create ? SQLITE_OPEN_CREATE : 0), "");
    sql_script(store, "PRAGMA cache_size = -256");
}

/* Ends with a first read, which is what opens the log and its index. */
static void begin_reading(Store *store)
{
    sql_script(store, "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY;"
                      "PRAGMA cache_size = -256; PRAGMA schema_version");
}

/* Through SQLite's own descriptor, since closing another would drop this process's locks. */
static bool uses_log(sqlite3 *db)
{
    enum { READ_VERSION_OFFSET = 19, READ_VERSION_WAL = 2 };
    sqlite3_file *file = NULL;
    unsigned char version = 0;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (file && file->pMethods)
        file->pMethods->xRead(file, &version, 1, READ_VERSION_OFFSET);
    return version == READ_VERSION_WAL;
}

/* A reader of a read-only file could not remove the log and index that it made, and they would lock
 * the file's owner out. */
static bool would_strand_files(sqlite3 *db)
{
    return sqlite3_db_readonly(db, "main") == 1 &&
           !(stamp_of(db, "-wal").exists && stamp_of(db, "-shm").exists);
}

static bool is_for_want_of_writing(int failure)
{
    const int primary = failure & 0xFF;
    return primary == SQLITE_READONLY || primary == SQLITE_CANTOPEN || primary == SQLITE_FULL ||
           primary == SQLITE_IOERR;
}

/* A writer would have made the index, so there is none now. One may still come, unseen by a
 * connection that takes no locks: `sql_check` compares the stamps. */
static void reconnect_without_locks(Store *store)
{
    const FileStamp file = stamp_of(store->db, ""), log = stamp_of(store->db, "-wal");
    connect_end(store);
    store->failure = 0;
    store->is_unlocked = true;
    store->file_stamp = file;
    store->log_stamp = log;
    char *no_locks = string_printf("?vfs=%s-none", sqlite3_vfs_find(NULL)->zName);
    /* An immutable file's log is ignored. An exclusive connection keeps the index in memory. */
    open_uri(store, SQLITE_OPEN_READONLY, log.bytes ? no_locks : "?immutable=1");
    free(no_locks);
    connect_keep_log(store);
    sql_script(store, "PRAGMA locking_mode = EXCLUSIVE");
    begin_reading(store);
}

void connect_reader(Store *store)
{
    store->is_reader = true;
    /* Only a connection that may write removes the empty log and index that it has made. */
    open_uri(store, SQLITE_OPEN_READWRITE, "");
    if (store->failure)
        return;
    const bool has_log = uses_log(store->db);
    if (has_log && would_strand_files(store->db)) {
        reconnect_without_locks(store);
        return;
    }
    begin_reading(store);
    if (has_log && is_for_want_of_writing(store->failure))
        reconnect_without_locks(store);
}

void connect_keep_log(Store *store)
{
    if (store->db && stamp_of(store->db, "-wal").bytes)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

void connect_end(Store *store)
{
    if (store->is_reader)
        connect_keep_log(store);
    sqlite3_close(store->db);
    store->db = NULL;
}
