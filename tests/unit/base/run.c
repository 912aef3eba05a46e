#include "base/record/run.h"
#include "tests/unit/test.h"

static Outcome outcome(Verdict verdict, Ended ended, Verdict expect, Ended expect_ended)
{
    return run_outcome(&(Run){.analysis.verdict = verdict,
                              .recording.ended = ended,
                              .plan.expect = expect,
                              .plan.expect_ended = expect_ended});
}

TEST(growth_or_an_expected_ending_explains_a_death)
{
    assert_int_equal(outcome(VERDICT_GROWTH, ENDED_OOM_KILLED, VERDICT_GROWTH, 0), OUTCOME_HELD);
    assert_int_equal(outcome(VERDICT_STABLE, ENDED_OUT_OF_MEMORY, 0, ENDED_OUT_OF_MEMORY),
                     OUTCOME_HELD);
    assert_int_equal(outcome(VERDICT_STABLE, ENDED_FAILED, VERDICT_STABLE, 0), OUTCOME_FAILED);
}

TEST(a_wrong_verdict_outranks_a_failure_which_outranks_doubt)
{
    assert_int_equal(outcome(VERDICT_STABLE, ENDED_FAILED, VERDICT_GROWTH, 0), OUTCOME_UNEXPECTED);
    assert_int_equal(outcome(VERDICT_INCONCLUSIVE, ENDED_FAILED, VERDICT_STABLE, 0),
                     OUTCOME_FAILED);
    assert_int_equal(outcome(VERDICT_INCONCLUSIVE, ENDED_COMPLETED, VERDICT_STABLE, 0),
                     OUTCOME_UNDECIDED);
    assert_int_equal(outcome(VERDICT_STABLE, ENDED_COMPLETED, 0, ENDED_OUT_OF_MEMORY),
                     OUTCOME_UNEXPECTED);
}
