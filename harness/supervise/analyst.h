/* The thread that does a run's slow thinking: it reads and names allocation sites, and looks for
 * growth that is beyond doubt. However long it takes, no sample and no limit waits for it. */
#pragma once

#include "harness/scenario/task.h"
#include "harness/sites/sites.h"
#include "harness/store/recorder.h"
#include "harness/supervise/board.h"

typedef struct {
    Board *board;
    const Task *task;
    Recorder *recorder;
    SiteTracker sites;
} Analyst;

/* The thread's body, for as long as the run is watched. */
void analyst_run(void *analyst);
