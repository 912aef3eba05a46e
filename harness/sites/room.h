/* Holds a site's estimate against what was measured. A block that is freed behind the tracker's
 * back stays live in its table, and only the measurements show that it is gone. */
#pragma once

#include "base/record/recording.h"
#include "base/record/site.h"

/* False if these live bytes rose by far more than the memory and the live heap moved meanwhile.
 * `error` is that of the estimate. With no recording or no readings, nothing is ruled out. */
bool room_allows(const GrowingSeries *growing, Readings live_bytes, double error);
