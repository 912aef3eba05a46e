/* From a run's samples, phases and settings to its findings and its verdict. */
#pragma once

#include "base/run.h"

void judge_run(Run *run);
