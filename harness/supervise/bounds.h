/* How far a workload may grow. */
#pragma once

#include "base/record/run.h"
#include "harness/supervise/lifecycle.h"
#include "os/machine.h"

typedef struct {
    double ceiling; /* the user's or, for a workload that soak started, a safe one; else NAN */
    double machine_bytes;
    bool started_by_soak;
} Bounds;

/* Also gives each series of the run the limit that its kind has. */
Bounds bounds_of(Run *run, const OsContainer *container, bool started_by_soak, double gpu_bytes);
/* What a workload of this size calls for: TRIGGER_TICK if nothing. */
TriggerKind bounds_judge(const Bounds *bounds, double bytes);
