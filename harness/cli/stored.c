#include <stdio.h>

#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/history/history.h"
#include "harness/history/revision.h"
#include "harness/sites/folding.h"
#include "harness/store/branches.h"
#include "harness/store/current.h"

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

static bool load_selected(const Options *options, Store *store, bool with_samples, Runs *runs,
                          Error *error)
{
    RunIds ids = {0};
    const bool ok = stored_select(store, &options->operands, &ids, error) &&
                    load_runs(store, &ids, with_samples, runs, error);
    free(ids.items);
    return ok;
}

static void adopt_own_code(const Options *options, Runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        folding_adopt(&runs->items[i].analysis.sites, &options->own);
}

bool stored_open_and_load(const Options *options, Runs *runs, Error *error)
{
    Store *store;
    const bool ok = store_open(&store, options->db, STORE_READ, error) &&
                    load_selected(options, store, true, runs, error);
    adopt_own_code(options, runs);
    store_close(store);
    return ok;
}

static bool load_branch(const Options *options, Store *store, bool with_samples, Runs *runs,
                        Error *error)
{
    return current_load(store, (Scope){options->branch}, with_samples, runs, error) &&
           (runs->count ||
            error_input(
                error,
                "%s has no run of the branch '%s'. 'soak runs --json' has each run's branch.",
                options->db, options->branch));
}

/* Someone who has just run a side branch may well take the default branch's runs for those. */
static void warn_if_left_out(const Run *last, const Runs *runs)
{
    for (const Run *run = runs->items; run < runs->items + runs->count; run++)
        if (string_equal(run_branch(run), run_branch(last)) &&
            string_equal(run_baseline(run), run_baseline(last)))
            return;
    fprintf(stderr,
            "soak: this covers the default branch, so run %lld is left out. Name it, or give "
            "--branch.\n",
            (long long)last->id);
}

/* A CI job gates its own branch, and --baseline is for the branch that ran last. */
static bool load_current(const Options *options, Store *store, bool with_samples, Runs *runs,
                         Error *error)
{
    Run job = run_empty(), last = run_empty();
    revision_record(&job, NULL);
    const bool is_own_branch = run_branch(&job) || run_baseline(&job) || options->baseline;
    int64_t id = 0;
    bool ok = store_find_last_added(store, run_branch(&job), run_baseline(&job), &id, error) &&
              (!id || store_load_run(store, id, &last, error));
    const Scope own = {run_branch(&last), run_baseline(&last)};
    ok = ok && current_load(store, is_own_branch ? own : (Scope){0}, with_samples, runs, error) &&
         (runs->count ||
          error_input(error,
                      id ? "every scenario in %s is retired. Name a run; 'soak runs' lists them."
                         : "%s holds no runs. Make one: soak run handle-wrap --quick",
                      options->db));
    if (ok && !is_own_branch && (own.branch || own.baseline))
        warn_if_left_out(&last, runs);
    run_free(&job);
    run_free(&last);
    return ok;
}

bool stored_load_covered(const Options *options, Store *store, bool with_samples, Runs *runs,
                         Error *error)
{
    if (options->operands.count && options->branch)
        return error_input(error, "name runs or give --branch, but not both.");
    const bool ok = (options->operands.count ? load_selected
                     : options->branch       ? load_branch
                                       : load_current)(options, store, with_samples, runs, error);
    adopt_own_code(options, runs);
    for (size_t i = 0; options->baseline && i < runs->count; i++)
        pairs_set(&runs->items[i].lineage, LINEAGE_BASELINE, options->baseline);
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
