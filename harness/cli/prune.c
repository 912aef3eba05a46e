#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/history/history.h"
#include "os/clock.h"

typedef struct {
    size_t pending;   /* a destination has yet to get them */
    size_t baselines; /* a regression would pass without them */
} Kept;

/* Also keeps what is still being recorded. */
static bool choose(Store *store, double before, RunIds *to_delete, Runs *runs, Kept *kept,
                   Error *error)
{
    RunIds old = {0};
    History *history = history_open(store);
    bool ok = store_list_older(store, before, &old, error);
    for (size_t i = 0; ok && i < old.count; i++) {
        Run run = run_empty();
        Deliveries deliveries = {0};
        bool is_baseline = false;
        ok = store_list_deliveries(store, (DeliveryFilter){.run = old.items[i]}, &deliveries,
                                   error) &&
             load_run(store, old.items[i], false, &run, error) &&
             history_depends_on(history, &run, before, &is_baseline, error);
        kept->pending += deliveries.count ? 1 : 0;
        kept->baselines += is_baseline;
        if (ok && run.recording.ended != ENDED_RUNNING && !deliveries.count && !is_baseline) {
            APPEND(to_delete->items, to_delete->count, run.id);
            APPEND(runs->items, runs->count, run);
        } else {
            run_free(&run);
        }
        deliveries_free(&deliveries);
    }
    history_close(history);
    free(old.items);
    return ok;
}

bool command_prune(const Options *options, Result *result)
{
    Error *error = &result->error;
    if (isnan(options->older_than))
        return error_input(error, "say how old: soak prune --older-than 30d");
    Store *store;
    RunIds to_delete = {0};
    Runs runs = {0};
    Kept kept = {0};
    const double before = os_unix_seconds() - options->older_than;
    const bool ok = store_open(&store, options->db, STORE_UPDATE, error) &&
                    choose(store, before, &to_delete, &runs, &kept, error) &&
                    store_delete_runs(store, &to_delete, error);
    if (ok)
        results_print_list(options, &runs, "Deleted");
    if (ok && kept.pending)
        fprintf(stderr,
                "soak: kept %zu that a dashboard still lacks. 'soak upload --pending' sends them, "
                "and 'soak upload --forget KIND=URL' gives up.\n",
                kept.pending);
    if (ok && kept.baselines)
        fprintf(stderr,
                "soak: kept %zu that a regression is held against. They go once it is fixed or "
                "accepted.\n",
                kept.baselines);
    runs_free(&runs);
    free(to_delete.items);
    store_close(store);
    return ok;
}
