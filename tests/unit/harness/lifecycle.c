#include "harness/supervise/lifecycle.h"
#include "base/random.h"
#include "tests/unit/test.h"

static const Exit WELL = {0, NAN}, BADLY = {7, NAN}, CRASHED = {NAN, 11};

static Stage on(Lifecycle *life, double now, TriggerKind kind, Exit exit)
{
    lifecycle_step(life, (Trigger){kind, exit}, now);
    return life->stage;
}

static Stage at(Lifecycle *life, double now, TriggerKind kind)
{
    return on(life, now, kind, UNKNOWN_EXIT);
}

TEST(a_deadline_samples_then_asks_then_kills)
{
    Lifecycle life = lifecycle_start(10, false, false);
    assert_int_equal(at(&life, 9.9, TRIGGER_TICK), STAGE_WATCHING);
    assert_int_equal(at(&life, 10, TRIGGER_TICK), STAGE_LAST_SAMPLE);
    assert_int_equal(at(&life, 10.1, TRIGGER_SAMPLED), STAGE_TERMINATING);
    assert_int_equal(at(&life, 15, TRIGGER_TICK), STAGE_TERMINATING);
    assert_int_equal(at(&life, 15.2, TRIGGER_TICK), STAGE_KILLING);
    assert_int_equal(on(&life, 15.3, TRIGGER_COMMAND_EXITED, (Exit){NAN, 9}), STAGE_KILLING);
    assert_int_equal(on(&life, 15.3, TRIGGER_WORKLOAD_GONE, WELL), STAGE_ENDED);
    assert_int_equal(life.reason, ENDED_DURATION);
}

TEST(the_ceiling_does_not_wait_long_for_its_sample_and_far_over_it_kills)
{
    Lifecycle life = lifecycle_start(INFINITY, false, false);
    assert_int_equal(at(&life, 1, TRIGGER_FAR_OVER_CEILING), STAGE_LAST_SAMPLE);
    assert_int_equal(at(&life, 1.06, TRIGGER_TICK), STAGE_TERMINATING);
    assert_int_equal(at(&life, 1.07, TRIGGER_AT_CEILING), STAGE_TERMINATING);
    assert_int_equal(at(&life, 1.08, TRIGGER_FAR_OVER_CEILING), STAGE_KILLING);
    assert_int_equal(life.reason, ENDED_MEMORY_LIMIT);
}

TEST(a_limit_on_an_attached_process_only_ends_the_watching)
{
    Lifecycle life = lifecycle_start(INFINITY, true, false);
    assert_int_equal(at(&life, 1, TRIGGER_AT_CEILING), STAGE_LAST_SAMPLE);
    assert_int_equal(at(&life, 1, TRIGGER_SAMPLED), STAGE_ENDED);
    assert_false(life.service_ended);
}

static Lifecycle with_daemon(void)
{
    Lifecycle life = lifecycle_start(INFINITY, false, false);
    assert_int_equal(on(&life, 0.1, TRIGGER_COMMAND_EXITED, WELL), STAGE_WATCHING);
    return life;
}

TEST(a_daemon_fails_the_run_by_crashing_or_failing_and_not_by_being_told_to_end)
{
    Lifecycle life = with_daemon();
    assert_int_equal(on(&life, 0.2, TRIGGER_ORPHAN_CRASHED, CRASHED), STAGE_TERMINATING);
    assert_int_equal(life.failure.kind, FAILURE_DAEMON);
    life = with_daemon();
    on(&life, 5, TRIGGER_WORKLOAD_GONE, BADLY);
    assert_true(life.reason == ENDED_FAILED && life.failure.exit.code == 7);
    life = with_daemon();
    on(&life, 5, TRIGGER_WORKLOAD_GONE, TEST_TOLD_TO_END);
    assert_true(life.reason == ENDED_COMPLETED && life.service_ended);
    life = with_daemon();
    on(&life, 0.11, TRIGGER_WORKLOAD_GONE, BADLY); /* such as a grep at the end of a pipe */
    assert_true(life.reason == ENDED_COMPLETED && !life.service_ended);
}

TEST(a_crash_in_the_background_of_a_running_command_is_only_noted)
{
    Lifecycle life = lifecycle_start(INFINITY, false, false);
    assert_int_equal(on(&life, 1, TRIGGER_ORPHAN_CRASHED, CRASHED), STAGE_WATCHING);
    assert_near(life.orphan_crash.signal, 11, 0);
}

TEST(a_load_may_still_fail_after_its_server_and_not_once_it_is_being_stopped)
{
    for (int late = 0; late < 2; late++) {
        Lifecycle life = lifecycle_start(INFINITY, false, true);
        on(&life, 1, TRIGGER_COMMAND_EXITED, WELL);
        assert_int_equal(on(&life, 1, TRIGGER_WORKLOAD_GONE, WELL), STAGE_WAITING);
        at(&life, late ? 4.1 : 3.9, TRIGGER_TICK);
        on(&life, 4.2, TRIGGER_LOAD_EXITED, BADLY);
        assert_int_equal(on(&life, 4.2, TRIGGER_LOAD_GONE, WELL), STAGE_ENDED);
        assert_int_equal(life.reason, late ? ENDED_COMPLETED : ENDED_FAILED);
        assert_int_equal(life.load_outlasted, late);
    }
}

TEST(a_signal_gives_the_workload_time_and_insisting_takes_it_away)
{
    Lifecycle life = lifecycle_start(INFINITY, false, false);
    assert_int_equal(at(&life, 1, TRIGGER_SIGNAL_PASSED_ON), STAGE_WAITING);
    assert_int_equal(at(&life, 5.9, TRIGGER_TICK), STAGE_WAITING);
    assert_int_equal(at(&life, 5.9, TRIGGER_INTERRUPTED), STAGE_TERMINATING);
    assert_int_equal(at(&life, 5.9, TRIGGER_INTERRUPTED_AGAIN), STAGE_KILLING);
    assert_int_equal(life.reason, ENDED_INTERRUPTED);
}

TEST(whatever_happens_it_moves_forward_and_is_killing_soon_after_its_deadline)
{
    const Exit exits[] = {WELL, BADLY, CRASHED, TEST_TOLD_TO_END};
    for (uint64_t trial = 0, seed = 1; trial < 20000; trial++) {
        Lifecycle life = lifecycle_start(10, trial % 2, trial % 3 == 0);
        for (int quarter = 0; quarter < 4 * 22; quarter++) {
            const double now = quarter / 4.0;
            const Stage before = life.stage;
            const TriggerKind kind =
                random_uniform(&seed) < 0.95
                    ? TRIGGER_TICK
                    : (TriggerKind)(random_uniform(&seed) * (TRIGGER_INTERRUPTED_AGAIN + 1));
            assert_true(on(&life, now, kind, exits[(int)(4 * random_uniform(&seed))]) >= before);
            assert_int_equal(life.reason == ENDED_NONE, life.stage == STAGE_WATCHING);
            assert_true(life.stage != STAGE_ENDED || !(life.workload_runs || life.load_runs));
        }
        assert_true(life.stage >= STAGE_KILLING);
    }
}

TEST(snapshots_follow_the_last_sample_and_keep_to_their_time_and_to_the_ceiling)
{
    static const struct {
        double second;
        TriggerKind kind;
    } ENDS[] = {{11, TRIGGER_SNAPSHOTS_OVER},
                {11, TRIGGER_AT_CEILING},
                {11, TRIGGER_INTERRUPTED},
                {11, TRIGGER_SIGNAL_PASSED_ON},
                {71, TRIGGER_TICK}};
    for (size_t i = 0; i < COUNT_OF(ENDS); i++) {
        Lifecycle life = lifecycle_start(10, false, false);
        life.snapshot_seconds = 60;
        at(&life, 10, TRIGGER_TICK);
        assert_int_equal(at(&life, 10.1, TRIGGER_SAMPLED), STAGE_SNAPSHOTS);
        assert_int_equal(at(&life, 10.5, TRIGGER_TICK), STAGE_SNAPSHOTS);
        assert_int_equal(at(&life, ENDS[i].second, ENDS[i].kind), STAGE_TERMINATING);
        assert_int_equal(life.reason, ENDED_DURATION);
    }
}
