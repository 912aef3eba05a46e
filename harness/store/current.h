/* Where every scenario stands: what `report`, `compare` and `serve` cover when no run is named. */
#pragma once

#include "harness/store/branches.h"

/* Appends, for each name and variant that is not retired, its latest run that is over and any
 * that are going. A scenario that is missing has that run's `absence` set. If it has never run,
 * an empty run with no id stands for it. If the scope {0} has no runs, the branch that ran last
 * is taken. */
bool current_load(Store *store, Scope scope, bool with_samples, Runs *runs, Error *error);

/* Inside a transaction. Leaves a NAME or NAME/VARIANT out of the above until it runs again, and
 * appends the title of each variant. */
bool current_retire(Store *store, const char *reference, Strings *titles, Error *error);
