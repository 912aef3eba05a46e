#include <stdlib.h>

#include "harness/cli/shared.h"
#include "harness/store/nights.h"

/* History would have nothing to start from. */
static bool check_judged(const Runs *runs, Error *error)
{
    for (const Run *run = runs->items; run < runs->items + runs->count; run++)
        if (!run_can_be_baseline(run))
            return error_input(
                error,
                "run %lld (%s) is still going, failed or is inconclusive, so it can be no "
                "baseline. Name the runs to accept; 'soak runs' lists them.",
                (long long)run->id, run->plan.name);
    return true;
}

bool command_accept(const Options *options, Result *result)
{
    Error *error = &result->error;
    Store *store;
    RunIds ids = {0};
    Runs runs = {0};
    const bool ok = store_open(&store, options->db, STORE_UPDATE, error) &&
                    stored_select(store, &options->operands, &ids, error) &&
                    load_runs(store, &ids, false, &runs, error) && check_judged(&runs, error) &&
                    store_accept(store, &ids, error);
    for (size_t i = 0; ok && i < runs.count; i++)
        pairs_set(&runs.items[i].lineage, LINEAGE_ACCEPTED, "yes");
    if (ok)
        results_print_list(options, &runs, "History starts again from");
    runs_free(&runs);
    free(ids.items);
    store_close(store);
    return ok;
}
