/* What comes before a session: finding the programs that its task requires, running the task's
 * `prepare` command, unmeasured, and seeing that its port is free. */
#pragma once

#include "harness/scenario/task.h"
#include "harness/supervise/output.h"
#include "os/job.h"

typedef struct {
    Task *task;
    OsJob *job; /* NULL if there is nothing to wait for */
    Output output;
    double due;
    bool interrupted;
    Exit exit;
} Preparation;

/* Where the task cannot go ahead, one of these two gives its run an ending. */
Preparation *preparation_start(Task *task, Console *console);
void preparation_finish(Preparation *preparation); /* ends it, and frees it */

void preparation_interrupt(Preparation *preparation);
bool preparation_is_over(Preparation *preparation); /* does not wait */
