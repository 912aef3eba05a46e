/* The thread that does a run's slow thinking: it reads and names allocation sites, looks for
 * growth that is beyond doubt, and has snapshots taken. However long it takes, no sample and no
 * limit waits for it. */
#pragma once

#include "harness/attach/entrant.h"
#include "harness/scenario/task.h"
#include "harness/snapshots/snapshots.h"
#include "harness/store/recorder.h"
#include "harness/supervise/board.h"
#include "harness/supervise/bounds.h"
#include "harness/supervise/console.h"

typedef struct {
    Board *board;
    const Task *task;
    Recorder *recorder;
    const Bounds *bounds;
    Console *console;
    Entrant *entrant; /* NULL unless it may enter running programs */
    SiteTracker sites;
    Snapshots snapshots;
} Analyst;

/* The thread's body, for as long as the run is watched. */
void analyst_run(void *analyst);
/* Gets the probes into those of the processes that are new, if it may. */
void analyst_enter(Analyst *analyst, const Roster *roster, double now);
/* Of the run so far. Holders are in it once the snapshots have been read. */
Analysis analyst_analyse(Analyst *analyst, const Run *run);
