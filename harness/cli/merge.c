#include "base/memory.h"
#include "harness/cli/shared.h"

/* A run that is here already is copied again only if it was still going then, and has come further.
 */
static bool find_place(Store *into, const Run *run, int64_t *id, bool *wanted, Error *error)
{
    Run known = run_empty();
    const bool ok = store_find_uuid(into, run->uuid, id, error) &&
                    (!*id || store_load_run(into, *id, &known, error));
    *wanted = !*id || (known.recording.ended == ENDED_RUNNING &&
                       (run->recording.ended != ENDED_RUNNING ||
                        run->recording.seconds >= known.recording.seconds));
    run_free(&known);
    return ok;
}

static bool copy_deliveries(Store *from, int64_t former_id, Store *into, int64_t id, Error *error)
{
    Deliveries deliveries = {0};
    bool ok =
        store_list_deliveries(from, (DeliveryFilter){former_id, NULL, true}, &deliveries, error);
    for (size_t i = 0; ok && i < deliveries.count; i++) {
        deliveries.items[i].run = id;
        ok = store_mark_pending(into, &deliveries.items[i], error);
    }
    deliveries_free(&deliveries);
    return ok;
}

static bool copy_run(Store *from, int64_t former_id, Store *into, RunIds *added, Error *error)
{
    Run run;
    int64_t id = 0;
    bool wanted = false;
    bool ok =
        store_load_run(from, former_id, &run, error) && find_place(into, &run, &id, &wanted, error);
    if (ok && wanted) {
        run.id = id;
        ok = store_load_samples(from, former_id, 0, INT64_MAX, &run.recording.samples, error) &&
             store_save_run(into, &run, error) &&
             store_save_samples(into, &run, &run.recording.samples, 0, error) &&
             copy_deliveries(from, former_id, into, run.id, error);
        if (!id)
            APPEND(added->items, added->count, run.id);
    }
    run_free(&run);
    return ok;
}

static bool copy_database(const char *path, Store *into, RunIds *added, Error *error)
{
    Store *from;
    RunIds ids = {0};
    bool ok =
        store_open(&from, path, STORE_READ, error) && (!into || store_list_all(from, &ids, error));
    for (size_t i = 0; ok && i < ids.count; i++)
        ok = copy_run(from, ids.items[i], into, added, error);
    free(ids.items);
    store_close(from);
    return ok;
}

bool command_merge(const Options *options, Result *result)
{
    Error *error = &result->error;
    Strings paths = options_files(options);
    bool ok =
        paths.count || error_input(error, "name the databases to copy from: soak merge a.db b.db");
    for (size_t i = 0; ok && i < paths.count; i++) /* all are checked before anything is made */
        ok = copy_database(paths.items[i], NULL, NULL, error);
    Store *into = NULL;
    RunIds added = {0};
    ok = ok && store_open(&into, options->db, STORE_CREATE, error) && store_begin(into, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = copy_database(paths.items[i], into, &added, error);
    Runs runs = {0};
    ok = into && store_end(into, ok, error) && load_runs(into, &added, false, &runs, error);
    if (ok)
        results_print_list(options, &runs, "Added");
    runs_free(&runs);
    free(added.items);
    strings_free(&paths);
    store_close(into);
    return ok;
}
