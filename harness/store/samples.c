/* A run's samples, written and read. Series N is slot N % SLOTS of the row in bank N / SLOTS. */
#include <math.h>

#include "harness/store/sql.h"

enum { MOST_BANKS = 4096 };

/* Bank 0 always has a row, since it holds the sample's time. */
static void save_row(Store *store, const Samples *samples, size_t row, size_t bank)
{
    sqlite3_stmt *insert = store->insert_sample;
    bool any = bank == 0;
    for (size_t slot = 0; slot < SLOTS && slot < samples->column_count; slot++) {
        const double value = samples_get(samples, row, bank * SLOTS + slot);
        sqlite3_bind_double(insert, 6 + (int)slot, value);
        any = any || !isnan(value);
    }
    if (!any)
        return;
    sqlite3_bind_int64(insert, 3, (int64_t)bank);
    sql_note(store, sqlite3_step(insert));
    sqlite3_reset(insert);
}

bool store_save_samples(Store *store, const Run *run, const Samples *samples, int64_t first_tick,
                        Error *error)
{
    if (!store->insert_sample)
        store->insert_sample = sql_query(
            store,
            "INSERT OR IGNORE INTO samples VALUES (?,?,?,?,?, ?,?,?,?, ?,?,?,?, ?,?,?,?, ?,?,?,?)",
            "");
    if (store->insert_sample) /* the slots that these samples lack stay NULL */
        sqlite3_clear_bindings(store->insert_sample);
    for (size_t row = 0; row < samples->count && !store->failure; row++) {
        sqlite3_bind_int64(store->insert_sample, 1, run->id);
        sqlite3_bind_int64(store->insert_sample, 2, first_tick + (int64_t)row);
        sqlite3_bind_double(store->insert_sample, 4, samples->seconds[row]);
        sqlite3_bind_double(store->insert_sample, 5, samples->steps[row]);
        for (size_t bank = 0; bank == 0 || bank * SLOTS < samples->column_count; bank++)
            save_row(store, samples, row, bank);
    }
    sql_run(store, "UPDATE runs SET seconds = ?, cpu_seconds = ?, steps = ? WHERE id = ?", "dddi",
            run->seconds, run->cpu_seconds, run->steps, run->id);
    return sql_check(store, error);
}

bool store_load_samples(Store *store, int64_t id, int64_t first_tick, int64_t most,
                        Samples *samples, Error *error)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT * FROM samples WHERE run = ?1 AND tick >= ?2 "
                                  "AND tick < ?3 ORDER BY tick, bank",
                                  "iii", id, first_tick, first_tick + most);
    const int64_t columns = sql_run(store, "SELECT count(*) FROM series WHERE run = ?", "i", id);
    while (sql_row(store, row)) {
        const int64_t bank = sqlite3_column_int64(row, 2);
        if (bank == 0)
            samples_add_row(samples, sql_number(row, 3), sql_number(row, 4));
        if (bank < 0 || bank >= MOST_BANKS || !samples->count)
            continue;
        for (int slot = 0; slot < SLOTS && bank * SLOTS + slot < columns; slot++)
            samples_set(samples, samples->count - 1, (size_t)(bank * SLOTS + slot),
                        sql_number(row, 5 + slot));
    }
    return sql_check(store, error);
}
