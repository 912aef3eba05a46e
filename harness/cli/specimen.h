/* A child of known size, against which doctor checks the system's counters. It is soak itself. */
#pragma once

#include "base/record/series.h"
#include "base/text.h"

/* Measures a child that has taken a known amount of this series, beside one that has not. Writes
 * what it found, and returns whether the counter showed it. */
bool specimen_check(SeriesId id, Text *found);

/* If this process was started as that child, it takes its amount, waits, and returns true. */
bool specimen_run_if_child(void);
