#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/run/identity.h"
#include "harness/trend/judge.h"

bool stored_load(Store *store, int64_t id, bool with_samples, Run *run, Error *error)
{
    if (!store_load_run(store, id, run, error))
        return false;
    if (run->ended == ENDED_RUNNING && identity_is_abandoned(run)) {
        /* Its recorder may have finished just after that reading. */
        run_free(run);
        if (!store_load_run(store, id, run, error))
            return false;
        run->ended = run->ended == ENDED_RUNNING ? ENDED_LOST : run->ended;
    }
    if ((with_samples || !run->verdict) &&
        !store_load_samples(store, id, 0, INT64_MAX, &run->samples, error)) {
        run_free(run);
        return false;
    }
    if (!run->verdict)
        judge_run(run);
    if (!with_samples)
        samples_free(&run->samples);
    return true;
}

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

bool stored_load_all(Store *store, const RunIds *ids, bool with_samples, Runs *runs, Error *error)
{
    for (size_t i = 0; i < ids->count; i++) {
        Run run;
        if (!stored_load(store, ids->items[i], with_samples, &run, error))
            return false;
        APPEND(runs->items, runs->count, run);
    }
    return true;
}

bool stored_open_and_load(const Options *options, Runs *runs, Error *error)
{
    Store *store;
    RunIds ids = {0};
    const bool ok = store_open(&store, options->db, STORE_READ, error) &&
                    stored_select(store, &options->operands, &ids, error) &&
                    stored_load_all(store, &ids, true, runs, error);
    free(ids.items);
    store_close(store);
    return ok;
}
