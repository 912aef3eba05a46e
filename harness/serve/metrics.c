#include "harness/serve/metrics.h"

#include "base/memory.h"
#include "harness/history/history.h"
#include "harness/store/load_run.h"
#include "reports/metrics/scrape.h"

/* A costly series is read in few of the samples. One that is in none of these has stopped. */
enum { RECENT_SAMPLES = 3000 };

void metrics_free(Metrics *metrics)
{
    runs_free(&metrics->ended);
    strings_free(&metrics->fingerprints);
    *metrics = (Metrics){0};
}

static bool load_assessed(Store *store, int64_t id, Run *run, Error *error)
{
    if (!load_run(store, id, false, run, error))
        return false;
    if (history_assess(store, &(Runs){run, 1}, error))
        return true;
    run_free(run);
    return false;
}

static bool update_ended(Metrics *metrics, Store *store, const LatestRun *latest, size_t position,
                         Error *error)
{
    if (position == metrics->ended.count) {
        APPEND(metrics->ended.items, metrics->ended.count, run_empty());
        strings_add(&metrics->fingerprints, "");
    }
    char *fingerprint = latest_fingerprint(store, latest, error);
    bool ok = fingerprint != NULL;
    if (ok && !string_equal(fingerprint, metrics->fingerprints.items[position])) {
        Run run;
        ok = load_assessed(store, latest->id, &run, error);
        if (ok) {
            run_free(&metrics->ended.items[position]);
            metrics->ended.items[position] = run;
            string_replace(&metrics->fingerprints.items[position], fingerprint);
        }
    }
    free(fingerprint);
    return ok;
}

static bool add_running(Store *store, int64_t id, Runs *running, Error *error)
{
    Run run;
    if (!store_load_run(store, id, &run, error))
        return false;
    const bool ok = latest_load_samples(store, id, RECENT_SAMPLES, &run.recording.samples, error);
    APPEND(running->items, running->count, run);
    return ok;
}

bool metrics_write(Metrics *metrics, Store *store, const Latest *latest, Text *out, Error *error)
{
    if (metrics->ended.count > latest->count)
        metrics_free(metrics);
    Runs running = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < latest->count; i++)
        ok = update_ended(metrics, store, &latest->items[i], i, error);
    for (size_t i = 0; ok && i < latest->running.count; i++)
        ok = add_running(store, latest->running.items[i], &running, error);
    if (ok)
        scrape_write(out, &metrics->ended, &running);
    runs_free(&running);
    return ok;
}
