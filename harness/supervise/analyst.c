#include "harness/supervise/analyst.h"

#include "harness/analysis/analyse.h"
#include "harness/analysis/early.h"

/* Naming is slow, so it is rare: it is for `show` in mid-run, and for a run that is lost. */
static const double FIRST_NAMING_SECONDS = 10, LONGEST_NAMING_GAP_SECONDS = 600;
/* Each look is another chance to be wrong, so an extended run goes on by this share of its age. */
static const double EXTENSION_SHARE = 0.2;
static const double SWEEP_SECONDS = 0.5;
static const double SHORTEST_LOOK_GAP_SECONDS = 0.25, LOOK_GAP_SHARE = 0.03;

static Analysis analyse_so_far(Analyst *analyst, const Run *copy)
{
    sites_leave_out_start_up(&analyst->sites, &copy->recording);
    return analyse(&copy->plan, &copy->recording, &(SiteSource){sites_find, &analyst->sites});
}

/* Only the sites are kept: whoever reads a run that is going on analyses all of its samples. */
static void name_sites(Analyst *analyst)
{
    Run copy = recorder_snapshot(analyst->recorder);
    Analysis analysis = analyse_so_far(analyst, &copy);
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
    Analysis analysis = analyse_so_far(analyst, copy);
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

void analyst_run(void *context)
{
    Analyst *analyst = context;
    Board *board = analyst->board;
    Roster roster = {0};
    uint64_t roster_version = 0;
    double next_naming = FIRST_NAMING_SECONDS, next_look = 0, next_sweep = 0;
    double next_decision =
        analyst->task->controls.extend > 0 ? analyst->task->controls.duration : (double)INFINITY;
    for (;;) {
        os_bell_wait(board->bells[BELL_ANALYST],
                     fmin(SWEEP_SECONDS, next_decision - board_age(board)));
        const Status status = board_status(board);
        const double now = status.sampled_at;
        if (status.stage != STAGE_WATCHING)
            break;
        if (board_age(board) >= next_decision)
            next_decision = consider_extending(analyst);
        board_update_roster(board, &roster, &roster_version);
        sites_read(&analyst->sites, &roster, now, status.steps);
        if (board_age(board) >= next_sweep) {
            sites_sweep(&analyst->sites);
            next_sweep = board_age(board) + SWEEP_SECONDS;
        }
        if (analyst->task->controls.sites == SWITCH_ON && now >= next_naming) {
            name_sites(analyst);
            next_naming = board_age(board) + fmin(now / 2, LONGEST_NAMING_GAP_SECONDS);
        }
        if (analyst->task->controls.fail_fast == SWITCH_ON && now >= next_look) {
            if (growth_is_certain(analyst, &status))
                board_post(board, (Trigger){TRIGGER_GROWTH_CERTAIN});
            next_look = now + fmax(LOOK_GAP_SHARE * now, SHORTEST_LOOK_GAP_SECONDS);
        }
    }
    roster_free(&roster);
}
