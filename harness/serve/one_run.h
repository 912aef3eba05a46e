/* Gathers what one run's own page tells. */
#pragma once

#include "base/text.h"
#include "harness/store/store.h"

/* With no such run, or a NULL store, the page says so and `is_found` is false. */
bool one_run_write(Store *store, const char *uuid, Text *out, bool *is_found, Error *error);
