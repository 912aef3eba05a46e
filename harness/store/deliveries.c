#include "base/memory.h"
#include "base/text.h"
#include "harness/store/sql.h"

/* The bits of the column `done`. */
enum { DONE = 1, REFUSED = 2 };

static int64_t bits_of(const Delivery *delivery)
{
    return (delivery->done ? DONE : 0) | (delivery->refused ? REFUSED : 0);
}

bool store_mark_pending(Store *store, const Delivery *delivery, Error *error)
{
    sql_run(store,
            "INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, destination) DO "
            "UPDATE "
            "SET token_file = excluded.token_file, ca_file = excluded.ca_file",
            "itttiii", delivery->run, delivery->destination, delivery->token_file,
            delivery->ca_file, delivery->next_tick, delivery->unanswered, bits_of(delivery));
    return sql_check(store, error);
}

void store_mark_new_runs_pending(Store *store, const Deliveries *patterns)
{
    store->pending = patterns;
}

bool store_mark_refused_pending(Store *store, int64_t run, const char *destination, Error *error)
{
    sql_run(store,
            "UPDATE deliveries SET next_tick = 0, unanswered = 0, done = 0 "
            "WHERE run = ?1 AND (?2 IS NULL OR destination = ?2) AND done & ?3",
            "iti", run, destination, (int64_t)REFUSED);
    return sql_check(store, error);
}

bool store_save_delivery(Store *store, const Delivery *delivery, Error *error)
{
    sql_run(store,
            "UPDATE deliveries SET next_tick = ?, unanswered = ?, done = ? WHERE run = ? AND "
            "destination = ?",
            "iiiit", delivery->next_tick, delivery->unanswered, bits_of(delivery), delivery->run,
            delivery->destination);
    return sql_check(store, error);
}

bool store_list_later_taken(Store *store, const Delivery *delivery, RunIds *ids, Error *error)
{
    const char *sql = "SELECT later.id FROM runs own JOIN runs later ON later.name = own.name "
                      "AND later.variant IS own.variant "
                      "AND (later.started, later.id) > (own.started, own.id) "
                      "JOIN deliveries ON run = later.id "
                      "WHERE own.id = ? AND destination = ? AND done = ?";
    sql_ids_of(store,
               sql_query(store, sql, "iti", delivery->run, delivery->destination, (int64_t)DONE),
               ids);
    return sql_check(store, error);
}

bool store_list_deliveries(Store *store, DeliveryFilter filter, Deliveries *deliveries,
                           Error *error)
{
    sqlite3_stmt *row = sql_query(
        store,
        "SELECT deliveries.* FROM deliveries JOIN runs ON id = run WHERE ?1 IN (0, run) "
        "AND (?2 IS NULL OR recorder = ?2) AND NOT done & ?3 ORDER BY destination, started, run",
        "iti", filter.run, filter.recorder, (int64_t)(filter.with_done ? 0 : DONE));
    while (sql_row(store, row))
        APPEND(deliveries->items, deliveries->count,
               (Delivery){sqlite3_column_int64(row, 0), string_copy(sql_text(row, 1)),
                          string_copy(sql_text(row, 2)), string_copy(sql_text(row, 3)),
                          sqlite3_column_int64(row, 4), sqlite3_column_int64(row, 5),
                          (sqlite3_column_int(row, 6) & DONE) != 0,
                          (sqlite3_column_int(row, 6) & REFUSED) != 0});
    return sql_check(store, error);
}

void deliveries_free(Deliveries *deliveries)
{
    for (size_t i = 0; i < deliveries->count; i++) {
        free(deliveries->items[i].destination);
        free(deliveries->items[i].token_file);
        free(deliveries->items[i].ca_file);
    }
    free(deliveries->items);
    *deliveries = (Deliveries){0};
}

bool store_forget_destination(Store *store, const char *destination, Error *error)
{
    sql_run(store, "DELETE FROM deliveries WHERE destination = ? AND NOT done & ?", "ti",
            destination, (int64_t)DONE);
    if (!sql_check(store, error))
        return false;
    return sqlite3_changes(store->db) ||
           error_input(
               error,
               "nothing is pending for that destination. Write it as the failed upload did.");
}
