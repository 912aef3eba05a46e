/* A slow rise under noise that is far larger, as a whole machine's memory shows over days. */
#pragma once

#include "harness/analysis/trend/trend.h"

typedef enum { DRIFT_NONE, DRIFT_MAYBE, DRIFT_SURE } Drift;

/* Fills in the rate per second, with its interval, if the series drifts upwards to its end. */
Drift drift_find(Readings readings, const TrendLimits *limits, Finding *finding);
