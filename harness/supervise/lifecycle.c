#include "harness/supervise/lifecycle.h"

#include "base/patience.h"
#include "os/signals.h"

/* Between asking a workload to end and killing it; and for it to act on a signal by itself. */
static const double GRACE_SECONDS = 5;
/* For a load to finish, or to fail for want of its server. */
static const double LOAD_SECONDS = 3;
/* How long a limit waits for its last sample. Memory may be running away meanwhile. */
static const double CEILING_SAMPLE_SECONDS = 0.05, DEADLINE_SAMPLE_SECONDS = 1;
/* What outlives the command by less, and has not detached itself, is only the end of a pipeline. */
static const double DAEMON_SECONDS = 1;

Lifecycle lifecycle_start(double deadline, bool attached, bool has_load)
{
    return (Lifecycle){.due = deadline,
                       .failure.exit = UNKNOWN_EXIT,
                       .workload_runs = !attached,
                       .load_runs = has_load,
                       .exit = UNKNOWN_EXIT,
                       .exited_at = NAN,
                       .orphan_crash = UNKNOWN_EXIT,
                       .ready_due = INFINITY};
}

void lifecycle_await_ready(Lifecycle *life, double due)
{
    life->ready_due = due;
    life->load_waits = life->load_runs;
    life->load_runs = false;
}

static void enter(Lifecycle *life, Stage stage, double due)
{
    if (stage <= life->stage)
        return;
    if (stage >= STAGE_TERMINATING && life->reason == ENDED_COMPLETED && life->load_runs)
        life->load_outlasted = true;
    life->stage = stage;
    life->due = due;
}

static void terminate(Lifecycle *life, double now)
{
    enter(life, STAGE_TERMINATING, now + patience(GRACE_SECONDS));
}

/* For a run that has all its samples, and whose workload is still well. */
static void wind_up(Lifecycle *life, double now)
{
    if (life->snapshot_seconds > 0)
        enter(life, STAGE_SNAPSHOTS, now + life->snapshot_seconds);
    else
        terminate(life, now);
}

static void kill_at_once(Lifecycle *life)
{
    enter(life, STAGE_KILLING, INFINITY);
}

/* Tells whether this is the first reason. Whatever comes later is most often its effect. */
static bool stop_for(Lifecycle *life, Ended reason)
{
    const bool first = life->reason == ENDED_NONE;
    life->reason = first ? reason : life->reason;
    return first;
}

static void fail(Lifecycle *life, Failure failure, double now)
{
    life->reason = ENDED_FAILED;
    life->failure = failure;
    terminate(life, now);
}

static void on_workload_gone(Lifecycle *life, Trigger trigger, double now)
{
    const Exit last = trigger.exit;
    const bool was_daemon =
        trigger.kind == TRIGGER_DAEMON_GONE || now - life->exited_at >= DAEMON_SECONDS;
    const bool was_attached = !life->workload_runs;
    life->workload_runs = false;
    if (!stop_for(life, ENDED_COMPLETED))
        return;
    if (was_daemon && exit_is_failure(last) && !os_exit_was_asked_for(last)) {
        fail(life, (Failure){FAILURE_DAEMON, last}, now);
    } else {
        life->left_under_load = life->load_runs;
        life->service_ended = was_daemon || was_attached;
        enter(life, STAGE_WAITING, now + patience(LOAD_SECONDS));
    }
}

static void on_process_trigger(Lifecycle *life, Trigger trigger, double now)
{
    const bool watching = life->stage == STAGE_WATCHING;
    const bool load_left_alone =
        watching || (life->stage == STAGE_WAITING && life->reason == ENDED_COMPLETED);
    switch (trigger.kind) {
    case TRIGGER_COMMAND_EXITED: /* what it leaves behind when it succeeds is watched on */
        life->exit = trigger.exit;
        life->exited_at = now;
        if (watching && exit_is_failure(trigger.exit))
            fail(life, (Failure){FAILURE_NONE, UNKNOWN_EXIT}, now);
        break;
    case TRIGGER_ORPHAN_CRASHED:
        if (watching && isnan(life->exited_at))
            life->orphan_crash = trigger.exit;
        else if (watching)
            fail(life, (Failure){FAILURE_DAEMON, trigger.exit}, now);
        break;
    case TRIGGER_DAEMON_KILLED:
        /* Its workers may serve on, and a command that still runs may have killed it on purpose. */
        if (watching && !isnan(life->exited_at))
            life->orphan_crash = trigger.exit;
        break;
    case TRIGGER_WORKLOAD_GONE:
    case TRIGGER_DAEMON_GONE:
        on_workload_gone(life, trigger, now);
        break;
    case TRIGGER_LOAD_EXITED:
        if (load_left_alone && exit_is_failure(trigger.exit))
            fail(life, (Failure){FAILURE_LOAD, trigger.exit}, now);
        break;
    default:
        life->load_runs = false;
        if (stop_for(life, ENDED_COMPLETED))
            wind_up(life, now);
        break;
    }
}

static void on_trigger(Lifecycle *life, Trigger trigger, double now)
{
    switch (trigger.kind) {
    case TRIGGER_TICK:
        break;
    case TRIGGER_SAMPLED:
        if (life->stage == STAGE_LAST_SAMPLE)
            wind_up(life, now);
        break;
    case TRIGGER_SNAPSHOT_BEGUN:
        life->due = life->stage == STAGE_WAITING ? now + life->snapshot_seconds : life->due;
        break;
    case TRIGGER_SNAPSHOTS_OVER:
        if (life->stage == STAGE_SNAPSHOTS)
            terminate(life, now);
        break;
    case TRIGGER_READY:
        life->ready_due = INFINITY;
        life->load_runs = life->load_waits;
        break;
    case TRIGGER_SETUP_OVER:
        life->due += life->stage == STAGE_WATCHING ? life->teardown_seconds : 0;
        life->teardown_seconds = 0;
        break;
    case TRIGGER_GUARD_LOST:
        if (stop_for(life, ENDED_LOST))
            life->failure.kind = FAILURE_GUARD;
        terminate(life, now);
        break;
    case TRIGGER_AT_CEILING:
    case TRIGGER_FAR_OVER_CEILING:
        if (stop_for(life, ENDED_MEMORY_LIMIT))
            enter(life, STAGE_LAST_SAMPLE, now + CEILING_SAMPLE_SECONDS);
        else if (trigger.kind == TRIGGER_FAR_OVER_CEILING)
            kill_at_once(life);
        else if (life->stage == STAGE_SNAPSHOTS && life->reason != ENDED_MEMORY_LIMIT)
            terminate(life, now);
        break;
    case TRIGGER_VERDICT_CERTAIN:
        if (stop_for(life, ENDED_VERDICT))
            wind_up(life, now);
        break;
    case TRIGGER_DECIDED:
        life->due = life->stage == STAGE_WATCHING ? now : life->due;
        break;
    case TRIGGER_SIGNAL_PASSED_ON:
        if (stop_for(life, ENDED_INTERRUPTED))
            enter(life, STAGE_WAITING, now + patience(GRACE_SECONDS));
        else if (life->stage == STAGE_SNAPSHOTS)
            terminate(life, now);
        break;
    case TRIGGER_INTERRUPTED:
        stop_for(life, ENDED_INTERRUPTED);
        terminate(life, now);
        break;
    case TRIGGER_INTERRUPTED_AGAIN:
        stop_for(life, ENDED_INTERRUPTED);
        kill_at_once(life);
        break;
    default:
        on_process_trigger(life, trigger, now);
        break;
    }
}

static void on_due(Lifecycle *life, double now)
{
    if (stop_for(life, ENDED_DURATION))
        enter(life, STAGE_LAST_SAMPLE, now + DEADLINE_SAMPLE_SECONDS);
    else if (life->stage == STAGE_TERMINATING)
        kill_at_once(life);
    else if (life->stage == STAGE_LAST_SAMPLE)
        wind_up(life, now);
    else
        terminate(life, now);
}

void lifecycle_step(Lifecycle *life, Trigger trigger, double now)
{
    on_trigger(life, trigger, now);
    if (now >= life->ready_due && life->stage == STAGE_WATCHING)
        fail(life, (Failure){FAILURE_READY, UNKNOWN_EXIT}, now);
    if (now >= life->due)
        on_due(life, now);
    if (life->stage > STAGE_SNAPSHOTS && !life->workload_runs && !life->load_runs)
        enter(life, STAGE_ENDED, INFINITY);
}
