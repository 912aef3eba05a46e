/* Gives each run that a report shows or links to a page of its own. */
#pragma once

#include "harness/cli/shared.h"

typedef struct RunPages RunPages;

/* The pages of `nights`, as history_load gives them, are written in the background, so that gnuplot
 * can draw meanwhile. It borrows its arguments until it is finished. NULL on failure. */
RunPages *run_pages_start(const Options *options, const Runs *runs, const Runs *nights,
                          const char *folder, Error *error);
/* Waits for them, and frees `pages`. If not `ok`, it leaves the error as it is. */
bool run_pages_finish(RunPages *pages, bool ok, Error *error);
