/* Whether one run is better or worse than another. Pure: no I/O. */
#pragma once

#include "base/record/comparison.h"

/* The caller frees the comparison's differences. */
Comparison compare_runs(const Run *base, const Run *run);
/* Works out its standing again, after its differences have changed. */
void compare_conclude(Comparison *comparison);
/* The figure of a finding that such a difference is in. */
double compare_value(const Finding *finding, const Difference *like);
