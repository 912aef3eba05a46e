#include "harness/analysis/analyse.h"
#include "harness/cli/shared.h"

/* The stored verdict stays: it is the record of what the night's own settings found. */
bool command_check(const Options *options, Result *result)
{
    Runs runs = {0};
    const bool ok = stored_open_and_load(options, &runs, &result->error);
    for (size_t i = 0; ok && i < runs.count; i++) {
        options_apply(options, &runs.items[i]);
        recording_add_required_series(&runs.items[i].recording, &runs.items[i].plan.settings);
        analyse_again(&runs.items[i]);
    }
    if (ok)
        results_print_runs(options, &runs, false);
    result->code = results_exit_code(&runs);
    runs_free(&runs);
    return ok;
}
