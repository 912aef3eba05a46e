/* The thread that takes a workload's samples, hears its progress lines, and follows its restarts.
 * It may wait for a process and for the GPU's driver, and for nothing else. */
#pragma once

#include "harness/sample/sampler.h"
#include "harness/store/recorder.h"
#include "harness/supervise/board.h"
#include "harness/supervise/bounds.h"
#include "harness/supervise/details.h"
#include "harness/supervise/follower.h"
#include "harness/supervise/output.h"
#include "harness/supervise/progress.h"

typedef struct {
    double second, step;
} RunPoint;

typedef struct {
    Board *board;
    const Bounds *bounds;
    Recorder *recorder;
    Output *output;
    Progress progress;
    Sampler sampler;
    Follower follower;
    double seconds_to_return; /* that a service which is down is given */

    Sample latest; /* the latest reading of each series */
    Details details;
    Roster roster;
    uint64_t roster_version;
    double saved_announced_steps;
    bool is_stopped; /* in the latest sample, and then since when */
    double stopped_since;
    bool is_held;              /* see board_hold_samples */
    RunPoint before_snapshots; /* where the run ends, unless a sample follows them; else 0 */
    double next_upkeep, next_follow;
    double phases_paid_until; /* see may_sample_phase */
    bool has_rounds;          /* the workload is a driver of `soak call` */
} Meter;

/* Takes one sample in the caller's thread, before the meter's has started. */
void meter_sample_now(Meter *meter);
/* The thread's body, until the run has ended. The caller has filled in the first group of fields.
 */
void meter_run(void *meter);
/* Afterwards: completes the record. What a workload that ended `by_itself` reported after the last
 * sample gets a row of its own. */
void meter_finish(Meter *meter, double second, bool by_itself);
void meter_close(Meter *meter);
