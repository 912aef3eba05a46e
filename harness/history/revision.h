/* Which version of the user's code a run is of, and which branch a pull request is for. */
#pragma once

#include "base/record/run.h"

/* Completes the run's lineage: from its tags `commit` and `branch`, else from a CI service's
 * variables, else from the git work tree that holds `folder`, unless that is NULL. */
void revision_record(Run *run, const char *folder);
const char *revision_short_name(const char *ref); /* main, for refs/heads/main or origin/main */
