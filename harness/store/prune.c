#include "harness/store/sql.h"

#define OLDER "SELECT id FROM runs WHERE " SQL_END " <= ?"

bool store_list_older(Store *store, double before, RunIds *ids, Error *error)
{
    sql_ids_of(store, sql_query(store, OLDER, "d", before), ids);
    return sql_check(store, error);
}

bool store_delete_runs(Store *store, const RunIds *ids, Error *error)
{
    /* Only here, for the cascade: checking the key of every new sample would slow an import. */
    sql_script(store, "PRAGMA foreign_keys = ON");
    if (!store_begin(store, error))
        return false;
    for (size_t i = 0; i < ids->count; i++)
        sql_run(store, "DELETE FROM runs WHERE id = ?", "i", ids->items[i]);
    if (!store_end(store, true, error))
        return false;
    sql_script(store, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    return sql_check(store, error) ||
           error_prefix(error, "the runs are deleted, but their space is not yet given back: ");
}
