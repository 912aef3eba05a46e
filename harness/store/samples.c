/* A run's samples, written and read. Series N is slot N % SLOTS of the row in bank N / SLOTS. */
#include <math.h>

#include "base/memory.h"
#include "harness/store/schema.h"
#include "harness/store/sql.h"

enum { TICK = 2, BANK, SECOND, STEP, FIRST_SLOT }; /* as parameters, which count from 1 */

/* Bank 0 has every row, since it holds the sample's time. The others have those with a reading. */
static size_t next_row(const Samples *samples, size_t row, size_t bank)
{
    size_t next = bank ? samples->count : row;
    for (size_t slot = 0; slot < SLOTS && next > row; slot++)
        next = MIN_OF(next, samples_next_row(samples, row, bank * SLOTS + slot));
    return next;
}

static void save_bank(Store *store, int64_t id, const Samples *samples, int64_t first_tick,
                      size_t bank)
{
    sqlite3_stmt *insert = store->insert_sample;
    const size_t slots = MIN_OF(SLOTS, samples->series_count - bank * SLOTS);
    sqlite3_clear_bindings(insert); /* the slots that these samples lack stay NULL */
    sqlite3_bind_int64(insert, 1, id);
    sqlite3_bind_int64(insert, BANK, (int64_t)bank);
    for (size_t row = 0; (row = next_row(samples, row, bank)) < samples->count && !store->failure;
         row++) {
        sqlite3_bind_int64(insert, TICK, first_tick + (int64_t)row);
        sqlite3_bind_double(insert, SECOND, samples->seconds[row]);
        sqlite3_bind_double(insert, STEP, samples->steps[row]);
        for (size_t slot = 0; slot < slots; slot++)
            sqlite3_bind_double(insert, FIRST_SLOT + (int)slot,
                                samples_get(samples, row, bank * SLOTS + slot));
        sql_note(store, sqlite3_step(insert));
        sqlite3_reset(insert);
    }
}

static void save_progress(Store *store, const Run *run)
{
    if (!store->update_progress)
        store->update_progress = sql_query(
            store, "UPDATE runs SET seconds = ?, cpu_seconds = ?, steps = ? WHERE id = ?", "");
    if (store->failure)
        return;
    sqlite3_stmt *update = store->update_progress;
    sqlite3_bind_double(update, 1, run->recording.seconds);
    sqlite3_bind_double(update, 2, run->recording.cpu_seconds);
    sqlite3_bind_double(update, 3, run->recording.steps);
    sqlite3_bind_int64(update, 4, run->id);
    sql_note(store, sqlite3_step(update));
    sqlite3_reset(update);
}

bool store_save_samples(Store *store, const Run *run, const Samples *samples, int64_t first_tick,
                        Error *error)
{
    if (!store->insert_sample)
        store->insert_sample = sql_query(
            store,
            "INSERT OR IGNORE INTO samples VALUES (?,?,?,?,?, ?,?,?,?, ?,?,?,?, ?,?,?,?, ?,?,?,?)",
            "");
    for (size_t bank = 0; !store->failure && (!bank || bank * SLOTS < samples->series_count);
         bank++)
        save_bank(store, run->id, samples, first_tick, bank);
    save_progress(store, run);
    return sql_check(store, error);
}

bool store_load_samples(Store *store, int64_t id, int64_t first_tick, int64_t most,
                        Samples *samples, Error *error)
{
    sqlite3_stmt *row = sql_query(store,
                                  "SELECT * FROM samples WHERE run = ?1 AND tick >= ?2 "
                                  "AND tick < ?3 ORDER BY tick, bank",
                                  "iii", id, first_tick, first_tick + most);
    const int64_t series = sql_run(store, "SELECT count(*) FROM series WHERE run = ?", "i", id);
    while (sql_row(store, row)) {
        const int64_t bank = sqlite3_column_int64(row, BANK - 1);
        if (bank == 0)
            samples_add_row(samples, sql_number(row, SECOND - 1), sql_number(row, STEP - 1));
        if (bank < 0 || bank > series / SLOTS || !samples->count)
            continue;
        for (int slot = 0; slot < SLOTS && bank * SLOTS + slot < series; slot++)
            samples_set(samples, samples->count - 1, (size_t)(bank * SLOTS + slot),
                        sql_number(row, FIRST_SLOT - 1 + slot));
    }
    return sql_check(store, error);
}
