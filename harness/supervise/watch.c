#include "harness/supervise/watch.h"

#include "base/memory.h"
#include "harness/sample/footprint.h"
#include "os/clock.h"
#include "os/holdings.h"

/* Looking for new processes takes a hundredth of the time at most. */
static const double REFRESH_SECONDS = 0.05, REFRESH_SPACING = 100;
static const double SLOW_CHECK_SECONDS = 0.7, METER_PATIENCE_SECONDS = 0.03;
/* A shorter silence may only be a busy machine. */
static const double SHORTEST_SUSPENSION_SECONDS = 2;

static void step(Watch *watch, TriggerKind kind, Exit exit)
{
    const Stage before = watch->life.stage;
    lifecycle_step(&watch->life, (Trigger){kind, exit}, board_age(watch->board));
    const Stage stage = watch->life.stage;
    if (stage == before)
        return;
    board_set_stage(watch->board, stage, watch->life.reason);
    if (stage == STAGE_TERMINATING || stage == STAGE_KILLING) {
        void (*const end)(const OsJob *) = stage == STAGE_KILLING ? os_job_kill : os_job_ask_to_end;
        end(watch->load);
        end(watch->workload);
    }
}

static void adopt_found(Watch *watch)
{
    Roster found = board_take_found(watch->board);
    tree_adopt(&watch->tree, &found);
    roster_free(&found);
}

static void refresh(Watch *watch)
{
    const double started = os_work_seconds();
    watch->machine_shared_bytes = fmax(os_machine_shared_bytes(), 0);
    adopt_found(watch);
    if (tree_refresh(&watch->tree))
        board_set_roster(watch->board, tree_roster(&watch->tree));
    watch->next_refresh = board_age(watch->board) +
                          fmax(REFRESH_SECONDS, REFRESH_SPACING * (os_work_seconds() - started));
}

/* Resident memory is cheap to read, and counts a shared page many times. The machine's shared
 * memory is added, since the tree may hold some unmapped. So this only raises the doubt, and the
 * meter gives the exact sum. If that is slow to come, the least that the tree can hold decides. */
static void glance(Watch *watch, double now)
{
    Board *board = watch->board;
    const double started = os_work_seconds(),
                 resident = footprint_glance(&watch->tree) + watch->machine_shared_bytes;
    const double cost = tree_crowding(&watch->tree) * (os_work_seconds() - started);
    os_lock(board->lock);
    PaceAdvice advice = pace_glanced(&board->pace, now, resident, cost);
    const double estimate = pace_estimate(&board->pace, resident);
    const double lazy = board->lazy_bytes;
    watch->next_glance = board->pace.next_glance;
    os_unlock(board->lock);

    const bool holds_to_ceiling =
        watch->life.stage == STAGE_WATCHING ||
        (watch->life.stage == STAGE_SNAPSHOTS && watch->life.reason != ENDED_MEMORY_LIMIT);
    if (!holds_to_ceiling)
        advice = bounds_judge(watch->bounds, estimate) == TRIGGER_FAR_OVER_CEILING
                     ? PACE_SAMPLE_URGENTLY
                     : PACE_WAIT;
    watch->doubted_since =
        advice == PACE_SAMPLE_URGENTLY ? fmin(watch->doubted_since, now) : (double)NAN;
    if (now - watch->doubted_since >= METER_PATIENCE_SECONDS)
        step(watch, bounds_judge(watch->bounds, footprint_at_least(&watch->tree) - lazy),
             UNKNOWN_EXIT);
    if (advice != PACE_WAIT && !board->sampling)
        board_want_sample(board, advice);
}

static void on_job_lost(Watch *watch, const OsJob *job)
{
    step(watch, TRIGGER_GUARD_LOST, UNKNOWN_EXIT);
    refresh(watch);
    Roster known = job == watch->workload ? tree_roster(&watch->tree) : (Roster){0};
    os_job_kill_strays(job, known.items, known.count);
    roster_free(&known);
}

static void on_workload_news(Watch *watch)
{
    static const TriggerKind TRIGGERS[] = {[OS_JOB_COMMAND_EXITED] = TRIGGER_COMMAND_EXITED,
                                           [OS_JOB_ORPHAN_CRASHED] = TRIGGER_ORPHAN_CRASHED,
                                           [OS_JOB_DAEMON_KILLED] = TRIGGER_DAEMON_KILLED,
                                           [OS_JOB_EMPTY] = TRIGGER_WORKLOAD_GONE,
                                           [OS_JOB_EMPTY_AFTER_DAEMON] = TRIGGER_DAEMON_GONE,
                                           [OS_JOB_LOST] = TRIGGER_WORKLOAD_GONE};
    OsJobNews news;
    if (!os_job_next_news(watch->workload, &news))
        return;
    if (news.topic == OS_JOB_LOST)
        on_job_lost(watch, watch->workload);
    watch->cpu_seconds = fmax(watch->cpu_seconds, news.cpu_seconds);
    step(watch, TRIGGERS[news.topic], news.exit);
    os_lock(watch->board->lock);
    watch->board->status.command_exited = !isnan(watch->life.exited_at);
    os_unlock(watch->board->lock);
}

static void on_load_news(Watch *watch)
{
    static const TriggerKind TRIGGERS[] = {
        [OS_JOB_COMMAND_EXITED] = TRIGGER_LOAD_EXITED,   [OS_JOB_ORPHAN_CRASHED] = TRIGGER_TICK,
        [OS_JOB_DAEMON_KILLED] = TRIGGER_TICK,           [OS_JOB_EMPTY] = TRIGGER_LOAD_GONE,
        [OS_JOB_EMPTY_AFTER_DAEMON] = TRIGGER_LOAD_GONE, [OS_JOB_LOST] = TRIGGER_LOAD_GONE};
    OsJobNews news;
    if (!os_job_next_news(watch->load, &news))
        return;
    if (news.topic == OS_JOB_LOST)
        on_job_lost(watch, watch->load);
    watch->load_has_exited = watch->load_has_exited || news.topic == OS_JOB_COMMAND_EXITED;
    step(watch, TRIGGERS[news.topic], news.exit);
}

static void on_attached_end(Watch *watch)
{
    watch->attached_exit = os_process_exit(watch->attached, watch->attached_end);
    os_close(&watch->attached_end);
    if (exit_is_failure(watch->attached_exit))
        step(watch, TRIGGER_COMMAND_EXITED, watch->attached_exit);
    board_want_sample(watch->board, PACE_SAMPLE); /* to see whether any descendant is left */
}

static void adopt_load(Watch *watch)
{
    watch->load = *watch->late_load;
    if (watch->life.stage != STAGE_WATCHING)
        os_job_kill(watch->load);
}

/* The meter tells when an attached tree has nothing left to measure. Its root's exit counts then.
 */
static void on_inbox(Watch *watch)
{
    Trigger *triggers;
    os_bell_silence(watch->board->bells[BELL_WATCH]);
    const size_t count = board_take_triggers(watch->board, &triggers);
    for (size_t i = 0; i < count; i++) {
        if (triggers[i].kind == TRIGGER_WORKLOAD_GONE && watch->attached_end != OS_NO_HANDLE)
            continue;
        if (triggers[i].kind == TRIGGER_WORKLOAD_GONE)
            step(watch, TRIGGER_COMMAND_EXITED, watch->attached_exit);
        if (triggers[i].kind == TRIGGER_READY)
            adopt_load(watch);
        step(watch, triggers[i].kind, triggers[i].exit);
    }
    free(triggers);
}

static void wait_for_triggers(Watch *watch)
{
    enum { ATTACHED, WORKLOAD, LOAD, INBOX, SOURCES };
    static void (*const HANDLERS[SOURCES])(Watch *) = {on_attached_end, on_workload_news,
                                                       on_load_news, on_inbox};
    OsWait waits[SOURCES] = {[ATTACHED] = {watch->attached_end},
                             [WORKLOAD] = {os_job_handle(watch->workload)},
                             [LOAD] = {os_job_handle(watch->load)},
                             [INBOX] = {watch->board->bells[BELL_WATCH]}};
    const double due = fmin(watch->life.due, fmin(watch->next_glance, watch->next_slow_check));
    os_wait(waits, SOURCES, due - board_age(watch->board));
    for (size_t i = 0; i < SOURCES; i++)
        if (waits[i].ready)
            HANDLERS[i](watch);
}

/* Or the server would be judged by the time that it then spends idle. */
static void end_load_that_left_daemons(Watch *watch)
{
    if (watch->load_has_exited && watch->life.load_runs && os_job_has_only_daemons(watch->load))
        step(watch, TRIGGER_LOAD_GONE, UNKNOWN_EXIT);
}

/* This thread waits for nothing, so if it has not run for long, then neither has soak. */
static void notice_suspension(Watch *watch, double now)
{
    if (now - watch->awake_at > SLOW_CHECK_SECONDS + SHORTEST_SUSPENSION_SECONDS)
        board_add_event(watch->board,
                        (Event){EVENT_SUSPENDED, .second = watch->awake_at, .end_second = now});
    watch->awake_at = now;
}

static void run_due_checks(Watch *watch)
{
    const double now = board_age(watch->board);
    notice_suspension(watch, now);
    step(watch, TRIGGER_TICK, UNKNOWN_EXIT);
    if (now >= watch->next_refresh)
        refresh(watch);
    if (now >= watch->next_glance)
        glance(watch, now);
    if (now >= watch->next_slow_check) {
        oom_watch_check(&watch->oom, watch->tree.departures);
        end_load_that_left_daemons(watch);
        watch->next_slow_check = now + SLOW_CHECK_SECONDS;
    }
}

/* A command that exited well was not killed. An attached process may leave no status, so any end of
 * it may have been a kill. */
static void check_oom_at_end(Watch *watch)
{
    if (!ended_by_itself(watch->life.reason))
        return;
    tree_refresh(&watch->tree);
    uint64_t suspects = watch->tree.departures;
    if (watch->life.reason == ENDED_FAILED)
        suspects++;
    else if (watch->workload && suspects)
        suspects--;
    oom_watch_check(&watch->oom, suspects);
}

void watch_run(void *context)
{
    Watch *watch = context;
    watch->attached_end = watch->attached ? os_process_watch(watch->attached) : OS_NO_HANDLE;
    watch->attached_exit = UNKNOWN_EXIT;
    watch->doubted_since = NAN;
    watch->awake_at = board_age(watch->board);
    watch->tree = tree_empty();
    if (watch->workload)
        tree_open(&watch->tree, os_job_guard(watch->workload), true);
    adopt_found(watch);
    board_set_roster(watch->board, tree_roster(&watch->tree));
    os_lock(watch->board->lock);
    watch->next_glance = watch->board->pace.next_glance;
    os_unlock(watch->board->lock);

    while (watch->life.stage != STAGE_ENDED) {
        run_due_checks(watch);
        if (watch->life.stage != STAGE_ENDED)
            wait_for_triggers(watch);
    }
    watch->ended_at = board_age(watch->board);
    notice_suspension(watch, watch->ended_at);
    check_oom_at_end(watch);
    tree_close(&watch->tree);
    os_close(&watch->attached_end);
    os_bell_ring(watch->when_ended);
}
