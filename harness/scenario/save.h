/* --save: from the task of a `watch` to the scenario that repeats it. */
#pragma once

#include "harness/scenario/task.h"

/* Before the run: whether the file could be written without harm to another. */
bool scenario_check_new_file(const char *path, Error *error);
/* Secrets are left out of the file, and `redacted` tells whether there were any. */
bool scenario_save(const Task *task, const Run *run, const char *path, bool *redacted,
                   Error *error);
