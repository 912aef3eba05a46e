#include "harness/store/just_ended.h"

#include "harness/store/sql.h"

bool store_list_just_ended(Store *store, double since, RunIds *ids, Error *error)
{
    const char *sql =
        "SELECT id FROM runs AS run WHERE ended != 'imported' AND started + seconds >= ? "
        "AND NOT EXISTS (SELECT 1 FROM runs WHERE name = run.name AND variant IS run.variant "
        "AND started > run.started + run.seconds) ORDER BY id";
    sql_ids_of(store, sql_query(store, sql, "d", since), ids);
    return sql_check(store, error);
}
