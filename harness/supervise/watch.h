/* The thread that holds a workload to its limits. It drives the lifecycle, glances at memory and
 * sends the signals. It never waits for anything but its next trigger: not for the workload, the
 * database, a reader or another thread. */
#pragma once

#include "harness/supervise/board.h"
#include "harness/supervise/bounds.h"
#include "harness/supervise/oom_watch.h"
#include "os/job.h"

typedef struct {
    Board *board;
    const Bounds *bounds;
    OsJob *workload, *load;  /* either may be NULL */
    OsJob *const *late_load; /* where the load is, after TRIGGER_READY */
    OsPid attached;          /* where that is one --pid; else 0 */
    OsHandle when_ended;     /* a bell */
    Lifecycle life;
    OomWatch oom;

    Tree tree;
    OsHandle attached_end;
    Exit attached_exit;
    bool load_has_exited; /* its command, that is */
    double next_glance, next_refresh, next_slow_check;
    double machine_shared_bytes;
    double doubted_since; /* when it began to look too large, or NAN */
    double cpu_seconds;   /* of the processes that have ended */
    double awake_at, ended_at;
} Watch;

/* The thread's body. The caller has filled in the first group of fields. */
void watch_run(void *watch);
