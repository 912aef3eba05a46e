#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "harness/cli/shared.h"
#include "os/clock.h"

/* Keeps what is still being recorded, and what a destination has yet to get. */
static bool choose(Store *store, const RunIds *old, RunIds *to_delete, Runs *runs, size_t *pending,
                   Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < old->count; i++) {
        Run run = run_empty();
        Deliveries deliveries = {0};
        ok = store_list_deliveries(store, (DeliveryFilter){.run = old->items[i]}, &deliveries,
                                   error) &&
             load_run(store, old->items[i], false, &run, error);
        *pending += deliveries.count ? 1 : 0;
        if (ok && run.recording.ended != ENDED_RUNNING && !deliveries.count) {
            APPEND(to_delete->items, to_delete->count, run.id);
            APPEND(runs->items, runs->count, run);
        } else {
            run_free(&run);
        }
        deliveries_free(&deliveries);
    }
    return ok;
}

bool command_prune(const Options *options, Result *result)
{
    Error *error = &result->error;
    if (isnan(options->older_than))
        return error_input(error, "say how old: soak prune --older-than 30d");
    Store *store;
    RunIds old = {0}, to_delete = {0};
    Runs runs = {0};
    size_t pending = 0;
    const bool ok = store_open(&store, options->db, STORE_UPDATE, error) &&

                    store_list_older(store, os_unix_seconds() - options->older_than, &old, error) &&
                    choose(store, &old, &to_delete, &runs, &pending, error) &&
                    store_delete_runs(store, &to_delete, error);
    if (ok)
        results_print_list(options, &runs, "Deleted");
    if (ok && pending)
        fprintf(stderr,
                "soak: kept %zu that a dashboard still lacks. 'soak upload --pending' sends them, "
                "and 'soak upload --forget KIND=URL' gives up.\n",
                pending);
    runs_free(&runs);
    free(old.items);
    free(to_delete.items);
    store_close(store);
    return ok;
}
