/* From a session that has ended to its run's ending, last events and analysis. */
#include <string.h>

#include "base/memory.h"
#include "harness/sample/runtime_versions.h"
#include "harness/supervise/session.h"
#include "os/signals.h"

static bool ran_out_of_memory(const Lifecycle *life, const Recording *recording)
{
    const bool was_another = life->failure.kind == FAILURE_DAEMON;
    const ExitStatus *status =
        exit_status_of(was_another ? life->failure.exit.code : life->exit.code);
    return recording_last_phase(recording, PHASE_OUT_OF_MEMORY) ||
           (status && status->is_out_of_memory);
}

static Ended ending_of(const Session *session, const Plan *plan, const Recording *recording)
{
    const Lifecycle *life = &session->watch.life;
    if (session->watch.oom.killed)
        return ENDED_OOM_KILLED;
    if (life->reason == ENDED_COMPLETED && plan->has_teardown && plan->duration > 0 &&
        recording->seconds >= plan->duration && recording->steps < recording->announced_steps)
        return ENDED_DURATION; /* it kept to that itself */
    if (ended_by_itself(life->reason) && ran_out_of_memory(life, recording))
        return ENDED_OUT_OF_MEMORY;
    return life->reason;
}

/* Running out of memory is a result even there, and so is being interrupted. */
static bool failed_in_setup(const Session *session, const Plan *plan, Ended ended)
{
    return plan->workload == WORKLOAD_ENGINE && !session->meter.progress.reached_epochs &&
           (ended_as_planned(ended) || ended == ENDED_FAILED);
}

/* An error there is a failure already, and keeps its own exit. */
static bool finished_no_epoch(const Plan *plan, const Recording *recording)
{
    return plan->workload == WORKLOAD_ENGINE && recording->steps == 0 &&
           recording->announced_steps > 0 && ended_as_planned(recording->ended);
}

/* A program with no load may print that it is ready, and exit before the starter has looked. */
static bool never_got_ready(Session *session, const Plan *plan, Recording *recording)
{
    if (isfinite(ready_second(plan, recording)))
        return false;
    if (output_is_ready(&session->output) && !plan->has_load) {
        events_add(&recording->events, (Event){EVENT_READY, .second = recording->seconds});
        return false;
    }
    return ended_as_planned(recording->ended) || recording->ended == ENDED_FAILED;
}

static void record_ending(Session *session, const Plan *plan, Recording *recording)
{
    const Lifecycle *life = &session->watch.life;
    recording->cpu_seconds = fmax(session->watch.cpu_seconds, recording->cpu_seconds);
    recording->exit = life->exit;
    recording->failure = life->failure;
    recording->ended = ending_of(session, plan, recording);
    const FailureKind early = failed_in_setup(session, plan, recording->ended) ? FAILURE_SETUP
                              : never_got_ready(session, plan, recording)      ? FAILURE_READY
                              : finished_no_epoch(plan, recording)             ? FAILURE_EPOCH
                                                                               : FAILURE_NONE;
    if (early) {
        const bool exited = ended_by_itself(life->reason) && life->failure.kind != FAILURE_READY;
        recording->ended = ENDED_FAILED;
        recording->failure = (Failure){early, exited ? life->exit : UNKNOWN_EXIT};
    }
}

/* What a program that failed said that it had run out of, in its last lines; or NULL. */
static const char *shortage_in(const char *output)
{
    static const char *const MESSAGES[] = {"out of memory",
                                           "MemoryError",
                                           "bad_alloc",
                                           "Cannot allocate memory",
                                           "allocation failed",
                                           "memory allocation of",
                                           "Too many open files",
                                           "can't start new thread",
                                           "unable to create native thread"};
    for (const char *at = output; at && *at; at++)
        for (size_t i = 0; i < COUNT_OF(MESSAGES); i++)
            if (strncasecmp(at, MESSAGES[i], strlen(MESSAGES[i])) == 0)
                return MESSAGES[i];
    return NULL;
}

static void record_last_events(const Session *session, const Plan *plan, Recording *recording)
{
    const Lifecycle *life = &session->watch.life;
    const Output *output = &session->output;
    Events *events = &recording->events;
    if (output->lost_bytes > 0)
        events_add(events, (Event){EVENT_OUTPUT_LOST, .bytes = output->lost_bytes,
                                   .text = strerror(output->lost_cause)});
    if (life->service_ended && recording->ended == ENDED_COMPLETED && plan->duration > 0)
        events_add(events, (Event){EVENT_ENDED_EARLY, .planned_seconds = plan->duration});
    const bool is_the_failure =
        life->failure.kind == FAILURE_DAEMON &&
        os_exit_signal(life->failure.exit) == os_exit_signal(life->orphan_crash);
    if (exit_is_failure(life->orphan_crash) && !is_the_failure)
        events_add(events,
                   (Event){EVENT_ORPHAN_CRASHED, .signal = os_exit_signal(life->orphan_crash)});
    /* A load may end its server on purpose, but not long before the duration. */
    if (life->load_outlasted || (life->left_under_load && recording->ended == ENDED_COMPLETED &&
                                 recording->seconds < plan->duration / 2))
        events_add(events, (Event){EVENT_LOAD_OUTLASTED});
    const char *shortage = recording->ended == ENDED_FAILED && !os_exit_is_fault(life->exit)
                               ? shortage_in(recording->output)
                               : NULL;
    if (shortage)
        events_add(events, (Event){EVENT_RAN_OUT, .text = (char *)shortage});
}

static void analyse_whole(Session *session, Run *run)
{
    SiteTracker *tracker = &session->analyst.sites;
    Recording *recording = &run->recording;
    recorder_load_samples(session->recorder, &recording->samples);
    sites_sweep(tracker, true);
    tracker->news.forced_count += session->meter.sampler.heaps.forced_count;
    tracker->news.forced_seconds += session->meter.sampler.heaps.forced_seconds;
    Snapshots *snapshots = &session->analyst.snapshots;
    snapshots_read(snapshots);
    for (size_t i = 0; i < snapshots->events.count; i++)
        events_add(&recording->events, snapshots->events.items[i]);
    analysis_free(&run->analysis);
    run->analysis = analyst_analyse(&session->analyst, run);
    if (snapshots_would_explain(&run->analysis) && ended_by_itself(recording->ended))
        snapshots_explain_absence(snapshots, &recording->events);
    snapshots_close(snapshots);
    if (run->analysis.closing_second > 0) /* so that `check` and the plots know of it */
        recording_add_phase(recording, PHASE_FINISHING, run->analysis.closing_second);
    sites_conclude(tracker, &run->analysis, recording);
}

static void conclude(void *context)
{
    Session *session = context;
    logfile_close(&session->log);
    output_finish(&session->output);
    os_bell_ring(session->scribe.bell);
    for (SessionThread thread = 0; thread < THREAD_COUNT; thread++)
        os_thread_join(&session->threads[thread]);
    meter_finish(&session->meter, session->watch.ended_at,
                 ended_by_itself(session->watch.life.reason));
    scribe_copy_output(&session->scribe);

    Run *run = &session->task->run; /* no other thread is left to share it */
    record_ending(session, &run->plan, &run->recording);
    follower_conclude(&session->meter.follower, &session->meter.sampler.tree,
                      &session->task->secrets, &run->recording);
    record_last_events(session, &run->plan, &run->recording);
    runtime_versions_add(&session->meter.sampler.runtime_files, &run->recording.environment);
    entrant_withdraw(session->analyst.entrant);
    analyse_whole(session, run);

    Error retried;
    recorder_save(session->recorder, &retried);
    session->concluded = true;
    os_bell_ring(session->shared->bell);
}

void session_conclude(Session *session, bool interrupted)
{
    Lifecycle *life = &session->watch.life;
    if (interrupted) {
        life->reason = ENDED_INTERRUPTED;
        life->failure.kind = FAILURE_NONE;
    }
    session->concluding = true;
    Error no_thread;
    session->concluder = os_thread_start(conclude, session, &no_thread);
    if (!session->concluder)
        conclude(session);
}
