/* A run that the database will not take goes into a file of its own, for `soak merge`. */
#pragma once

#include "harness/store/store.h"

/* The run has its samples. Returns the path of the new file, beside the database, for the caller to
 * free; or NULL if that cannot be written either. */
char *store_rescue(const Store *refusing, const Run *run);
