/* How a run compares with what was asked of it. */
#include "base/memory.h"
#include "base/record/budget.h"

/* Near its limit, a program's next request may be refused, and few programs survive that. */
static const double AT_LIMIT_SHARE = 0.95;

static bool ran_out(const Run *run)
{
    for (size_t i = 0; i < run->analysis.finding_count; i++) {
        const Finding *finding = &run->analysis.findings[i];
        if (finding->verdict == VERDICT_GROWTH && finding->limit > 0 &&
            finding->peak >= AT_LIMIT_SHARE * finding->limit)
            return true;
    }
    return ended_for_lack_of_memory(run->recording.ended) ||
           recording_event(&run->recording, EVENT_RAN_OUT);
}

/* Growth explains running out of what grows, and a scenario may expect any ending. Neither excuses
 * a failed load. */
static bool died_unexplained(const Run *run)
{
    const Ended ended = run->recording.ended;
    const bool is_explained = ended == run->plan.expect_ended ||
                              (run->analysis.verdict == VERDICT_GROWTH && ran_out(run));
    return (ended == ENDED_FAILED || ended_for_lack_of_memory(ended)) &&
           (!is_explained || run->recording.failure.kind == FAILURE_LOAD);
}

static Outcome outcome_as_expected(const Run *run)
{
    const Plan *plan = &run->plan;
    const Ended ended = run->recording.ended;
    const Verdict verdict = run->analysis.verdict;
    const bool wrong_verdict = plan->expect && verdict != plan->expect;
    const bool wrong_ending = plan->expect_ended && ended != plan->expect_ended;
    if (ended == ENDED_LOST || recording_event(&run->recording, EVENT_OUTPUT_LOST))
        return OUTCOME_LOST;
    if (ended == ENDED_SKIPPED)
        return OUTCOME_UNDECIDED;
    if (wrong_verdict && verdict && verdict != VERDICT_INCONCLUSIVE)
        return OUTCOME_UNEXPECTED;
    /* A crash, or a run that was cut short, says nothing about the ending that was expected. */
    if (wrong_ending && !run->analysis.shortfall &&
        (ended != ENDED_FAILED || !died_unexplained(run)))
        return OUTCOME_UNEXPECTED;
    if (died_unexplained(run))
        return OUTCOME_FAILED;
    return MAX_OF(SHORTFALL_OUTCOMES[run->analysis.shortfall],
                  wrong_verdict ? OUTCOME_UNDECIDED : OUTCOME_HELD);
}

Outcome run_outcome(const Run *run)
{
    const BudgetState budgets = budgets_worst(run);
    const Outcome expected = outcome_as_expected(run);
    if (budgets == BUDGET_BROKEN || (run->plan.must_not_worsen && run_is_worse(run)))
        return MAX_OF(expected, OUTCOME_UNEXPECTED);
    return MAX_OF(expected,
                  budgets == BUDGET_IN_DOUBT || run->absence ? OUTCOME_UNDECIDED : OUTCOME_HELD);
}

bool run_can_be_baseline(const Run *run)
{
    const Verdict verdict = run->analysis.verdict;
    const Ended ended = run->recording.ended;
    return verdict && verdict != VERDICT_INCONCLUSIVE && ended != ENDED_RUNNING &&
           ended != ENDED_LOST && !run->analysis.shortfall && !died_unexplained(run);
}

bool run_is_worse(const Run *run)
{
    return run->standing.change == CHANGE_WORSE;
}

bool run_needs_attention(const Run *run)
{
    return run_is_worse(run) || run_outcome(run) != OUTCOME_HELD;
}
