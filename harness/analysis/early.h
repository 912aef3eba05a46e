/* --fail-fast: whether a run that is still going can be stopped now. */
#pragma once

#include "base/record/run.h"

/* `planned_seconds` is how long it is meant to last, or 0. */
bool early_growth_is_certain(const Plan *plan, const Recording *recording, double planned_seconds);
