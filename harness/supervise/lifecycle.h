/* One workload's life, as a state machine. Pure: no I/O, no clock, no processes.
 *
 *   WATCHING ─► LAST_SAMPLE ─► SNAPSHOTS ─► WAITING ─► TERMINATING ─► KILLING ─► ENDED
 *
 * It only moves forward, and may skip stages. Whoever drives it acts on each new stage. Times are
 * the run's age in seconds. */
#pragma once

#include "base/record/ending.h"

typedef enum {
    STAGE_WATCHING,
    STAGE_LAST_SAMPLE, /* a limit is reached, and the record should show that */
    STAGE_SNAPSHOTS,   /* of the heap, if there is something to explain */
    STAGE_WAITING,     /* for the workload, or its load, to end in its own way */
    STAGE_TERMINATING, /* they have been asked to end */
    STAGE_KILLING,
    STAGE_ENDED,
} Stage;

typedef enum {
    TRIGGER_TICK,    /* only time has passed */
    TRIGGER_SAMPLED, /* a sample with every reading in it is recorded */
    /* These seven have an exit. */
    TRIGGER_COMMAND_EXITED,
    TRIGGER_ORPHAN_CRASHED,
    TRIGGER_DAEMON_KILLED,
    TRIGGER_WORKLOAD_GONE, /* its last process has ended */
    TRIGGER_DAEMON_GONE,   /* the same, where that process had detached itself */
    TRIGGER_LOAD_EXITED,
    TRIGGER_LOAD_GONE,
    TRIGGER_GUARD_LOST,
    TRIGGER_READY,      /* and its load, if it has one, has started */
    TRIGGER_SETUP_OVER, /* a scenario's epochs have begun */
    TRIGGER_AT_CEILING,
    TRIGGER_FAR_OVER_CEILING,
    TRIGGER_VERDICT_CERTAIN, /* under --fail-fast, or for `soak call` */
    TRIGGER_DECIDED,         /* its time is up, and it need not be extended */
    TRIGGER_SNAPSHOT_BEGUN,  /* of a process that is about to exit */
    TRIGGER_SNAPSHOTS_OVER,
    TRIGGER_SIGNAL_PASSED_ON, /* so the workload may act on it first */
    TRIGGER_INTERRUPTED,
    TRIGGER_INTERRUPTED_AGAIN,
} TriggerKind;

typedef struct {
    TriggerKind kind;
    Exit exit;
} Trigger;

typedef struct {
    Stage stage;
    double due;   /* when this stage gives way to the next */
    Ended reason; /* the first one to stop stands; ENDED_NONE while it is watching */
    Failure failure;
    bool workload_runs, load_runs; /* and soak has to end it: never so for an attached process */
    Exit exit;                     /* of the command */
    double exited_at;              /* or NAN */
    Exit orphan_crash;             /* of one whose death did not end the run */
    bool service_ended;            /* an attached process or a daemon ended by itself */
    bool left_under_load;          /* the workload ended first */
    bool load_outlasted;           /* and the load then had to be stopped */
    double teardown_seconds; /* that a scenario gets past the deadline, once its setup is over */
    double ready_due;        /* INFINITY unless it has yet to get ready */
    bool load_waits;         /* until the workload is ready */
    double snapshot_seconds; /* the time allowed for snapshots; 0 if there are to be none */
} Lifecycle;

/* `deadline` may be INFINITY. */
Lifecycle lifecycle_start(double deadline, bool attached, bool has_load);
/* Straight after the start. It fails unless it is ready by then, and its load starts only when it
 * is. */
void lifecycle_await_ready(Lifecycle *life, double due);
void lifecycle_step(Lifecycle *life, Trigger trigger, double now);
