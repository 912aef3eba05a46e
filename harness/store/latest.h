/* What is going on in a database, for a reader that looks again and again. Until a run is added,
 * another look costs no more for a long history than for a short one. */
#pragma once

#include "harness/store/store.h"

/* The finished run of one name and variant that began last on the branch. Never a pull request's.
 */
typedef struct {
    char *name, *variant;
    int64_t id;
    double when;
    int64_t latecomers; /* earlier runs that ended, or were merged, after a later one */
} LatestRun;

/* Starts as {0}. */
typedef struct {
    LatestRun *items;
    size_t count;
    RunIds running; /* of any branch */

    Strings default_branches;
    RunIds unsettled; /* running, or lost and perhaps only silent */
    int64_t highest_id;
    char highest_uuid[37]; /* tells the database from another that has taken its name */
} Latest;

/* `branch` is NULL for the default one, and is the same at each call. */
bool latest_update(Store *store, const char *branch, Latest *latest, Error *error);
void latest_free(Latest *latest);

/* A text that changes when this run changes or is retired, or when a recent run of its name and
 * variant is added, ends, is accepted or is deleted. The caller frees it. NULL on failure. */
char *latest_fingerprint(Store *store, const LatestRun *run, Error *error);

/* Appends the last `most` samples. */
bool latest_load_samples(Store *store, int64_t id, int64_t most, Samples *samples, Error *error);
