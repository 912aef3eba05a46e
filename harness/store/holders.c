#include "harness/store/holders.h"

#include "base/memory.h"
#include "harness/store/sql.h"

void store_save_holders(Store *store, const Run *run)
{
    sql_run(store, "DELETE FROM holders WHERE run = ?", "i", run->id);
    sql_run(store, "DELETE FROM holder_steps WHERE run = ?", "i", run->id);
    sql_run(store, "DELETE FROM holder_sites WHERE run = ?", "i", run->id);
    for (size_t i = 0; i < run->analysis.holders.count; i++) {
        const Holder *holder = &run->analysis.holders.items[i];
        sql_run(store, "INSERT INTO holders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "iitttidddd",
                run->id, (int64_t)i, holder->type, LANGUAGE_NAMES[holder->language],
                HOLDER_KIND_NAMES[holder->kind], (int64_t)holder->is_guess,
                holder->items_per_second, holder->per_second, holder->retained_bytes,
                holder->share);
        for (size_t depth = 0; depth < holder->path.count; depth++)
            sql_run(store, "INSERT INTO holder_steps VALUES (?, ?, ?, ?)", "iiit", run->id,
                    (int64_t)i, (int64_t)depth, holder->path.items[depth]);
        for (size_t j = 0; j < holder->site_count; j++)
            sql_run(store, "INSERT INTO holder_sites VALUES (?, ?, ?, ?)", "iiii", run->id,
                    (int64_t)i, (int64_t)j, (int64_t)holder->sites[j]);
    }
}

void store_load_holders(Store *store, Run *run)
{
    Holders *holders = &run->analysis.holders;
    sqlite3_stmt *row =
        sql_query(store, "SELECT * FROM holders WHERE run = ? ORDER BY position", "i", run->id);
    while (sql_row(store, row))
        APPEND(holders->items, holders->count,
               (Holder){{0},
                        string_copy(sql_text(row, 2)),
                        name_index(LANGUAGE_NAMES, LANGUAGE_COUNT, sql_text(row, 3)),
                        name_index(HOLDER_KIND_NAMES, HOLDER_KINDS, sql_text(row, 4)),
                        sqlite3_column_int(row, 5) != 0,
                        sql_number(row, 6),
                        sql_number(row, 7),
                        sql_number(row, 8),
                        sql_number(row, 9)});
    if (!holders->count)
        return;
    row = sql_query(store,
                    "SELECT holder, name FROM holder_steps WHERE run = ? ORDER BY holder, depth",
                    "i", run->id);
    while (sql_row(store, row)) {
        const size_t position = (size_t)sqlite3_column_int64(row, 0);
        if (position < holders->count)
            strings_add(&holders->items[position].path, sql_text(row, 1));
    }
    row = sql_query(store,
                    "SELECT holder, site FROM holder_sites WHERE run = ? ORDER BY holder, position",
                    "i", run->id);
    while (sql_row(store, row)) {
        const size_t position = (size_t)sqlite3_column_int64(row, 0),
                     site = (size_t)sqlite3_column_int64(row, 1);
        if (position < holders->count && site < run->analysis.sites.count)
            APPEND(holders->items[position].sites, holders->items[position].site_count, site);
    }
}
