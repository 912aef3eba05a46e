/* How much of a process's rise a garbage collector and its compiler may account for. */
#pragma once

#include "harness/analysis/evidence.h"

typedef enum {
    ACCOUNT_NONE, /* it has no collector, or the rise is beyond it */
    ACCOUNT_MAYBE,
    ACCOUNT_FULL,
} Accounting;

/* Whether a collector's heap is part of this series. */
bool collector_moves(const Evidence *evidence, const Series *series);
/* Whether the live heap has enough readings to be judged, and they cover every collected heap. A
 * figure that the workload reports is assumed to cover them all. */
bool collector_heap_is_seen(const Evidence *evidence);

Accounting collector_accounts_for(const Evidence *evidence, const Series *series);
/* Whether it rose at all while the collector may still have been finding its size. */
bool collector_is_unsettled(const Evidence *evidence, const Series *series);

/* The fastest growth of this series, per second, that would be put down to the collector or stay
 * hidden in its heap. `level` is the series'. */
double collector_may_hide(const Evidence *evidence, const Series *series, double level);

/* How much longer a run would have to be for such a rise, if it went on, to be beyond doubt. */
double collector_seconds_to_decide(const Evidence *evidence, double per_second);
