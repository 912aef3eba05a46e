/* What was asked of a run. The command that starts the run writes this, and nothing else does. */
#pragma once

#include "base/record/ending.h"
#include "base/record/settings.h"
#include "base/text.h"

typedef enum {
    WORKLOAD_UNKNOWN,  /* a log's, or one that an earlier format stored */
    WORKLOAD_COMMAND,  /* a program that `soak watch` starts */
    WORKLOAD_SCENARIO, /* a scenario's command */
    WORKLOAD_ENGINE,   /* a scenario's hooks, in soak-worker */
    WORKLOAD_ATTACHED, /* processes that were already running */
    WORKLOAD_FUNCTION, /* that `soak call` calls */
    WORKLOAD_KINDS
} WorkloadKind;

extern const char *const WORKLOAD_NAMES[WORKLOAD_KINDS]; /* NULL for unknown */

/* It owns its text. */
typedef struct {
    char *name, *variant;
    char *command; /* the command line that repeats the run */
    WorkloadKind workload;
    double duration;    /* --duration in seconds, or 0 */
    double ceiling;     /* --max-memory in bytes, or NAN */
    bool expects_steps; /* a pattern is to find steps in the output */
    bool awaits_ready, has_load, has_teardown;
    bool heap, sites; /* which probes were asked for */
    bool light_heap;  /* no flag: a collected heap is read by the lightest means */
    Strings own;      /* --own: code that counts as the user's. Not stored */
    Verdict expect;
    Ended expect_ended;
    bool must_not_worsen; /* --compare: being worse than its history is a failure. Not stored */
    Settings settings;
    Pairs tags, options; /* for people */
    Pairs suite; /* in a suite's first run: NAME/VARIANT and NAME of each that is to follow */
} Plan;

/* The series of the bytes in live tensors. Only the engine's in_use_bytes is known to mean that. */
static inline SeriesId plan_tensor_series(const Plan *plan)
{
    return plan->workload == WORKLOAD_ENGINE ? SERIES_IN_USE : SERIES_TFJS_BYTES;
}

Plan plan_copy(const Plan *plan);
void plan_free(Plan *plan);
