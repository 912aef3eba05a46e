/* A run's settings for judging, kept as the text that the user wrote. */
#pragma once

#include "base/pairs.h"
#include "harness/trend/trend.h"

/* Each checks its value, and then sets it. */
bool settings_add_tolerance(Pairs *settings, const char *text, Error *error); /* [SERIES=]RATE */
bool settings_add_warmup(Pairs *settings, const char *text, Error *error);
bool settings_add_ignore(Pairs *settings, const char *series, Error *error);

TrendLimits settings_limits(const Pairs *settings, const char *series);
bool settings_ignores(const Pairs *settings, const char *series);
