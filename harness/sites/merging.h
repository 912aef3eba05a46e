/* From the stacks that grow, in all of a run's processes, to its sites. */
#pragma once

#include "harness/sites/growth.h"

/* The fastest first, and those that show the same lines as one. `now` is the second of the latest
 * reading. It reorders the candidates. */
Sites merging_make_sites(Candidates *candidates, const GrowingSeries *growing, double now);
