#include "harness/run/session.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "harness/run/identity.h"
#include "harness/run/secrets.h"
#include "harness/trend/early.h"
#include "harness/trend/judge.h"

static const double FIRST_SAMPLE_SECONDS = 0.01, SAVE_SECONDS = 0.7, GRACE_SECONDS = 5;
static const double LOAD_PATIENCE_SECONDS = 3, TEARDOWN_SECONDS = 60, FIRST_NAMING_SECONDS = 10;
/* A workload that ignores the request to stop is killed once it is this far over its ceiling. */
static const double OVERSHOOT = 1.1;
enum { MOST_PHASES = 10000 };

double session_age(const Session *session)
{
    return clock_seconds() - session->began;
}

static bool start_workload(Session *session, Error *error)
{
    const Plan *plan = session->plan;
    const OutputRoute route = {
        {plan->output_to_stderr ? STDERR_FILENO : STDOUT_FILENO, STDERR_FILENO},
        plan->in_foreground,
        plan->step_pattern};
    Launch launch = {plan->words,
                     plan->directory,
                     &plan->environment,
                     session->progress.folder,
                     {plan->in_foreground ? STDIN_FILENO : -1, -1, -1}};
    const bool ok = output_open(&session->output, &route, launch.streams + 1, error) &&
                    child_start(&session->workload, &launch, error);
    for (size_t i = 1; i < COUNT_OF(launch.streams); i++)
        if (launch.streams[i] > STDERR_FILENO)
            close(launch.streams[i]);
    if (ok)
        sampler_open(&session->sampler, session->workload.guard, true);
    return ok;
}

static bool attach(Session *session, Error *error)
{
    const pid_t pid = session->plan->pid;
    if (!sampler_open(&session->sampler, pid, false))
        return error_input(error, "no process %d is running. Find its id with ps or pgrep.", pid);
    session->attached_fd = (int)syscall(SYS_pidfd_open, pid, 0);
    return true;
}

static bool start_load(Session *session, pid_t target, Error *error)
{
    Pairs environment = {0};
    char *pid = string_printf("%d", target);
    pairs_set(&environment, "SOAK_PID", pid);
    pairs_set(&environment, "SOAK_PROGRESS",
              pairs_get(&session->plan->environment, "SOAK_PROGRESS"));
    pairs_set(&environment, "SOAK_ACK", pairs_get(&session->plan->environment, "SOAK_ACK"));
    const char *const words[] = {"/bin/sh", "-c", session->plan->load, NULL};
    const Launch launch = {(char *const *)words,
                           NULL,
                           &environment,
                           session->progress.folder,
                           {-1, STDERR_FILENO, STDERR_FILENO},
                           .own_group = true};
    const bool ok = child_start(&session->load, &launch, error);
    pairs_free(&environment);
    free(pid);
    return ok;
}

static void release(Session *session)
{
    child_close(&session->load);
    child_close(&session->workload);
    if (session->attached_fd >= 0)
        close(session->attached_fd);
    output_close(&session->output);
    progress_close(&session->progress);
    sampler_close(&session->sampler);
    sites_close(&session->sites);
}

bool session_start(Session *session, Plan *plan, Store *store, Error *error)
{
    *session = (Session){.plan = plan,
                         .run = &plan->run,
                         .attached_fd = -1,
                         .recorder = {.store = store},
                         .term_at = INFINITY,
                         .kill_at = INFINITY};
    output_init(&session->output);
    progress_init(&session->progress);
    Run *run = session->run;
    for (size_t i = 0; i < METRIC_COUNT; i++) { /* so a built-in series' column is its id */
        run_column(run, METRICS[i].name);
        session->latest.values[i] = NAN;
    }
    identity_stamp(run);
    identity_claim(run);
    secrets_redact(&run->command);
    run->ended = ENDED_RUNNING;

    /* NVML is slow to start, so that comes before the workload. */
    Error no_gpu;
    Nvml *nvml = plan->without_gpu ? NULL : nvml_open(&no_gpu);
    if (nvml)
        run->tracks[METRIC_GPU].limit = run->tracks[METRIC_GPU_DEVICE].limit = nvml_capacity(nvml);
    if (!isnan(run->ceiling))
        pairs_take(&plan->environment, "SOAK_MAX_MEMORY", string_printf("%.0f", run->ceiling));
    if (plan->tears_down && plan->duration > 0)
        pairs_take(&plan->environment, "SOAK_DURATION", string_printf("%g", plan->duration));
    bool ok = !(plan->words || plan->load) ||
              progress_open(&session->progress, &plan->environment, error);
    if (ok && plan->sites)
        sites_open(&session->sites, plan->words ? plan->words[0] : NULL, session->progress.folder,
                   &plan->environment, run);
    session->began = clock_seconds();
    ok = ok && (plan->words ? start_workload(session, error) : attach(session, error));
    session->sampler.nvml = nvml;
    const pid_t pid = plan->words ? session->workload.pid : plan->pid;
    if (!ok || (plan->load && !start_load(session, pid, error))) {
        release(session);
        return false;
    }
    bounds_open(&session->bounds, run, pid, plan->words != NULL);
    session->pace = pace_start(plan->interval, session->bounds.ceiling);
    if (plan->words) /* before this, there is only the loader to see */
        session->pace.next_sample = FIRST_SAMPLE_SECONDS;
    return true;
}

void session_stop(Session *session, Ended reason, double patience_seconds)
{
    if (!session->stopping)
        session->stopping = reason;
    else if (reason == ENDED_COMPLETED || (reason == ENDED_FAILED && session->stopping != reason))
        return; /* that is only the effect of the first stop */
    session->term_at = fmin(session->term_at, session_age(session) + patience_seconds);
    session->kill_at = fmin(session->kill_at, session->term_at + GRACE_SECONDS);
}

static void record(Session *session, double second, const Sample *sample)
{
    Progress *progress = &session->progress;
    Run *run = session->run;
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        progress->fresh[i] = sample->values[i];
        if (!isnan(sample->values[i]))
            session->latest.values[i] = sample->values[i];
    }
    run->seconds = second;
    run->steps = isnan(progress->step) ? session->output.step : progress->step;
    run->cpu_seconds = session->sampler.cpu_seconds;
    recorder_add(&session->recorder, second, run->steps, progress->fresh, run->track_count);
    for (size_t i = 0; i < run->track_count; i++)
        progress->fresh[i] = NAN;
}

/* A load that is still going gets a moment to finish, or to fail for want of its server. */
static void hear_the_end(Session *session)
{
    const bool failed = session->workload.status != 0;
    session_stop(session, failed ? ENDED_FAILED : ENDED_COMPLETED,
                 !failed && child_is_running(&session->load) ? LOAD_PATIENCE_SECONDS : 0);
}

static void take_sample(Session *session, bool urgent)
{
    const double second = round(session_age(session) * 1e6) / 1e6;
    Sample sample;
    if (!sampler_take(&session->sampler, urgent, &sample)) {
        pace_sampled(&session->pace, second, 0, 0, 0);
        if (!session->plan->words && session->attached_fd < 0)
            hear_the_end(session);
        return;
    }
    record(session, second, &sample);
    sites_read(&session->sites, &session->sampler.tree, second, session->run->steps, session->run);
    const double resident = sample.values[METRIC_RSS];
    double bounded = sample.values[METRIC_PRIVATE] + sample.values[METRIC_SHARED];
    if (urgent && isnan(bounded)) /* it may not be read, and this is the nearest that may */
        bounded = resident;
    pace_sampled(&session->pace, second, resident, bounded, sample.cost_seconds);
    if (bounded >= session->bounds.ceiling ||
        (session->plan->words && bounds_endanger_machine(&session->bounds, bounded)))
        session_stop(session, ENDED_MEMORY_LIMIT, 0);
}

static void glance(Session *session, double now)
{
    if (now >= session->next_refresh) {
        const double started = clock_work_seconds();
        tree_refresh(&session->sampler.tree);
        session->next_refresh = now + fmax(0.05, 100 * (clock_work_seconds() - started));
    }
    const double started = clock_work_seconds(), resident = sampler_glance(&session->sampler);
    const PaceAdvice advice =
        pace_glanced(&session->pace, now, resident, clock_work_seconds() - started);
    if (!session->stopping && advice != PACE_WAIT)
        take_sample(session, advice == PACE_SAMPLE_URGENTLY);
    else if (pace_estimate(&session->pace, resident) >
             OVERSHOOT * session->bounds.ceiling + MIB(32))
        session->kill_at = now;
}

static void hear_progress(Session *session)
{
    Run *run = session->run;
    const double until = clock_seconds() + 0.1;
    for (char *phase; (phase = progress_read(&session->progress, run));) {
        /* In a flood of phases, the later ones share the last sample. */
        if (!session->stopping && clock_seconds() < until)
            take_sample(session, true);
        progress_acknowledge(&session->progress);
        if (run->phase_count < MOST_PHASES)
            APPEND(run->phases, run->phase_count, (Phase){phase, run->seconds});
        else
            free(phase);
        session->recorder.record_changed = true;
    }
}

static void hear_children(Session *session)
{
    Child *workload = &session->workload, *load = &session->load;
    child_listen(workload);
    child_listen(load);
    /* What a command leaves behind when it succeeds is a daemon, and is watched on. */
    if (workload->empty || (workload->guard && workload->exited && workload->status))
        hear_the_end(session);
    const bool left_alone =
        !session->stopping || (session->stopping == ENDED_COMPLETED && isfinite(session->term_at));
    if (load->exited && load->status && left_alone) {
        char *how = WIFEXITED(load->status)
                        ? string_printf("it exited with %d", WEXITSTATUS(load->status))
                        : string_printf("signal %d ended it", WTERMSIG(load->status));
        pairs_take(&session->run->notes, "load_failed", how);
        session->stopping = ENDED_FAILED;
        session_stop(session, ENDED_FAILED, 0);
    } else if (load->empty) {
        session_stop(session, ENDED_COMPLETED, 0);
    }
}

/* The whole device's memory stands in for the tree's only when the tree uses the GPU and the
 * driver cannot say how much. Otherwise it is other people's. */
static void weigh_whole_device(Session *session)
{
    static const char SETTING[] = "ignore.gpu_whole_device", AUTOMATIC[] = "not this workload's";
    Pairs *settings = &session->run->settings;
    const double *latest = session->latest.values;
    const bool stands_in = session->sampler.uses_gpu && isnan(latest[METRIC_GPU]);
    const char *now = pairs_get(settings, SETTING);
    if (isnan(latest[METRIC_GPU_DEVICE]) ||
        (stands_in ? !string_equal(now, AUTOMATIC) : now != NULL))
        return;
    if (stands_in)
        pairs_remove(settings, SETTING);
    else
        pairs_set(settings, SETTING, AUTOMATIC);
    session->recorder.record_changed = true;
}

/* Brings into the run's record what the session's parts have learned. */
static void update_record(Session *session)
{
    Run *run = session->run;
    bool *changed = &session->recorder.record_changed;
    weigh_whole_device(session);
    if (session->output.changed) {
        free(run->output);
        run->output = output_last_lines(&session->output);
        secrets_redact(&run->output);
    }
    for (size_t i = 0; session->progress.notes_changed && i < run->notes.count; i++)
        secrets_redact(&run->notes.items[i].value);
    *changed = *changed || session->output.changed || session->progress.notes_changed;
    session->output.changed = session->progress.notes_changed = false;

    for (size_t i = 0; i < METRIC_COUNT; i++) {
        if (!string_equal(run->tracks[i].process, session->sampler.grower_names[i])) {
            string_replace(&run->tracks[i].process, session->sampler.grower_names[i]);
            *changed = true;
        }
    }
}

static void save(Session *session, double now)
{
    double *limit = &session->run->tracks[METRIC_FDS].limit;
    const double reachable =
        session->latest.values[METRIC_FDS] + sampler_spare_descriptors(&session->sampler);
    if (!session->stopping && !isnan(reachable) && !(fabs(reachable - *limit) < 0.05 * reachable)) {
        *limit = reachable;
        session->recorder.record_changed = true;
    }
    /* Naming is slow, so it is rare: it is for `show` in mid-run, and for a run that is lost. */
    if (session->plan->sites && !session->stopping &&
        now >= fmax(session->next_naming, FIRST_NAMING_SECONDS)) {
        sites_conclude(&session->sites, session->run);
        session->next_naming = now + fmin(now / 2, 600);
        session->recorder.record_changed = true;
    }
    bounds_check_oom(&session->bounds, session->sampler.tree.departures);
    update_record(session);
    Error retried;
    const bool saved = recorder_save(&session->recorder, session->run, &retried);
    session->next_save = now + (saved ? SAVE_SECONDS : SAVE_SECONDS / 10);
}

static void look_for_early_verdict(Session *session, double now)
{
    const double by_steps = now * session->progress.total_steps / session->run->steps;
    const double planned =
        session->plan->duration > 0 ? fmin(session->plan->duration, by_steps) : by_steps;
    session->next_look = fmax(1.03 * now, now + 0.25);
    if (early_growth_is_certain(session->run, &session->recorder.outline, planned)) {
        /* The outline is thinned, and it is the whole run that will get the verdict. */
        recorder_recall(&session->recorder, session->run);
        if (early_growth_is_certain(session->run, &session->run->samples, planned))
            session_stop(session, ENDED_VERDICT, 0);
        samples_free(&session->run->samples);
    }
}

static void end_children(Session *session, double now)
{
    const int signal = now >= session->kill_at ? SIGKILL : now >= session->term_at ? SIGTERM : 0;
    if (!signal)
        return;
    if (session->stopping == ENDED_COMPLETED && child_is_running(&session->load))
        pairs_set(&session->run->notes, "load", "it outlasted the program, and was stopped");
    child_signal(&session->load, signal, true);
    child_signal(&session->workload, signal, true);
    session->term_at = INFINITY;
    if (signal == SIGKILL)
        session->kill_at = INFINITY;
}

void session_events(const Session *session, struct pollfd events[SESSION_EVENTS])
{
    const Child *workload = &session->workload, *load = &session->load;
    output_events(&session->output, events);
    events[EVENT_WORKLOAD] = (struct pollfd){
        child_is_running(workload) ? workload->socket : session->attached_fd, POLLIN, 0};
    events[EVENT_LOAD] = (struct pollfd){child_is_running(load) ? load->socket : -1, POLLIN, 0};
    events[EVENT_PROGRESS] = (struct pollfd){session->progress.fd, POLLIN, 0};
}

static double deadline_of(const Session *session)
{
    const Plan *plan = session->plan;
    return plan->duration > 0 ? plan->duration + (plan->tears_down ? TEARDOWN_SECONDS : 0)
                              : (double)INFINITY;
}

double session_seconds_to_wait(const Session *session)
{
    double due = fmin(session->pace.next_glance, fmin(session->term_at, session->kill_at));
    if (!session->stopping)
        due = fmin(due, fmin(session->pace.next_sample, deadline_of(session)));
    /* With frequent samples, saving rides on their wake-ups. */
    return fmax(fmin(due, session->next_save + 0.1) - session_age(session), 0);
}

void session_advance(Session *session, const struct pollfd events[SESSION_EVENTS])
{
    output_move(&session->output, events);
    if (events[EVENT_PROGRESS].revents)
        hear_progress(session);
    if (events[EVENT_WORKLOAD].revents && session->attached_fd >= 0) {
        Child *attached = &session->workload;
        attached->exited =
            proc_exit_status(session->plan->pid, session->attached_fd, &attached->status);
        close(session->attached_fd);
        session->attached_fd = -1;
        session->pace.next_sample = 0; /* to see whether any descendant is left */
    }
    if (events[EVENT_WORKLOAD].revents || events[EVENT_LOAD].revents)
        hear_children(session);

    const double now = session_age(session);
    const bool time_is_up = now >= deadline_of(session);
    if (!session->stopping && (now >= session->pace.next_sample || time_is_up))
        take_sample(session, time_is_up);
    else if (now >= session->pace.next_glance)
        glance(session, now);
    if (time_is_up && !session->stopping)
        session_stop(session, ENDED_DURATION, 0);
    if (session->plan->fail_fast && !session->stopping && now >= session->next_look)
        look_for_early_verdict(session, now);
    end_children(session, session_age(session));
    if (now >= session->next_save)
        save(session, now);
    session->done = session->stopping && !child_is_running(&session->workload) &&
                    !child_is_running(&session->load);
}

static Ended ending_of(Session *session)
{
    if (session->stopping != ENDED_COMPLETED && session->stopping != ENDED_FAILED)
        return session->bounds.oom_killed ? ENDED_OOM_KILLED : session->stopping;
    /* An attached process leaves no status, so any end of it may have been a kill. */
    tree_refresh(&session->sampler.tree);
    const bool failed = session->stopping == ENDED_FAILED;
    const uint64_t clean_exits = session->plan->words && !failed ? 1 : 0;
    bounds_check_oom(&session->bounds, session->sampler.tree.departures + (failed ? 1 : 0) -
                                           MIN_OF(clean_exits, session->sampler.tree.departures));
    if (session->bounds.oom_killed)
        return ENDED_OOM_KILLED;
    if (!failed && session->plan->tears_down && session->run->steps < session->progress.total_steps)
        return ENDED_DURATION;
    return run_last_phase(session->run, "out-of-memory") ? ENDED_OUT_OF_MEMORY : session->stopping;
}

/* What the workload reported after the last sample would otherwise be lost. */
static void record_last_words(Session *session)
{
    bool any = false;
    for (size_t i = METRIC_COUNT; i < session->run->track_count; i++)
        any = any || !isnan(session->progress.fresh[i]);
    Sample nothing = {0};
    for (size_t i = 0; i < METRIC_COUNT; i++)
        nothing.values[i] = NAN;
    if (any && (session->stopping == ENDED_COMPLETED || session->stopping == ENDED_FAILED))
        record(session, round(session_age(session) * 1e6) / 1e6, &nothing);
}

void session_finish(Session *session)
{
    Run *run = session->run;
    const Child *workload = &session->workload;
    hear_progress(session);
    record_last_words(session);
    run->seconds = round(session_age(session) * 1e6) / 1e6;

    run->steps = isnan(session->progress.step) ? session->output.step : session->progress.step;
    if (workload->exited) {
        run->cpu_seconds = fmax(workload->cpu_seconds, run->cpu_seconds);
        if (WIFEXITED(workload->status))
            run->exit_code = WEXITSTATUS(workload->status);
        else
            run->signal = WTERMSIG(workload->status);
    }
    run->ended = ending_of(session);
    update_record(session);
    recorder_recall(&session->recorder, run);
    judge_run(run);
    sites_conclude(&session->sites, run);
    release(session);
    session->recorder.record_changed = true;
}
