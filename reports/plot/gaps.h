/* The times at which a run has no readings to join: its service was down, soak was suspended, or
 * its log falls silent. */
#pragma once

#include "reports/plot/chart.h"

typedef struct {
    double *seconds; /* a moment at the edge of each gap, in no order */
    size_t count;
} Gaps;

Gaps gaps_of(const Recording *recording); /* the caller frees its seconds */
bool gaps_lie_between(const Gaps *gaps, double from_second, double to_second);
