/* Whether a run is worse than its earlier nights, in what way, and since when. Pure: no I/O. */
#pragma once

#include "base/record/comparison.h"
#include "harness/history/window.h"

/* Remembers which stored runs are worse than which. Starts as {0}. */
typedef struct {
    struct RememberedPair *pairs;
} RegressionMemo;

/* Only a good night of the window can be the baseline. The caller frees the differences. */
Comparison regression_find(const Window *window, const Run *run, RegressionMemo *memo);
void regression_memo_free(RegressionMemo *memo);
