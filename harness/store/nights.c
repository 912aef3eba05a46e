#include "harness/store/nights.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/store/sql.h"

#define MACHINE SQL_FACT("environment", "system") ", " SQL_FACT("environment", "device")

bool store_list_nights(Store *store, const Run *run, StoredNights *nights, Error *error)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT id, " SQL_BRANCH ", " MACHINE
                                  " FROM runs WHERE name = ? AND variant IS ? "
                                  "ORDER BY " SQL_WHEN ", id",
                                  "tt", run->plan.name, run->plan.variant);
    while (sql_row(store, row)) {
        const char *system = sql_text(row, 2);
        APPEND(
            nights->items, nights->count,
            (StoredNight){sqlite3_column_int64(row, 0), string_copy(sql_text(row, 1)),
                          system ? string_printf("%.*s", (int)strcspn(system, " "), system) : NULL,
                          string_copy(sql_text(row, 3))});
    }
    return sql_check(store, error);
}

void stored_nights_free(StoredNights *nights)
{
    for (size_t i = 0; i < nights->count; i++) {
        free(nights->items[i].branch);
        free(nights->items[i].system);
        free(nights->items[i].device);
    }
    free(nights->items);
    *nights = (StoredNights){0};
}

bool store_accept(Store *store, const RunIds *ids, Error *error)
{
    if (!store_begin(store, error))
        return false;
    for (size_t i = 0; i < ids->count; i++)
        sql_run(store,
                "REPLACE INTO facts VALUES (?, 'lineage', '" LINEAGE_ACCEPTED "', NULL, 'yes')",
                "i", ids->items[i]);
    return store_end(store, sql_check(store, error), error);
}
