/* The tables, and the formats that they have had. */
#pragma once

#include "harness/store/store.h"

/* A sample is one row for every SLOTS series, so a new series needs no new column. */
enum { SLOTS = 16 };
/* The format that this soak writes. */
enum { LATEST_FORMAT = 3 };

/* Checks whose file it is. Unless the mode is STORE_READ, brings it to the latest format. */
bool schema_prepare(Store *store, StoreMode mode, Error *error);
