#include "harness/analysis/work.h"

#include "base/record/run.h"

/* A run that got through this share of its plan is not far short of it. */
static const double ENOUGH_OF_PLAN = 0.75;
/* A wait is a stall if it lasts this long, and this many times as long as the usual one. */
static const double SHORTEST_STALL_SECONDS = 2, STALL_FACTOR = 3;
/* Workers keep crashing if so many have, and they are this share of those that ended. */
static const double FEWEST_CRASHES = 3, CRASHED_SHARE = 0.5;

static bool is_scenario(const Plan *plan)
{
    return plan->workload == WORKLOAD_SCENARIO || plan->workload == WORKLOAD_ENGINE;
}

/* By its time or by its steps, whichever is further on; NAN if neither was planned. */
static double share_of_plan(const Plan *plan, const Recording *recording)
{
    const double announced = recording->announced_steps;
    return fmax(plan->duration > 0 ? recording->seconds / plan->duration : (double)NAN,
                announced > 0 ? fmax(recording->steps, 0) / announced : (double)NAN);
}

static bool load_failed(const Plan *plan, const Recording *recording)
{
    (void)plan;
    return recording->failure.kind == FAILURE_LOAD;
}

static bool server_left(const Plan *plan, const Recording *recording)
{
    (void)plan;
    return recording_event(recording, EVENT_LOAD_OUTLASTED);
}

static bool workers_crashed(const Plan *plan, const Recording *recording)
{
    (void)plan;
    FOR_EACH_EVENT(crashes, &recording->events, EVENT_WORKERS_CRASHED)
    if (crashes->count >= FEWEST_CRASHES && crashes->share >= CRASHED_SHARE)
        return true;
    return false;
}

/* For a user's own program, the duration is only a limit, and exiting 0 says that it is done. */
static bool exited_early(const Plan *plan, const Recording *recording)
{
    return is_scenario(plan) && !plan->has_load && recording->ended == ENDED_COMPLETED &&
           recording->announced_steps > 0 && share_of_plan(plan, recording) < ENOUGH_OF_PLAN;
}

/* With no duration, Ctrl-C is how a watch ends. */
static bool was_interrupted(const Plan *plan, const Recording *recording)
{
    return recording->ended == ENDED_INTERRUPTED && (plan->duration > 0 || is_scenario(plan)) &&
           share_of_plan(plan, recording) < ENOUGH_OF_PLAN;
}

static bool was_suspended(const Plan *plan, const Recording *recording)
{
    const double gaps = events_seconds(&recording->events, EVENT_SUSPENDED, 0, INFINITY);
    return recording->ended == ENDED_DURATION &&
           recording->seconds - gaps < (1 - ENOUGH_OF_PLAN) * plan->duration && gaps > 0;
}

static bool was_stopped(const Plan *plan, const Recording *recording)
{
    (void)plan;
    const Events *events = &recording->events;
    const double seconds = recording_sampled_seconds(recording);
    return !ended_by_itself(recording->ended) &&
           events_seconds(events, EVENT_STOPPED, 0, seconds) > seconds / 2;
}

/* The teardown had a minute past the duration. The epochs were over if the last one was reported
 * after the duration, or was the last that was planned. */
static bool teardown_hung(const Plan *plan, const Recording *recording)
{
    if (!plan->has_teardown || recording->ended != ENDED_DURATION ||
        recording_last_phase(recording, PHASE_RELEASED))
        return false;
    const Samples *samples = &recording->samples;
    const size_t at_duration = samples_row_at(samples, plan->duration);
    return recording->steps >= recording->announced_steps ||
           (at_duration > 0 && samples->steps[at_duration - 1] < recording->steps);
}

/* When its steps were no longer due: at its last planned step, its teardown or the run's end. */
static double end_of_steps(const Recording *recording)
{
    const Samples *samples = &recording->samples;
    const Phase *finishing = recording_last_phase(recording, PHASE_FINISHING),
                *released = recording_last_phase(recording, PHASE_RELEASED);
    double end = recording_sampled_seconds(recording);
    end = fmin(finishing ? finishing->second : end, released ? released->second : end);
    for (size_t row = samples->count; row-- && samples->steps[row] >= recording->announced_steps;)
        end = fmin(end, samples->seconds[row]);
    return end;
}

/* A program that exits 0 has done its work, and one that ran out of memory has shown its fault. */
static bool stalled(const Plan *plan, const Recording *recording)
{
    const Ended ended = recording->ended;
    if ((ended == ENDED_COMPLETED && !plan->has_load) || ended_for_lack_of_memory(ended) ||
        ended == ENDED_VERDICT || ended == ENDED_FAILED)
        return false;
    const Samples *samples = &recording->samples;
    const Events *events = &recording->events;
    const double end = end_of_steps(recording);
    double step = 0, since = NAN, longest = 0, advances = 0;
    for (size_t row = 0; row <= samples->count; row++) {
        const bool is_end = row == samples->count || samples->seconds[row] >= end;
        if (!is_end && (!(samples->steps[row] > 0) || samples->steps[row] == step))
            continue;
        const double now = is_end ? end : samples->seconds[row];
        /* A log may leave rows out, so the step stood still only for as long as it was seen to. */
        const double seen = is_end || !row ? now : samples->seconds[row - 1];
        longest =
            fmax(longest, seen - since - events_seconds(events, EVENT_SUSPENDED, since, seen));
        if (is_end)
            break;
        step = samples->steps[row], since = now, advances++;
    }
    const double watched =
        recording_sampled_seconds(recording) - events_seconds(events, EVENT_SUSPENDED, 0, end);
    const double usual = (watched - longest) / advances;
    return longest > (watched - ready_second(plan, recording)) / 2 &&
           longest > fmax(SHORTEST_STALL_SECONDS, STALL_FACTOR * usual);
}

Shortfall work_shortfall(const Plan *plan, const Recording *recording)
{
    static bool (*const TESTS[SHORTFALL_COUNT])(const Plan *, const Recording *) = {
        [SHORTFALL_LOAD_FAILED] = load_failed,
        [SHORTFALL_SERVER_LEFT] = server_left,
        [SHORTFALL_WORKERS_CRASHED] = workers_crashed,
        [SHORTFALL_EXITED_EARLY] = exited_early,
        [SHORTFALL_INTERRUPTED] = was_interrupted,
        [SHORTFALL_SUSPENDED] = was_suspended,
        [SHORTFALL_STOPPED] = was_stopped,
        [SHORTFALL_NO_TEARDOWN] = teardown_hung,
        [SHORTFALL_STALLED] = stalled,
    };
    if (failure_is_early(recording->failure.kind))
        return SHORTFALL_NONE; /* the failure says it all */
    for (Shortfall shortfall = SHORTFALL_NONE + 1; shortfall < SHORTFALL_COUNT; shortfall++)
        if (TESTS[shortfall](plan, recording))
            return shortfall;
    return SHORTFALL_NONE;
}
