#include "reports/documents/tone.h"

#include "base/record/budget.h"

const ToneKind TONES[TONE_COUNT] = {
    {"held", "as expected"},       {"uncompared", "as expected, but not compared"},
    {"running", "running"},        {"undecided", "undecided"},
    {"failed", "not as expected"}, {"worse", "worse than before"},
};

/* Short of this, a run that has not ended may yet do what is expected of it. */
static bool is_going_wrong(const Run *run)
{
    return (run->analysis.verdict == VERDICT_GROWTH && run->plan.expect &&
            run->plan.expect != VERDICT_GROWTH) ||
           budgets_worst(run) == BUDGET_BROKEN;
}

Tone tone_of(const Run *run)
{
    const Outcome outcome = run_outcome(run);
    if (run_is_worse(run))
        return TONE_WORSE;
    if (run->recording.ended == ENDED_RUNNING)
        return is_going_wrong(run) ? TONE_FAILED : TONE_RUNNING;
    if (outcome != OUTCOME_HELD)
        return outcome == OUTCOME_UNDECIDED ? TONE_UNDECIDED : TONE_FAILED;
    return run->standing.change == CHANGE_UNKNOWN ? TONE_UNCOMPARED : TONE_HELD;
}
