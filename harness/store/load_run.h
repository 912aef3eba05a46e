/* Stored runs as they now stand: one whose recorder has died is `lost`. */
#pragma once

#include "harness/store/store.h"

/* Without its samples, and without judging it. */
bool load_record(Store *store, int64_t id, Run *run, Error *error);
/* Also judges a run that has no verdict yet. */
bool load_run(Store *store, int64_t id, bool with_samples, Run *run, Error *error);
bool load_runs(Store *store, const RunIds *ids, bool with_samples, Runs *runs, Error *error);
