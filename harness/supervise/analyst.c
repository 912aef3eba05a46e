#include "harness/supervise/analyst.h"

#include <math.h>

#include "base/memory.h"
#include "harness/analysis/analyse.h"
#include "harness/analysis/early.h"
#include "harness/analysis/evidence.h"
#include "harness/analysis/shares.h"
#include "os/clock.h"

/* Naming is slow, so it is rare: it is for `show` in mid-run, and for a run that is lost. */
static const double FIRST_NAMING_SECONDS = 10, LONGEST_NAMING_GAP_SECONDS = 600;
/* Each look is another chance to be wrong, so an extended run goes on by this share of its age. */
static const double EXTENSION_SHARE = 0.2;
static const double SWEEP_SECONDS = 0.5;
static const double SHORTEST_LOOK_GAP_SECONDS = 0.25, LOOK_GAP_SHARE = 0.03;
static const double WANTING_SPACING = 200, ENDING_POLL_SECONDS = 0.05, LONGEST_EXIT_SECONDS = 5;
static const double LONGEST_ABSENCE_SHARE = 0.5;

static Sites find_sites(void *analyst, const GrowingSeries *growing)
{
    return sites_find(&((Analyst *)analyst)->sites, growing);
}

static Holders find_holders(void *context, const HolderQuestion *question)
{
    Analyst *analyst = context;
    return snapshots_find_holders(&analyst->snapshots, &analyst->sites, question);
}

Analysis analyst_analyse(Analyst *analyst, const Run *run)
{
    /* What a program allocates during its start-up and warm-up is no site. */
    const double warm = evidence_warm_second(&run->plan, &run->recording);
    if (isfinite(warm))
        analyst->sites.limits.warmup_seconds = warm;
    return analyse(&run->plan, &run->recording, &(Insight){find_sites, find_holders, analyst});
}

/* Only the sites are kept: whoever reads a run that is going on analyses all of its samples. */
static void name_sites(Analyst *analyst)
{
    Run copy = recorder_snapshot(analyst->recorder);
    Analysis analysis = analyst_analyse(analyst, &copy);
    Sites *kept = &recorder_edit(analyst->recorder)->analysis.sites;
    sites_free(kept);
    *kept = sites_copy(&analysis.sites);
    recorder_done(analyst->recorder, true);
    analysis_free(&analysis);
    run_free(&copy);
}

/* Gives the copy all of its samples. */
static Verdict verdict_so_far(Analyst *analyst, Run *copy)
{
    recorder_load_samples(analyst->recorder, &copy->recording.samples);
    Analysis analysis = analyst_analyse(analyst, copy);
    const Verdict verdict = analysis.verdict;
    analysis_free(&analysis);
    return verdict;
}

/* The outline is thinned, and it is the whole run that will get the verdict, so both must agree. */
static bool growth_is_certain(Analyst *analyst, const Status *status)
{
    const double by_steps = status->sampled_at * status->total_steps / status->steps;
    const double duration = analyst->task->controls.duration;
    const double planned = duration > 0 ? fmin(duration, by_steps) : by_steps;
    Run copy = recorder_snapshot(analyst->recorder);
    const bool certain = early_growth_is_certain(&copy.plan, &copy.recording, planned) &&
                         verdict_so_far(analyst, &copy) == VERDICT_GROWTH &&
                         early_growth_is_certain(&copy.plan, &copy.recording, planned);
    run_free(&copy);
    return certain;
}

static bool is_decided(Analyst *analyst)
{
    Run copy = recorder_snapshot(analyst->recorder);
    copy.recording.ended = ENDED_DURATION; /* as it would be */
    const bool decided = verdict_so_far(analyst, &copy) != VERDICT_INCONCLUSIVE;
    run_free(&copy);
    return decided;
}

/* Returns when to ask again. */
static double consider_extending(Analyst *analyst)
{
    if (!is_decided(analyst))
        return board_age(analyst->board) * (1 + EXTENSION_SHARE);
    board_post(analyst->board, (Trigger){TRIGGER_DECIDED});
    return INFINITY;
}

/* Called often while a snapshot is awaited, so it also renews the lease. */
static bool is_being_stopped(void *context)
{
    Analyst *analyst = context;
    entrant_renew_lease(analyst->entrant);
    return board_status(analyst->board).stage >= STAGE_TERMINATING;
}

/* With `ending`, only of that process, which is about to exit. */
static void take_snapshots(Analyst *analyst, const Roster *roster, const SiteHistory *ending)
{
    Board *board = analyst->board;
    const Status status = board_status(board);
    board_hold_samples(board, true);
    Run copy = recorder_snapshot(analyst->recorder);
    recorder_load_samples(analyst->recorder, &copy.recording.samples);
    copy.recording.ended = status.reason ? status.reason : ENDED_COMPLETED;
    if (recording_last_phase(&copy.recording, PHASE_RELEASED))
        sites_read_now(&analyst->sites, roster, board_age(board), NAN);
    Analysis analysis = analyst_analyse(analyst, &copy);
    if (snapshots_would_explain(&analysis)) {
        const SnapshotContext context = {board->began,
                                         bounds_room(analyst->bounds, status.bounded_bytes),
                                         shares_growth(&analysis, &copy.recording),
                                         !ending && analysis.verdict == VERDICT_GROWTH &&
                                             status.reason != ENDED_MEMORY_LIMIT &&
                                             status.reason != ENDED_COMPLETED,
                                         analyst->sites.is_exact,
                                         sites_exceed_growth(&copy.recording, &analysis),
                                         analyst->entrant != NULL,
                                         is_being_stopped,
                                         analyst};
        board_post(board, (Trigger){TRIGGER_SNAPSHOT_BEGUN});
        snapshots_take(&analyst->snapshots, &analyst->sites, &analysis, &context, ending);
        if (analyst->sites.is_exact) /* its driver has only now looked for sites */
            sites_read_now(&analyst->sites, roster, board_age(board), status.steps);
    }
    analysis_free(&analysis);
    run_free(&copy);
}

/* What a snapshot has left in its memory is not to be sampled. */
static void await_exit(OsPid pid)
{
    OsProcess process;
    const double deadline = os_seconds() + LONGEST_EXIT_SECONDS;
    while (os_process_find(pid, &process) && !process.zombie && os_seconds() < deadline)
        os_sleep(ENDING_POLL_SECONDS);
}

/* A process that missed much of the run is not what the verdict is about, and gets no snapshot. */
static void snapshot_ending_processes(Analyst *analyst, const Roster *roster)
{
    const SiteHistory *ending;
    while ((ending = snapshots_find_ending(&analyst->snapshots, &analyst->sites))) {
        char *table = string_copy(ending->path);
        const OsPid pid = ending->pid;
        if (ending->seconds[0] < LONGEST_ABSENCE_SHARE * board_age(analyst->board)) {
            const size_t snapshots_before = analyst->snapshots.count;
            take_snapshots(analyst, roster, ending);
            snapshots_dismiss(&analyst->snapshots, table);
            if (analyst->snapshots.count > snapshots_before)
                await_exit(pid);
            board_hold_samples(analyst->board, false);
        }
        snapshots_dismiss(&analyst->snapshots, table);
        free(table);
    }
}

/* After a baseline, any process may prove to retain memory. */
static double want_snapshots(Analyst *analyst, double due)
{
    const double began = os_work_seconds();
    const bool has_baseline = board_status(analyst->board).has_baseline;
    if (!has_baseline && board_age(analyst->board) < due)
        return due;
    snapshots_want(&analyst->snapshots, &analyst->sites, has_baseline);
    return board_age(analyst->board) +
           fmax(SHORTEST_LOOK_GAP_SECONDS, WANTING_SPACING * (os_work_seconds() - began));
}

static double rest_seconds(const Analyst *analyst)
{
    return analyst->snapshots.wanted.count ? ENDING_POLL_SECONDS : SWEEP_SECONDS;
}

/* A workload that was sent a signal, or whose load has ended, may yet end by itself. */
static void wind_up(Analyst *analyst, const Roster *roster)
{
    Board *board = analyst->board;
    for (Stage stage; (stage = board_status(board).stage) < STAGE_TERMINATING;) {
        if (stage == STAGE_SNAPSHOTS) {
            take_snapshots(analyst, roster, NULL);
            break;
        }
        snapshot_ending_processes(analyst, roster);
        os_bell_wait(board->bells[BELL_ANALYST], rest_seconds(analyst));
    }
    snapshots_dismiss(&analyst->snapshots, NULL);
    board_post(board, (Trigger){TRIGGER_SNAPSHOTS_OVER});
}

static void say(void *console, const char *sentence)
{
    console_say(console, "%s", sentence);
}

void analyst_enter(Analyst *analyst, const Roster *roster, double now)
{
    entrant_enter(analyst->entrant, roster, now, say, analyst->console);
}

void analyst_run(void *context)
{
    Analyst *analyst = context;
    Board *board = analyst->board;
    Roster roster = {0};
    uint64_t roster_version = 0;
    double next_naming = FIRST_NAMING_SECONDS, next_look = 0, next_sweep = 0, next_wanting = 0;
    double judged_calls = 0;
    double next_decision =
        analyst->task->controls.extend > 0 ? analyst->task->controls.duration : (double)INFINITY;
    for (;;) {
        os_bell_wait(board->bells[BELL_ANALYST],
                     fmin(rest_seconds(analyst), next_decision - board_age(board)));
        const Status status = board_status(board);
        const double now = status.sampled_at;
        if (status.stage != STAGE_WATCHING)
            break;
        if (board_age(board) >= next_decision)
            next_decision = consider_extending(analyst);
        board_update_roster(board, &roster, &roster_version);
        sites_read(&analyst->sites, &roster, now, status.steps);
        analyst_enter(analyst, &roster, board_age(board));
        /* The exit of an attached process is never held up. */
        if (analyst->sites.lists_all && !analyst->entrant) {
            next_wanting = want_snapshots(analyst, next_wanting);
            snapshot_ending_processes(analyst, &roster);
        }
        if (board_age(board) >= next_sweep) {
            sites_sweep(&analyst->sites, false);
            next_sweep = board_age(board) + SWEEP_SECONDS;
        }
        if (analyst->task->controls.sites == SWITCH_ON && now >= next_naming) {
            name_sites(analyst);
            next_naming = board_age(board) + fmin(now / 2, LONGEST_NAMING_GAP_SECONDS);
        }
        if (analyst->task->run.plan.workload == WORKLOAD_FUNCTION && status.steps > judged_calls) {
            judged_calls = status.steps;
            if (is_decided(analyst))
                board_post(board, (Trigger){TRIGGER_VERDICT_CERTAIN});
        }
        if (analyst->task->controls.fail_fast == SWITCH_ON && now >= next_look) {
            if (growth_is_certain(analyst, &status))
                board_post(board, (Trigger){TRIGGER_VERDICT_CERTAIN});
            next_look = now + fmax(LOOK_GAP_SHARE * now, SHORTEST_LOOK_GAP_SECONDS);
        }
    }
    wind_up(analyst, &roster);
    roster_free(&roster);
}
