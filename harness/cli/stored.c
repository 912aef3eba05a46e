#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/history/history.h"
#include "harness/sites/folding.h"

bool stored_select(Store *store, const Words *references, RunIds *ids, Error *error)
{
    for (size_t i = 0; i < references->count; i++) {
        int64_t id;
        if (!store_find_run(store, references->items[i], &id, error))
            return false;
        APPEND(ids->items, ids->count, id);
    }
    return references->count || store_list_latest_batch(store, ids, error);
}

bool stored_open_and_load(const Options *options, Runs *runs, Error *error)
{
    Store *store;
    RunIds ids = {0};
    const bool ok = store_open(&store, options->db, STORE_READ, error) &&
                    stored_select(store, &options->operands, &ids, error) &&
                    load_runs(store, &ids, true, runs, error);
    for (size_t i = 0; ok && i < runs->count; i++)
        folding_adopt(&runs->items[i].analysis.sites, &options->own);
    free(ids.items);
    store_close(store);
    return ok;
}

void stored_load_history(const Options *options, Runs *runs, Runs *nights)
{
    Store *store = NULL;
    Error error;
    const bool ok = !runs->count ||
                    (store_open(&store, options->db, STORE_READ, &error) &&
                     history_load(store, runs, nights ? HISTORY_NIGHTS_SHOWN : 0, nights, &error));
    for (Run *run = runs->items; run < runs->items + runs->count; run++) {
        run->plan.must_not_worsen = options->compare;
        if (!ok && !run->standing.is_known)
            run->standing = (Standing){true, CHANGE_UNKNOWN, "the database could not be read"};
    }
    store_close(store);
}

void stored_assess(const Options *options, Runs *runs)
{
    stored_load_history(options, runs, NULL);
}
