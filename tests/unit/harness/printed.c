#include "harness/supervise/bars.h"
#include "harness/supervise/colours.h"
#include "tests/unit/test.h"

/* Each line has its number after a '#'. */
static double steps_of(const char *const *lines)
{
    Bars bars = {0};
    for (char *end; *lines; lines++) {
        const char *start = strchr(*lines, '#') + 1;
        const double number = strtod(start, &end);
        bars_count(&bars, *lines, start, end, number);
    }
    return bars.steps;
}
#define STEPS(...) steps_of((const char *const[]){__VA_ARGS__, NULL})

TEST(steps_are_counted_once_under_each_kind_of_bar)
{
    assert_near(STEPS("step #10", "step #20", "step #20", "step #30"), 30, 0);
    assert_near(STEPS("INFO a #100", "WARN b #200", "INFO a #300"), 300, 0);
    assert_near(STEPS("w 0: #3/9", "w 1: #1/9", "w 0: #6/9", "w 1: #2/9", "w 0: #9/9", "w 1: #3/9"),
                12, 0);
    assert_near(STEPS("Epoch 1: #9/9", "Epoch 2: #9/9", "Epoch 3: #9/9"), 27, 0);
    assert_near(STEPS("a: 10%|1 | #1/10", "a: 50%|55| #5/10", "12:01 b #1/4", "12:02 b #3/4"), 8,
                0);
    assert_near(STEPS("#0/50", "#50/50", "#0/50", "#50/50"), 100, 0);
    assert_near(
        STEPS("train #9/9", "val #2/4", "train #9/9", "val #4/4", "train #1/9", "train #9/9"), 22,
        0);
    assert_near(STEPS("train #4/4", "val #1/4", "train #4/4", "val #3/4", "train #4/4", "val #4/4"),
                8, 0);
    assert_near(STEPS("outer #0/2", "inner #5/5", "outer #1/2", "inner #0/5", "inner #5/5"), 11, 0);
}

TEST(colours_go_and_all_else_stays_however_the_bytes_are_cut)
{
    static const char GIVEN[] = "a\033[1;31mb\033[0m\033[2Jc\033\033[md\0\033[3",
                      KEPT[] = "ab\033[2Jc\033d\0\033[3";
    for (size_t cut = 0; cut < sizeof GIVEN; cut++) {
        Colours colours = {0};
        char kept[sizeof GIVEN];
        size_t length = colours_drop(&colours, GIVEN, cut, kept);
        length += colours_drop(&colours, GIVEN + cut, sizeof GIVEN - 1 - cut, kept + length);
        length += colours_flush(&colours, kept + length);
        assert_int_equal(length, sizeof KEPT - 1);
        assert_memory_equal(kept, KEPT, length);
    }
}
