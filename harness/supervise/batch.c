#include "harness/supervise/batch.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/patience.h"
#include "harness/history/revision.h"
#include "harness/store/rescue.h"
#include "harness/supervise/display.h"
#include "harness/supervise/interrupt.h"
#include "harness/supervise/preparation.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/missing.h"

/* How long to wait for the database's lock: while runs go on, and once all have ended. */
static const double BRIEF_PATIENCE_SECONDS = 0.005, LAST_PATIENCE_SECONDS = 1;
static const double LAST_TRIES_SECONDS = 10, RETRY_SECONDS = 0.1, PREPARING_SECONDS = 0.05;
static const double INTERRUPTED_WAIT_SECONDS = 2, DAEMON_NEWS_SECONDS = 1;

typedef struct {
    const Batch *batch;
    BatchContext shared;
    Session **active;
    size_t active_count;
    Preparation *preparing; /* the next task: one at a time, since they may share a folder */
    Display display;
    Interrupts interrupts;
    OsTerminalModes *modes; /* before a workload had the terminal */
    bool has_reported_daemon;
    Error *error; /* the first error, which is reported */
} Loop;

static void keep_error(Loop *loop, const Error *error)
{
    if (!loop->error->kind)
        *loop->error = *error;
}

static void report_unreadable_series(Loop *loop, const Run *first, OsPid pid)
{
    Text names = {0};
    for (SeriesId id = 0; id < SERIES_COUNT && first->recording.samples.count; id++) {
        const SeriesKind *kind = &BUILT_IN_SERIES[id];
        const bool may_lack = OS_SYSTEM == OS_WINDOWS && (id == SERIES_MAPS || id == SERIES_SHARED);
        if (!may_lack && kind->owner == OWNER_TREE && kind->role == ROLE_DECIDES &&
            kind->limit != LIMIT_GPU && isnan(samples_get(&first->recording.samples, 0, id)))
            text_printf(&names, "%s%s", names.length ? ", " : "", kind->name);
    }
    if (names.length)
        console_say(&loop->shared.console,
                    "may not read %s of process %d. To record them, run soak as "
                    "that process's user or as %s.",
                    names.data, pid, OS_SYSTEM == OS_WINDOWS ? "an administrator" : "root");
    text_free(&names);
}

static void start(Loop *loop, Task *task, Recorder *recorder)
{
    Error error;
    recorder_open(recorder, &task->run, loop->shared.store, loop->shared.store_lock);
    Session *session = session_open(task, recorder, &loop->shared, &error);
    if (!session) {
        keep_error(loop, &error);
        recorder_close(recorder);
        return;
    }
    loop->active[loop->active_count++] = session;
    recorder_save(recorder, &error); /* so that ids follow the tasks; its scribe tries again */
    Run first = recorder_snapshot(recorder);
    if (recording_event(&first.recording, EVENT_NO_SITES))
        console_say(&loop->shared.console, "%s Carrying on without it.",
                    recording_event(&first.recording, EVENT_NO_SITES)->text);
    if (controls_read_output(&task->controls) && !task_attaches(task) &&
        os_lacks(OS_FEATURE_PSEUDO_TERMINALS))
        console_say(&loop->shared.console, "%s", os_lacks(OS_FEATURE_PSEUDO_TERMINALS));
    if (session->found)
        console_say(&loop->shared.console, "watching %s.", session->found);
    if (task_attaches(task))
        report_unreadable_series(loop, &first, session->pid);
    run_free(&first);
}

/* Sleeps until the handle is ready, a signal has come or the time is up. */
static bool wait_for(Loop *loop, OsWait wait, double seconds)
{
    OsWait waits[] = {wait, {loop->interrupts.queue}};
    const bool woken = os_wait(waits, COUNT_OF(waits), seconds);
    interrupts_handle(&loop->interrupts, loop->active, loop->active_count);
    return woken;
}

/* Waits for a slow reader, unless soak has been interrupted. Frees the text. */
static void print(Loop *loop, OsStream stream, Text *text)
{
    const OsHandle target = os_standard(stream);
    for (size_t at = 0; at < text->length;) {
        console_clear(&loop->shared.console);
        const int64_t taken = os_write(target, text->data + at, text->length - at);
        if (taken == OS_FAILED && stream == OS_OUTPUT && !loop->error->kind)
            error_set(loop->error, ERROR_SYSTEM, "cannot write the results: %s", strerror(errno));
        const double seconds =
            loop->interrupts.signal ? patience(INTERRUPTED_WAIT_SECONDS) : (double)INFINITY;
        if (taken < 0 || (taken == OS_NOT_NOW && !wait_for(loop, (OsWait){target, true}, seconds)))
            break;
        at += (size_t)taken;
    }
    text_free(text);
}

static void describe(Loop *loop, Run *run)
{
    Text summary = {0}, warnings = {0};
    loop->batch->describe(run, &summary, &warnings, loop->batch->context);
    print(loop, OS_OUTPUT, &summary);
    print(loop, OS_ERRORS, &warnings);
}

static void finish(Loop *loop, Session *session)
{
    Run *run = &session->task->run;
    const bool has_reader = !session->output.gave_up;
    session_close(session);
    if (run->recording.exit.signal > 0 || os_exit_was_asked_for(run->recording.exit) ||
        os_exit_is_crash(run->recording.exit))
        os_terminal_restore(loop->modes); /* it had no chance to put them back itself */
    if (has_reader)
        describe(loop, run);
}

static void record_unstarted(Loop *loop, Task *task, Recorder *recorder)
{
    Error retried;
    recorder_open(recorder, &task->run, loop->shared.store, loop->shared.store_lock);
    recorder_save(recorder, &retried);
    describe(loop, &task->run);
}

/* Two servers cannot have one port. And preparing a variant may rebuild what another is running. */
static bool clash(const Task *a, const Task *b)
{
    return (a->controls.ready.port && a->controls.ready.port == b->controls.ready.port) ||
           (a->work && string_equal(a->home, b->home) &&
            string_equal(a->run.plan.name, b->run.plan.name));
}

static bool has_room_for(const Loop *loop, const Task *task)
{
    for (size_t i = 0; i < loop->active_count; i++)
        if (clash(task, loop->active[i]->task))
            return false;
    return loop->active_count < loop->batch->jobs && !loop->interrupts.signal;
}

/* The current folder says nothing about a process that was started elsewhere. */
static const char *source_folder_of(const Task *task)
{
    if (!task->words.count)
        return NULL;
    return task->directory ? task->directory : task->home ? task->home : ".";
}

/* Takes the task as far as it can go without waiting, and tells whether the next one's turn has
 * come. */
static bool advance_task(Loop *loop, Task *task, Recorder *recorder)
{
    if (!loop->preparing && !has_room_for(loop, task))
        return false;
    if (!loop->preparing)
        loop->preparing = preparation_start(task, &loop->shared.console);
    const bool interrupted = loop->interrupts.signal != OS_SIGNAL_NONE;
    if (interrupted)
        preparation_interrupt(loop->preparing);
    if (!preparation_is_over(loop->preparing))
        return false;
    preparation_finish(loop->preparing);
    loop->preparing = NULL;
    revision_record(&task->run, source_folder_of(task));
    if (task->run.recording.ended)
        record_unstarted(loop, task, recorder);
    else if (!interrupted)
        start(loop, task, recorder);
    return true;
}

static void report_daemon(Loop *loop, Session *session)
{
    const Status status = board_status(&session->board);
    if (status.command_exited && status.stage == STAGE_WATCHING && !loop->has_reported_daemon &&
        board_age(&session->board) > DAEMON_NEWS_SECONDS) {
        console_say(&loop->shared.console,
                    "the command has exited; watching what it left running.");
        loop->has_reported_daemon = true;
    }
}

static void advance(Loop *loop)
{
    const double rest = fmin(loop->display.next_at - os_seconds(),
                             loop->preparing ? PREPARING_SECONDS : DAEMON_NEWS_SECONDS);
    wait_for(loop, (OsWait){loop->shared.bell}, rest);
    os_bell_silence(loop->shared.bell);
    for (size_t i = 0; i < loop->active_count;) {
        Session *session = loop->active[i];
        report_daemon(loop, session);
        if (!session->concluding && session_has_ended(session)) {
            interrupts_handle(&loop->interrupts, loop->active, loop->active_count);
            session_conclude(session, interrupts_claim(&loop->interrupts, session));
        }
        if (session->concluded) {
            memmove(&loop->active[i], &loop->active[i + 1],
                    (--loop->active_count - i) * sizeof(Session *));
            finish(loop, session);
        } else {
            i++;
        }
    }
    display_update(&loop->display, loop->active, loop->active_count);
}

static void rescue(Loop *loop, Recorder *recorder, Error *failure)
{
    Run *run = recorder->run;
    recorder_load_samples(recorder, &run->recording.samples);
    char *path = store_rescue(loop->shared.store, run);
    if (path)
        console_say(&loop->shared.console,
                    "the run is saved in %s. Add it to the database with 'soak merge'.", path);
    failure->kind = ERROR_SYSTEM;
    error_append(failure, path ? " The verdict stands."
                               : " The verdict stands, but the run is not stored in full.");
    keep_error(loop, failure);
    free(path);
}

/* Saves what the database refused earlier. Once it has refused for long, each run gets one try. */
static void save_the_rest(Loop *loop, Recorder *recorders, size_t count)
{
    store_set_patience(loop->shared.store, LAST_PATIENCE_SECONDS);
    bool ok = true;
    for (Recorder *recorder = recorders; recorder < recorders + count; recorder++) {
        const double until = os_seconds() + (ok ? patience(LAST_TRIES_SECONDS) : 0);
        Error failure;
        bool saved;
        while (!(saved = !recorder->run || recorder_save(recorder, &failure)) &&
               os_seconds() < until)
            os_sleep(RETRY_SECONDS);
        if (!saved)
            rescue(loop, recorder, &failure);
        ok = ok && saved;
    }
}

static void run_all(Loop *loop, Tasks *tasks, Runs *runs)
{
    Recorder *recorders = memory_new(tasks->count, sizeof *recorders);
    store_set_patience(loop->shared.store, BRIEF_PATIENCE_SECONDS);
    for (size_t next = 0;; advance(loop)) {
        while (next < tasks->count && advance_task(loop, &tasks->items[next], &recorders[next]))
            next++;
        if (!loop->active_count && !loop->preparing)
            break;
    }
    save_the_rest(loop, recorders, tasks->count);
    store_set_patience(loop->shared.store, STORE_USUAL_PATIENCE_SECONDS);
    for (size_t i = 0; i < tasks->count; i++) {
        if (!recorders[i].run)
            continue;
        recorder_close(&recorders[i]);
        APPEND(runs->items, runs->count, tasks->items[i].run);
        tasks->items[i].run = run_empty();
    }
    free(recorders);
}

bool batch_run(const Batch *batch, Tasks *tasks, Store *store, Runs *runs, OsSignal *signal,
               Error *error)
{
    const bool in_foreground = tasks->count && tasks->items[0].in_foreground;
    Loop loop = {batch,
                 {store, os_lock_new()},
                 memory_new(tasks->count, sizeof(Session *)),
                 .modes = in_foreground ? os_terminal_save() : NULL,
                 .error = error};
    loop.display = display_open(&loop.shared.console, in_foreground);
    error->kind = ERROR_NONE;
    if (os_bell_open(&loop.shared.bell, error) && interrupts_open(&loop.interrupts, error)) {
        os_machine_stay_awake();
        run_all(&loop, tasks, runs);
        interrupts_handle(&loop.interrupts, NULL, 0);
        interrupts_close(&loop.interrupts);
    }
    *signal = loop.interrupts.signal;
    os_close(&loop.shared.bell);
    os_lock_free(loop.shared.store_lock);
    free(loop.active);
    free(loop.modes);
    return !error->kind;
}
