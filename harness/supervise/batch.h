/* Runs tasks, a few at a time. The caller's thread starts their sessions, hears signals and prints.
 */
#pragma once

#include "harness/scenario/task.h"
#include "harness/store/store.h"
#include "os/signals.h"

typedef struct {
    size_t jobs;
    /* Called as each run ends, when it has its samples and its verdict. The batch prints `summary`
     * on standard output and `warnings` on standard error. */
    void (*describe)(Run *run, Text *summary, Text *warnings, void *context);
    void *context;
} Batch;

/* Moves each run that was started into `runs`, in the order of the tasks. A failure to start one
 * or to store one does not stop the others. `signal` is the one that interrupted soak, if any. */
bool batch_run(const Batch *batch, Tasks *tasks, Store *store, Runs *runs, OsSignal *signal,
               Error *error);
