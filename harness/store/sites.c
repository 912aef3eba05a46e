#include "harness/store/sites.h"

#include "base/memory.h"
#include "base/text.h"
#include "harness/store/sql.h"

void store_save_sites(Store *store, const Run *run)
{
    sql_run(store, "DELETE FROM sites WHERE run = ?", "i", run->id);
    sql_run(store, "DELETE FROM frames WHERE run = ?", "i", run->id);
    for (size_t i = 0; i < run->analysis.sites.count; i++) {
        const Site *site = &run->analysis.sites.items[i];
        sql_run(store, "INSERT INTO sites VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "iidddditdt",
                run->id, (int64_t)i, site->per_second, site->per_step, site->live_bytes,
                site->share, (int64_t)site->lead, SITE_KIND_NAMES[site->kind], site->count,
                site->what);
        for (size_t depth = 0; depth < site->frame_count; depth++) {
            const Frame *frame = &site->frames[depth];
            sql_run(store, "INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    "iiitttiitit", run->id, (int64_t)i, (int64_t)depth, frame->function,
                    frame->file, frame->module, frame->line, (int64_t)frame->offset,
                    LANGUAGE_NAMES[frame->language], (int64_t)frame->folded,
                    ORIGIN_NAMES[frame->origin]);
        }
    }
}

void store_load_sites(Store *store, Run *run)
{
    sqlite3_stmt *row =
        sql_query(store, "SELECT * FROM sites WHERE run = ? ORDER BY position", "i", run->id);
    while (sql_row(store, row))
        APPEND(run->analysis.sites.items, run->analysis.sites.count,
               (Site){sql_number(row, 2), sql_number(row, 3), sql_number(row, 4),
                      sql_number(row, 5), .lead = (size_t)sqlite3_column_int64(row, 6),
                      name_index(SITE_KIND_NAMES, SITE_KINDS, sql_text(row, 7)), sql_number(row, 8),
                      string_copy(sql_text(row, 9))});
    row = sql_query(store, "SELECT * FROM frames WHERE run = ? ORDER BY site, depth", "i", run->id);
    while (sql_row(store, row)) {
        const size_t position = (size_t)sqlite3_column_int64(row, 1);
        if (position < run->analysis.sites.count)
            APPEND(run->analysis.sites.items[position].frames,
                   run->analysis.sites.items[position].frame_count,
                   (Frame){string_copy(sql_text(row, 3)), string_copy(sql_text(row, 4)),
                           string_copy(sql_text(row, 5)), sqlite3_column_int64(row, 6),
                           (uint64_t)sqlite3_column_int64(row, 7),
                           name_index(LANGUAGE_NAMES, LANGUAGE_COUNT, sql_text(row, 8)),
                           sqlite3_column_int(row, 9) != 0,
                           name_index(ORIGIN_NAMES, ORIGIN_COUNT, sql_text(row, 10))});
    }
}
