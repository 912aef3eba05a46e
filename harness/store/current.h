/* Where every scenario stands: what `report`, `compare` and `serve` cover when no run is named. */
#pragma once

#include "harness/store/store.h"

/* With a baseline, it is one pull request's runs. {0} is the default branch, which takes in the
 * runs that have no branch; if there are none of either, it is the branch that ran last. */
typedef struct {
    const char *branch, *baseline;
} Scope;

/* Appends, for each name and variant that is not retired, its latest run that is over and any
 * that are going. A scenario that is missing has that run's `absence` set. If it has never run,
 * an empty run with no id stands for it. */
bool current_load(Store *store, Scope scope, bool with_samples, Runs *runs, Error *error);

/* Inside a transaction. Leaves a NAME or NAME/VARIANT out of the above until it runs again, and
 * appends the title of each variant. */
bool current_retire(Store *store, const char *reference, Strings *titles, Error *error);
