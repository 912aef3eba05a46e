/* How far a workload may grow. */
#pragma once

#include "base/record/run.h"
#include "harness/supervise/lifecycle.h"
#include "os/machine.h"

typedef struct {
    double ceiling; /* the user's or, for a workload that soak started, a safe one; else NAN */
    double machine_bytes;
    bool started_by_soak;
    const OsContainer *container; /* borrowed */
} Bounds;

/* Also gives each series of the run the limit that its kind has. */
Bounds bounds_of(Run *run, const OsContainer *container, bool started_by_soak, double gpu_bytes);
/* What a workload of this size calls for: TRIGGER_TICK if nothing. */
TriggerKind bounds_judge(const Bounds *bounds, double bytes);
/* How much more it may take for a snapshot. At its ceiling, that is half of what it is given while
 * it is being stopped. */
double bounds_room(const Bounds *bounds, double bytes);
