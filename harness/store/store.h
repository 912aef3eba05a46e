/* The database. This folder holds all of soak's SQL; docs/database.md describes the format. */
#pragma once

#include "base/error.h"
#include "base/record/run.h"

typedef struct Store Store;

enum { STORE_USUAL_PATIENCE_SECONDS = 10 };

typedef enum {
    STORE_READ,   /* it must exist, is never changed, and may be on a read-only or full disk */
    STORE_UPDATE, /* it must exist, and is brought to the latest format */
    STORE_CREATE,
} StoreMode;

typedef struct {
    int64_t *items;
    size_t count;
} RunIds;

/* A file that is not soak's, is corrupt or is from a newer version is refused, and not touched. */
bool store_open(Store **store, const char *path, StoreMode mode, Error *error);
void store_close(Store *store);
/* How long to wait for another writer. A sampler waits hardly at all, and tries again later. */
void store_set_patience(Store *store, double seconds);

/* Makes the writes in between all or nothing. `store_end` commits if `ok`, and returns whether it
 * did. */
bool store_begin(Store *store, Error *error);
bool store_end(Store *store, bool ok, Error *error);

/* Inside a transaction. A run with no id gets one, and joins this connection's batch: the runs
 * that a command with no RUN takes. If the transaction fails, the caller takes the id back. */
bool store_save_run(Store *store, Run *run, Error *error);
/* Appends samples as the run's rows from `first_tick` on, and moves its progress up to date. */
bool store_save_samples(Store *store, const Run *run, const Samples *samples, int64_t first_tick,
                        Error *error);

/* Everything but the samples. */
bool store_load_run(Store *store, int64_t id, Run *run, Error *error);
/* Appends up to `most` samples, from `first_tick` on. */
bool store_load_samples(Store *store, int64_t id, int64_t first_tick, int64_t most,
                        Samples *samples, Error *error);

/* `reference` is an id, a UUID, NAME or NAME/VARIANT; a name means its latest run. */
bool store_find_run(Store *store, const char *reference, int64_t *id, Error *error);
bool store_list_all(Store *store, RunIds *ids, Error *error);
bool store_list_latest_batch(Store *store, RunIds *ids, Error *error);
bool store_find_uuid(Store *store, const char *uuid, int64_t *id, Error *error); /* 0 if absent */

/* The runs that ended before a Unix time. */
bool store_list_older(Store *store, double before, RunIds *ids, Error *error);

/* Also gives their disk space back. */
bool store_delete_runs(Store *store, const RunIds *ids, Error *error);
