/* Whether a run is worse than its earlier nights, in what way, and since when. Pure: no I/O. */
#pragma once

#include "base/record/comparison.h"

/* Remembers which stored runs are worse than which. Starts as {0}. */
typedef struct {
    struct RememberedPair *pairs;
} RegressionMemo;

/* `earlier` are oldest first. The caller frees the comparison's differences. */
Comparison regression_find(const Run *const *earlier, size_t count, const Run *run,
                           RegressionMemo *memo);
void regression_memo_free(RegressionMemo *memo);
