/* Describes a series whose verdict is known: its shape and, for growth, where that began. */
#pragma once

#include "harness/analysis/trend/rise.h"

/* Sets the shape and the onset. Returns the stretch over which the rate should be measured. */
Readings shape_of_growth(Readings readings, Readings tail, Finding *finding);
Shape shape_of_rest(Readings readings, const TrendLimits *limits);

/* From where the floor made half of its rise; all of the readings if it made none. */
Readings shape_after_step(Readings readings);
