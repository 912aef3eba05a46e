#include "harness/store/load_run.h"

#include "base/memory.h"
#include "harness/analysis/analyse.h"
#include "harness/store/identity.h"

bool load_record(Store *store, int64_t id, Run *run, Error *error)
{
    if (!store_load_run(store, id, run, error))
        return false;
    if (run->recording.ended != ENDED_RUNNING || !identity_is_abandoned(run))
        return true;
    run_free(run); /* its recorder may have finished just after that reading */
    if (!store_load_run(store, id, run, error))
        return false;
    run->recording.ended =
        run->recording.ended == ENDED_RUNNING ? ENDED_LOST : run->recording.ended;
    return true;
}

bool load_run(Store *store, int64_t id, bool with_samples, Run *run, Error *error)
{
    if (!load_record(store, id, run, error))
        return false;
    if ((with_samples || !run->analysis.verdict) &&
        !store_load_samples(store, id, 0, INT64_MAX, &run->recording.samples, error)) {
        run_free(run);
        return false;
    }
    if (!run->analysis.verdict)
        analyse_again(run);
    if (!with_samples)
        samples_free(&run->recording.samples);
    return true;
}

bool load_runs(Store *store, const RunIds *ids, bool with_samples, Runs *runs, Error *error)
{
    for (size_t i = 0; i < ids->count; i++) {
        Run run;
        if (!load_run(store, ids->items[i], with_samples, &run, error))
            return false;
        APPEND(runs->items, runs->count, run);
    }
    return true;
}
