/* Gives each run that a report shows or links to a page of its own. */
#pragma once

#include "harness/cli/shared.h"

/* `nights` are as history_load gives them. Only a few have their samples in memory at a time.
 */
bool run_pages_write(const Options *options, const Runs *runs, const Runs *nights,
                     const char *folder, Error *error);
