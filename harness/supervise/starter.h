/* The thread that waits until a workload is ready, and then starts its load. It may wait for the
 * network. */
#pragma once

#include "harness/scenario/task.h"
#include "harness/store/recorder.h"
#include "harness/supervise/board.h"
#include "harness/supervise/output.h"
#include "os/job.h"

typedef struct {
    Board *board;
    const Task *task;
    Recorder *recorder;
    Output *output;
    Pairs environment;   /* the load's */
    const char *scratch; /* see OsLaunch */
    OsJob *load;         /* the watch may read it once it has heard TRIGGER_READY */
} Starter;

/* Before the workload starts. A port that answers already is another program's. */
bool starter_port_is_taken(const ReadySign *sign);
bool starter_start_load(Starter *starter, Error *error); /* does nothing if there is none */
/* The thread's body, for a task with a sign of being ready. */
void starter_run(void *starter);
void starter_close(Starter *starter);
