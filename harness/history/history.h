/* Runs against their own earlier nights. docs/nightly.md says which runs those are. */
#pragma once

#include "base/record/comparison.h"
#include "harness/store/store.h"

/* Caches the runs that it reads, so open a new one to see later changes. */
typedef struct History History;

History *history_open(Store *store);
void history_close(History *history);

/* The comparison borrows from the history. The caller frees its differences. */
bool history_compare(History *history, const Run *run, Comparison *comparison, Error *error);

/* Whether a regression that went on after a Unix time would pass without this run. */
bool history_depends_on(History *history, const Run *run, double after, bool *depends,
                        Error *error);

/* Gives each run its standing: whether it is better or worse than its history, and since when. */
bool history_assess(Store *store, Runs *runs, Error *error);
/* The same, and for the latest run of each name and variant, appends up to `most` nights to
 * `nights`: the oldest first, and itself last. Each has its standing, and no samples. */
bool history_load(Store *store, Runs *runs, size_t most, Runs *nights, Error *error);

enum { HISTORY_NIGHTS_SHOWN = 90 };
