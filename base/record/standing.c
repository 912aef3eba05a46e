#include "base/record/standing.h"

const char *const CHANGE_NAMES[] = {"same", "better", "inconclusive", "worse"};
const char *const ASPECT_NAMES[ASPECT_COUNT] = {"rate", "level", "peak"};
const char *const REGRESSION_NAMES[REGRESSION_COUNT] = {NULL,    "new-leak", "faster-leak",
                                                        "level", "peak",     "creep"};
const char *const ABSENCE_NAMES[ABSENCE_COUNT] = {NULL, "overdue", "not-reached"};
