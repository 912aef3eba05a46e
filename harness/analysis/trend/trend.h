/* Decides whether a series grows. Pure: no I/O, no clock, no global state, and no names.
 * docs/verdicts.md explains the method. */
#pragma once

#include <stdbool.h>

#include "base/record/finding.h"
#include "base/record/readings.h"
#include "base/record/settings.h"

typedef struct {
    double least_rise;  /* a smaller rise is put down to allocators and thread pools settling */
    double finest_rise; /* the least, when a tolerance asks for a closer look */
    bool has_tolerance;
    Rate tolerance;
    double warmup_seconds;
    double limit; /* the most that the series can reach, or NAN */
} TrendLimits;

TrendLimits trend_default_limits(Unit unit);
TrendLimits trend_limits(const Settings *settings, const Series *series);

/* Count, first, last and peak, with no verdict. */
Finding trend_describe(Readings readings);
/* Too few readings give VERDICT_INCONCLUSIVE, with the reason in the finding. */
Finding trend_judge(Readings readings, const TrendLimits *limits);
/* When a cumulative series passes 2^31 and 2^32. */
Finding trend_project_counter(Readings readings);
