/* How much of a run's growth each site accounts for. */
#pragma once

#include "base/record/recording.h"

/* Gives each site its share, and drops those that hardly count. The sites in host memory share one
 * total, and those on the GPU another. */
void shares_give(Sites *sites, const Recording *recording, const Finding *findings);
