/* The thread that does a run's slow thinking: it reads and names allocation sites, looks for
 * growth that is beyond doubt, and has snapshots taken. However long it takes, no sample and no
 * limit waits for it. */
#pragma once

#include "harness/scenario/task.h"
#include "harness/snapshots/snapshots.h"
#include "harness/store/recorder.h"
#include "harness/supervise/board.h"
#include "harness/supervise/bounds.h"

typedef struct {
    Board *board;
    const Task *task;
    Recorder *recorder;
    const Bounds *bounds;
    SiteTracker sites;
    Snapshots snapshots;
} Analyst;

/* The thread's body, for as long as the run is watched. */
void analyst_run(void *analyst);
/* Of the run so far. Holders are in it once the snapshots have been read. */
Analysis analyst_analyse(Analyst *analyst, const Run *run);
