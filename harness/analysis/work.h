/* Whether a run did the work that it was meant to. Memory that is flat proves nothing otherwise. */
#pragma once

#include "base/record/analysis.h"
#include "base/record/plan.h"
#include "base/record/recording.h"

Shortfall work_shortfall(const Plan *plan, const Recording *recording);
