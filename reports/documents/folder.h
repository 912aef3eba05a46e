/* The folder that `soak report` writes. */
#pragma once

#include "reports/documents/run_page.h"

/* Makes the folder, with its parents, and checks that it can be written. */
bool report_prepare_folder(const char *folder, Error *error);
/* These two make FOLDER/runs: a page for each run, and then what those share. The pages of an
 * earlier report stay, so that links to them last. */
bool report_write_run(const RunPage *content, const char *folder, Error *error);
bool report_finish_runs(const char *folder, Error *error);
/* `history` has these runs and their earlier nights, oldest first, without samples.
 * Missing plots are no failure: `no_plots` then says why. */
bool report_write(const Runs *runs, const Runs *history, const char *folder, Error *no_plots,
                  Error *error);
