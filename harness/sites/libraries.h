/* The versions of the libraries that a run's sites pass through. */
#pragma once

#include "base/record/recording.h"

typedef struct {
    double loaded_second; /* by when the sites' processes had started */
} Libraries;

/* Adds them to the recording's environment. One whose version is not certain is left out. */
void libraries_add_versions(const Libraries *libraries, const Sites *sites, Recording *recording);
