/* Starting a session's workload and threads, and freeing them. */
#include "harness/supervise/session.h"

#include "base/memory.h"
#include "base/patience.h"
#include "harness/runtimes/inject.h"
#include "harness/store/identity.h"
#include "os/clock.h"

/* Before this, there is only the loader to see. */
static const double FIRST_SAMPLE_SECONDS = 0.01;
/* The time allowed for a scenario's teardown, to get ready, and for a service to come back. */
static const double TEARDOWN_SECONDS = 60, READY_SECONDS = 120, RETURN_SECONDS = 60;
static const double SNAPSHOTS_SECONDS = 180;

static void begin_run(Task *task)
{
    Run *run = &task->run;
    for (SeriesId id = 0; id < SERIES_COUNT; id++) /* so a built-in series' position is its id */
        recording_add_series(&run->recording, &BUILT_IN_SERIES[id]);
    identity_stamp(run);
    identity_claim(run);
    run->recording.ended = ENDED_RUNNING;
    recording_add_required_series(&run->recording, &run->plan.settings);
    recording_describe_counters(&run->recording);
    if (!isnan(run->plan.ceiling))
        pairs_take(&task->environment, "SOAK_MAX_MEMORY", string_printf("%.0f", run->plan.ceiling));
    if (task->run.plan.has_teardown && task->controls.duration > 0)
        pairs_take(&task->environment, "SOAK_DURATION",
                   string_printf("%g", task->controls.duration));
}

static void record_obstacle(Run *run, const char *clause)
{
    char *sentence = string_printf("%s cannot track this program: %s.",
                                   run->plan.sites ? "--sites" : "--heap", clause);
    events_add(&run->recording.events, (Event){EVENT_NO_SITES, .text = sentence});
    free(sentence);
}

/* With no flag, a program that gets no probe is mostly one that needs none. */
static void install_probes(Session *session)
{
    Task *task = session->task;
    const char *obstacle;
    session->analyst.sites.folder = inject_probes(
        &task->run.plan, (Workload){&task->words, task->directory, &task->environment},
        &session->scratch, &obstacle);
    if (obstacle && !task->run.plan.light_heap)
        record_obstacle(&task->run, obstacle);
}

/* The run begins once the probes are in, so what the probes take is not in its samples as growth.
 */
static void enter_running(Session *session)
{
    Analyst *analyst = &session->analyst;
    Roster roster = tree_roster(&session->meter.sampler.tree);
    Error obstacle;
    analyst->entrant =
        entrant_open(&session->task->run.plan, &session->meter.follower.slots[0].process,
                     &analyst->sites.folder, &obstacle);
    if (!analyst->entrant)
        record_obstacle(&session->task->run, obstacle.message);
    analyst_enter(analyst, &roster, 0);
    session->board.began = os_seconds();
    roster_free(&roster);
}

static bool prepare_environment(Session *session, Error *error)
{
    Task *task = session->task;
    if ((!task_attaches(task) || task->controls.load) &&
        !(os_scratch_open(&session->scratch, error) &&
          progress_open(&session->meter.progress, &session->scratch, &task->environment, error)))
        return false;
    pairs_set_all(&session->starter.environment, &task->environment); /* without the probes */
    const Plan *plan = &task->run.plan;
    SiteTracker *sites = &session->analyst.sites;
    *sites = (SiteTracker){.lists_all = plan->sites,
                           .is_unasked = plan->light_heap,
                           .is_exact = plan->workload == WORKLOAD_FUNCTION,
                           .came_late = task_attaches(task)};
    strings_add_all(&sites->own, &plan->own);
    if (!task_attaches(task) && (plan->sites || plan->heap || plan->light_heap))
        install_probes(session);
    return true;
}

static bool start_workload(Session *session, Error *error)
{
    const Task *task = session->task;
    const OutputRoute route = {
        {os_standard(task->output_to_stderr ? OS_ERRORS : OS_OUTPUT), os_standard(OS_ERRORS)},
        task->in_foreground};
    OsLaunch launch = {.words = (const char *const *)task->words.items,
                       .directory = task->directory,
                       .environment = &task->environment,
                       .scratch = session->scratch.root,
                       .streams = {task->in_foreground ? os_standard(OS_INPUT) : OS_NO_HANDLE}};
    if (!output_open(&session->output, &route, launch.streams + OS_OUTPUT, error) ||
        !(session->watch.workload = os_job_start(&launch, error)))
        return false;
    session->pid = os_job_command(session->watch.workload);
    session->container = os_container_of(session->pid);
    sampler_open(&session->meter.sampler, os_job_guard(session->watch.workload));
    return output_start(&session->output, error);
}

static char *list_slots(const Follower *follower, const Secrets *secrets)
{
    enum { MOST_LISTED = 8 };
    Text list = {0};
    for (size_t i = 0; i < MIN_OF(follower->slot_count, MOST_LISTED); i++)
        text_printf(&list, "%s%s (pid %d)", i ? ", " : "", follower->slots[i].title,
                    follower->slots[i].process.pid);
    if (follower->slot_count > MOST_LISTED)
        text_printf(&list, " and %zu more", follower->slot_count - MOST_LISTED);
    char *text = text_take(&list);
    secrets_redact(secrets, &text);
    return text;
}

/* One container's limit says nothing of processes that are spread over several. */
static OsContainer *container_of_all(const Roster *processes)
{
    OsContainer *container = os_container_of(processes->items[0].pid);
    bool is_common = true;
    for (size_t i = 1; i < processes->count && is_common; i++) {
        OsContainer *other = os_container_of(processes->items[i].pid);
        is_common = os_container_equal(container, other);
        free(other);
    }
    if (is_common)
        return container;
    free(container);
    return os_container_none();
}

static bool attach(Session *session, Error *error)
{
    const Attachment *attachment = &session->task->attachment;
    Follower *follower = &session->meter.follower;
    Roster found = {0};
    if (!follower_open(follower, attachment, &found, error)) {
        roster_free(&found);
        return false;
    }
    session->pid = follower->slots[0].process.pid;
    if (follower_searches(follower))
        session->found = list_slots(follower, &session->task->secrets);
    else if (found.count == 1)
        session->watch.attached = session->pid;
    OsContainer *named = attachment->cgroup ? os_container_at(attachment->cgroup) : NULL;
    session->container = named ? named : container_of_all(&found);
    sampler_attach(&session->meter.sampler, &found);
    session->meter.sampler.container_is_named = named != NULL;
    board_set_found(&session->board, found);
    if (session->task->run.plan.sites || session->task->run.plan.heap)
        enter_running(session);
    return true;
}

/* With a duration, a service has until the end of that to come back. */
static double seconds_to_return(const Task *task)
{
    return task->controls.duration > 0 ? (double)INFINITY : patience(RETURN_SECONDS);
}

/* With --ready, the starter thread starts the load later. */
static bool start_load(Session *session, OsPid target, Error *error)
{
    Starter *starter = &session->starter;
    pairs_take(&starter->environment, "SOAK_PID", string_printf("%d", target));
    starter->scratch = session->scratch.root;
    const bool ok = session->task->run.plan.awaits_ready || starter_start_load(starter, error);
    session->watch.load = starter->load;
    return ok;
}

static void set_limits(Session *session)
{
    Task *task = session->task;
    const Nvml *nvml = session->meter.sampler.nvml;
    session->meter.has_rounds = task->run.plan.workload == WORKLOAD_FUNCTION;
    session->meter.seconds_to_return = seconds_to_return(task);
    session->bounds = bounds_of(&task->run, session->container, !task_attaches(task),
                                nvml ? nvml_capacity(nvml) : (double)NAN);
    session->meter.sampler.container = session->container;
    session->watch.oom = oom_watch_start(session->container);
    session->board.pace = pace_start(task->controls.interval, session->bounds.ceiling);
    session->board.pace.next_sample = FIRST_SAMPLE_SECONDS;
    session->analyst.sites.limits =
        trend_limits(&task->run.plan.settings, &task->run.recording.series[SERIES_PRIVATE]);
    const double deadline = task->controls.duration + task->controls.extend;
    session->watch.life = lifecycle_start(task->controls.duration > 0 ? deadline : (double)INFINITY,
                                          task_attaches(task), task->controls.load != NULL);
    session->watch.life.teardown_seconds =
        task->run.plan.has_teardown ? patience(TEARDOWN_SECONDS) : 0;
    if (task->run.plan.sites && session->analyst.sites.folder)
        session->watch.life.snapshot_seconds = patience(SNAPSHOTS_SECONDS);
    const double timeout = task->controls.ready_timeout;
    if (task->run.plan.awaits_ready)
        lifecycle_await_ready(&session->watch.life, timeout > 0 ? timeout : READY_SECONDS);
}

/* The watch comes last: once it runs, only the end of the workload ends it. */
static bool start_threads(Session *session, Error *error)
{
    OsThread **threads = session->threads;
    const bool analyses = session->analyst.sites.folder ||
                          session->task->controls.fail_fast == SWITCH_ON ||
                          session->task->controls.extend > 0;
    return (threads[THREAD_METER] = os_thread_start(meter_run, &session->meter, error)) &&
           (!analyses ||
            (threads[THREAD_ANALYST] = os_thread_start(analyst_run, &session->analyst, error))) &&
           (threads[THREAD_SCRIBE] = os_thread_start(scribe_run, &session->scribe, error)) &&
           (!session->task->run.plan.awaits_ready ||
            (threads[THREAD_STARTER] = os_thread_start(starter_run, &session->starter, error))) &&
           (threads[THREAD_WATCH] = os_thread_start(watch_run, &session->watch, error));
}

static bool start(Session *session, Error *error)
{
    const Task *task = session->task;
    if (!board_open(&session->board, error) || !os_bell_open(&session->scribe.bell, error) ||
        !prepare_environment(session, error))
        return false;
    output_look_for(&session->output, &task->controls, &session->board.bells[BELL_METER]);
    if (task->controls.log && !logfile_open(&session->log, task->controls.log, !task_attaches(task),
                                            &session->output, error))
        return false;
    Error no_gpu; /* NVML is slow to start, so that comes before the workload */
    Nvml *nvml = task->without_gpu ? NULL : nvml_open(&no_gpu);
    OsGpuCounters *gpu_counters = task->without_gpu ? NULL : os_gpu_counters_open();
    session->board.began = os_seconds();
    const bool started =
        task_attaches(task) ? attach(session, error) : start_workload(session, error);
    session->meter.sampler.nvml = nvml;
    session->meter.sampler.gpu_counters = gpu_counters;
    heaps_open(&session->meter.sampler.heaps, &task->run.plan, session->analyst.sites.folder);
    if (!started || !start_load(session, session->pid, error))
        return false;
    set_limits(session);
    if (task_attaches(task))
        meter_sample_now(&session->meter);
    return start_threads(session, error);
}

Session *session_open(Task *task, Recorder *recorder, BatchContext *shared, Error *error)
{
    Session *session = memory_new(1, sizeof *session);
    Board *board = &session->board;
    session->task = task;
    session->shared = shared;
    session->recorder = recorder;
    session->watch = (Watch){board, &session->bounds, .late_load = &session->starter.load,
                             .when_ended = shared->bell};
    session->meter =
        (Meter){board, &session->bounds, recorder, &session->output, .latest = sample_empty()};
    session->scribe = (Scribe){recorder, &session->output, &task->secrets, OS_NO_HANDLE};
    session->analyst = (Analyst){board, task, recorder, &session->bounds, &shared->console};
    session->starter = (Starter){board, task, recorder, &session->output};
    output_init(&session->output, &shared->console);
    progress_init(&session->meter.progress, &task->secrets);
    begin_run(task);
    if (start(session, error))
        return session;
    board_set_stage(board, STAGE_ENDED, ENDED_NONE);
    os_job_kill(session->watch.workload);
    output_hurry(&session->output);
    output_finish(&session->output);
    session_close(session);
    return NULL;
}

void session_close(Session *session)
{
    os_thread_join(&session->concluder);
    os_bell_ring(session->scribe.bell);
    for (SessionThread thread = 0; thread < THREAD_COUNT; thread++)
        os_thread_join(&session->threads[thread]);
    starter_close(&session->starter);
    os_job_close(session->watch.workload);
    os_close(&session->scribe.bell);
    snapshots_close(&session->analyst.snapshots);
    meter_close(&session->meter);
    sites_close(&session->analyst.sites);
    entrant_close(session->analyst.entrant);
    logfile_close(&session->log);
    output_close(&session->output);
    board_close(&session->board);
    os_scratch_close(&session->scratch);
    free(session->container);
    free(session->found);
    free(session);
}

bool session_has_ended(Session *session)
{
    if (board_status(&session->board).stage != STAGE_ENDED)
        return false;
    if (!session->concluding)
        os_thread_join(&session->threads[THREAD_WATCH]);
    return true;
}
