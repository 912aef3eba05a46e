#include "reports/text/proof.h"

#include "tests/unit/test.h"

/* Both ran 1,000 steps in 100 s. The names are the wrong way round, and must not matter. */
typedef struct {
    Series series[2];
    Finding findings[2];
    Run runs[2];
} Twins;

enum { LEAKING, OTHER };

static Twins *twins(void)
{
    static Twins t;
    for (size_t i = 0; i < 2; i++) {
        t.series[i] = (Series){SERIES_PRIVATE, "private", UNIT_BYTES};
        t.findings[i] = NO_FINDING;
        t.findings[i].count = 500;
        t.runs[i] = (Run){.plan.name = "shop",
                          .plan.variant = i == LEAKING ? "fixed" : "leaky",
                          .recording.seconds = 100,
                          .recording.steps = 1000,
                          .recording.ended = ENDED_DURATION,
                          .analysis.verdict = i == LEAKING ? VERDICT_GROWTH : VERDICT_STABLE,
                          .recording.series = &t.series[i],
                          .recording.series_count = 1,
                          .analysis.findings = &t.findings[i],
                          .analysis.finding_count = 1};
    }
    Finding *leak = &t.findings[LEAKING], *flat = &t.findings[OTHER];
    finding_decide(leak, RULE_FLOOR_RISES);
    leak->per_step = 4096, leak->per_step_low = 4000, leak->per_step_high = 4200;
    leak->per_second = 40960, leak->per_second_low = 40000, leak->per_second_high = 42000;
    finding_decide(flat, RULE_SETTLED);
    flat->rules_out_per_step = 16, flat->rules_out_per_second = 160;
    return &t;
}

/* Valid until the next call. */
static const char *proof_of(Twins *t)
{
    static Text text;
    text_clear(&text);
    proof_write(&text, &(Runs){t->runs, 2}, "shop");
    return text_string(&text);
}

TEST(a_proof_gives_the_rate_the_bound_and_their_ratio_whatever_the_names)
{
    assert_string_equal(proof_of(twins()),
                        "In variant fixed, private memory grows by 4 KiB per step. Variant leaky "
                        "rules out any growth above 16 B per step, which is 250 times less.");
}

TEST(a_proof_is_per_second_unless_both_count_steps)
{
    Twins *t = twins();
    t->findings[OTHER].rules_out_per_step = NAN;
    assert_contains(proof_of(t), "by 40 KiB/s. Variant leaky rules out any growth above 160 B/s");
}

TEST(a_bound_inside_the_leaks_interval_proves_nothing)
{
    Twins *t = twins();
    t->findings[OTHER].rules_out_per_step = 4050;
    assert_contains(proof_of(t), "was too short or too noisy to rule that out");
}

TEST(a_run_that_ends_before_a_late_leak_would_show_proves_nothing)
{
    Twins *t = twins();
    t->findings[LEAKING].onset_step = 900;
    assert_contains(proof_of(t), "rules out any growth");
    t->runs[OTHER].recording.steps = 901;
    assert_contains(proof_of(t), "it ran for 901 steps, and the growth began only after 900 steps");
}

TEST(a_short_run_does_not_rule_out_a_leak_that_comes_in_steps)
{
    Twins *t = twins();
    t->runs[OTHER].recording.steps = 200;
    assert_contains(proof_of(t), "rules out any growth");
    t->findings[LEAKING].shape = SHAPE_STEPPED;
    assert_contains(proof_of(t), "was too short to rule that out");
}

TEST(a_run_that_is_undecided_failed_or_blind_proves_no_fix)
{
    Twins *t = twins();
    finding_decide(&t->findings[OTHER], RULE_SLOWING);
    assert_contains(proof_of(t), "is inconclusive, so it proves no fix.");
    finding_decide(&t->findings[OTHER], RULE_HEAP_UNSEEN);
    assert_contains(proof_of(t), "collector's heap, so it proves no fix.");
    t = twins();
    t->runs[OTHER].recording.ended = ENDED_FAILED;
    assert_contains(proof_of(t), "failed, so it proves no fix.");
    t = twins();
    t->runs[OTHER].recording.series_count = 0;
    t->runs[OTHER].analysis.verdict = VERDICT_NONE;
    assert_contains(proof_of(t), "has no verdict, so it proves no fix.");
}

TEST(the_live_heap_is_compared_where_memory_rose_only_inside_a_collectors_heap)
{
    Twins *t = twins();
    Series series[2][2];
    Finding findings[2][2];
    for (size_t i = 0; i < 2; i++) {
        series[i][0] = series[i][1] = t->series[i];
        series[i][1].id = SERIES_LIVE_HEAP;
        series[i][1].name = "live_heap_bytes";
        t->runs[i].recording.series = series[i];
        t->runs[i].recording.series_count = 2;
        findings[i][0] = findings[i][1] = t->findings[i];
        t->runs[i].analysis.findings = findings[i];
        t->runs[i].analysis.finding_count = 2;
    }
    assert_contains(proof_of(t), "private memory grows by");
    findings[OTHER][0].reason = REASON_IN_HEAP;
    assert_contains(proof_of(t), "the live heap grows by 4 KiB per step. Variant leaky rules out");
}

TEST(two_leaks_differ_only_if_their_intervals_are_apart)
{
    Twins *t = twins();
    Finding *other = &t->findings[OTHER];
    *other = t->findings[LEAKING];
    t->runs[OTHER].analysis.verdict = VERDICT_GROWTH;
    assert_string_equal(proof_of(t), "");
    other->per_step = 1024, other->per_step_low = 1000, other->per_step_high = 1100;
    assert_contains(proof_of(t), "leaky grows too, by 1 KiB per step, which is 4.0 times less.");
}

TEST(variants_that_do_not_leak_may_differ_in_running_out_of_memory)
{
    Twins *t = twins();
    t->runs[LEAKING].analysis.verdict = VERDICT_STABLE;
    assert_string_equal(proof_of(t), "");
    t->runs[LEAKING].recording.ended = ENDED_OUT_OF_MEMORY;
    t->runs[LEAKING].recording.steps = 3;
    assert_string_equal(proof_of(t), "Variant fixed ran out of memory after 3 steps. Variant leaky "
                                     "had enough memory for 1,000 steps.");
}

TEST(two_runs_of_one_variant_are_no_proof)
{
    Twins *t = twins();
    t->runs[OTHER].plan.variant = t->runs[LEAKING].plan.variant;
    assert_string_equal(proof_of(t), "");
}
