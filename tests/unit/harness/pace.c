#include "harness/supervise/pace.h"
#include "tests/unit/test.h"

static int samples_in(double seconds)
{
    Pace pace = pace_start(0, NAN);
    int count = 0;
    for (; pace.next_sample < seconds; count++)
        pace_sampled(&pace, pace.next_sample, MIB(10), MIB(10), 1e-5);
    return count;
}

TEST(five_seconds_give_enough_samples_and_a_week_stays_small)
{
    assert_in_range(samples_in(5), 200, 300);
    assert_in_range(samples_in(7 * 86400), 10000, 30000);
}

TEST(a_jump_is_sampled_at_once_and_one_past_the_ceiling_urgently)
{
    Pace pace = pace_start(0, GIB(1));
    pace_sampled(&pace, 600, MIB(10), MIB(5), 1e-5);
    assert_int_equal(pace_glanced(&pace, 600.01, MIB(10.5), 1e-5), PACE_WAIT);
    assert_int_equal(pace_glanced(&pace, 600.02, MIB(20), 1e-5), PACE_SAMPLE);
    assert_int_equal(pace_glanced(&pace, 600.03, GIB(1.1), 1e-5), PACE_SAMPLE_URGENTLY);
}

TEST(costly_samples_are_taken_less_often_but_one_alone_leaves_no_gap)
{
    Pace pace = pace_start(0, NAN);
    for (int i = 0; i < 100; i++)
        pace_sampled(&pace, 0.5, MIB(10), MIB(10), 1e-5);
    pace_sampled(&pace, 1, MIB(10), MIB(10), 0.1);
    assert_near(pace.next_sample, 1.02, 1e-9);
    pace_sampled(&pace, 2, MIB(10), MIB(10), 0.1);
    assert_near(pace.next_sample, 5, 1e-9);
}

TEST(a_brief_run_gets_enough_samples_however_costly_they_are)
{
    Pace pace = pace_start(0, NAN);
    int count = 0;
    for (; pace.next_sample < 1.5; count++)
        pace_sampled(&pace, pace.next_sample, MIB(10), MIB(10), 1.0 / 64);
    assert_in_range(count, 40, 60);
}
