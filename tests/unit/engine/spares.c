#include "engine/spares.h"
#include "tests/unit/test.h"

#ifndef __SANITIZE_ADDRESS__ /* which gets no spares */

/* A step takes more blocks than a shelf holds. */
enum { BYTES = 12007, STEP_BLOCKS = 200, STEPS_BETWEEN_LEAKS = 500 };

static size_t reports;
static const void *last_reported;

static void *on_reuse(void *memory, size_t bytes)
{
    reports += bytes == BYTES;
    last_reported = memory;
    return memory;
}

static void *ignore_reuse(void *memory, size_t bytes)
{
    (void)bytes;
    return memory;
}

static void run_steps(size_t count)
{
    void *blocks[STEP_BLOCKS];
    for (reports = 0; count; count--) {
        for (size_t i = 0; i < STEP_BLOCKS; i++)
            blocks[i] = spares_take(BYTES);
        for (size_t i = 0; i < STEP_BLOCKS; i++)
            spares_give(blocks[i], BYTES);
    }
}

TEST(the_profiler_hears_of_each_block_of_a_slow_leak_after_the_first_and_of_no_steady_step)
{
    void *leaked[8];
    spares_free();
    spares_tell_profiler(on_reuse);
    run_steps(STEPS_BETWEEN_LEAKS);
    run_steps(1);
    assert_int_equal(reports, 0);
    for (size_t i = 0; i < COUNT_OF(leaked); i++) {
        last_reported = NULL;
        leaked[i] = spares_take(BYTES);
        assert_true(i == 0 || last_reported == leaked[i]);
        run_steps(STEPS_BETWEEN_LEAKS);
    }
    spares_tell_profiler(ignore_reuse);
    for (size_t i = 0; i < COUNT_OF(leaked); i++)
        spares_give(leaked[i], BYTES);
    spares_free();
}

#endif
