#include "harness/cli/shared.h"

bool command_show(const Options *options, Result *result)
{
    Runs runs = {0};
    const bool ok = stored_open_and_load(options, &runs, &result->error);
    if (ok)
        results_print_runs(options, &runs, true);
    runs_free(&runs);
    return ok;
}
