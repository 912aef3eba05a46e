#include "harness/serve/one_run.h"

#include "harness/history/history.h"
#include "harness/store/load_run.h"
#include "reports/documents/run_page.h"

static bool write_stored(Store *store, int64_t id, Text *out, Error *error)
{
    Runs runs = {0}, nights = {0}, good = {0};
    bool ok = load_runs(store, &(RunIds){&id, 1}, true, &runs, error) &&
              history_load(store, &runs, HISTORY_NIGHTS_SHOWN, &nights, error);
    if (ok && run_is_worse(runs.items))
        ok = load_runs(store, &(RunIds){&runs.items->standing.last_good.id, 1}, true, &good, error);
    if (ok)
        run_page_write(out, &(RunPage){runs.items, good.items, &nights, &runs}, true);
    runs_free(&good);
    runs_free(&nights);
    runs_free(&runs);
    return ok;
}

bool one_run_write(Store *store, const char *uuid, Text *out, bool *is_found, Error *error)
{
    int64_t id = 0;
    if (store && !store_find_uuid(store, uuid, &id, error))
        return false;
    *is_found = id != 0;
    if (id)
        return write_stored(store, id, out, error);
    run_page_write_absent(out, uuid);
    return true;
}
