/* Courses that look like growth, or like rest, and prove neither. */
#pragma once

#include "harness/analysis/trend/trend.h"

/* Whether a level that wanders by chance, as this one does, might well rise as it has in `tail`. */
bool doubt_is_wandering(Readings readings, Readings tail);

/* Whether it spends most of its time in climbs of about an hour or more, which each end in a sudden
 * fall. If so, `climb` is the longest. */
bool doubt_has_long_climbs(Readings readings, const TrendLimits *limits, Readings *climb);
