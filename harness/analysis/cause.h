/* From a run's findings and sites to the kind of thing that grows. */
#pragma once

#include "base/record/run.h"

/* CAUSE_NONE unless the verdict is growth. A cause accounts for most of the memory that grows. */
Cause cause_of(const Plan *plan, const Recording *recording, const Analysis *analysis);
