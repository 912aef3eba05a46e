#include "harness/serve/views.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "harness/history/history.h"
#include "harness/serve/metrics.h"
#include "harness/serve/one_run.h"
#include "harness/store/current.h"
#include "harness/store/just_ended.h"
#include "harness/store/load_run.h"
#include "os/os.h"
#include "reports/documents/page.h"

/* A run is saved about this often. */
static const double LEAST_REST_SECONDS = 0.5;
/* So a view takes a fifth of a core at most, however many ask for it. */
static const double REST_PER_WORK = 4;
/* File times are coarse, so a write this soon after another may leave no sign. */
static const double SETTLING_SECONDS = 2;

/* The database's file and its log. */
typedef struct {
    OsFileFacts files[2];
} DatabaseStamp;

struct View {
    ViewKind kind;
    const char *db, *branch;
    double opened; /* Unix time */
    char *uuid;    /* of a VIEW_RUN */
    bool has_run;
    Latest latest;
    Metrics metrics;
    DatabaseStamp stamp;
    bool is_settled; /* only a write can change it, and the stamp would show that */
    double rest_until;
};

View *view_new(ViewKind kind, const char *db, const char *branch)
{
    View *view = memory_new(1, sizeof *view);
    *view = (View){kind, db, branch, os_unix_seconds(), .rest_until = -INFINITY};
    return view;
}

void view_free(View *view)
{
    latest_free(&view->latest);
    metrics_free(&view->metrics);
    free(view->uuid);
    free(view);
}

void view_choose_run(View *view, const char *uuid)
{
    if (string_equal(view->uuid, uuid))
        return;
    string_replace(&view->uuid, uuid);
    view->is_settled = false;
    view->rest_until = -INFINITY;
}

bool view_lacks_run(const View *view)
{
    return view->kind == VIEW_RUN && !view->has_run;
}

static DatabaseStamp stamp_database(const char *db)
{
    char *real = os_path_real(db), *log = string_printf("%s-wal", real);
    DatabaseStamp stamp = {{os_file_facts(real), os_file_facts(log)}};
    if (!stamp.files[1].bytes) /* readers make an empty one */
        stamp.files[1] = (OsFileFacts){0};
    free(log);
    free(real);
    return stamp;
}

static bool stamps_differ(const DatabaseStamp *a, const DatabaseStamp *b)
{
    bool differ = false;
    for (size_t i = 0; i < COUNT_OF(a->files); i++)
        differ |= a->files[i].kind != b->files[i].kind || a->files[i].id != b->files[i].id ||
                  a->files[i].bytes != b->files[i].bytes ||
                  a->files[i].written_nanoseconds != b->files[i].written_nanoseconds;
    return differ;
}

static bool stamp_is_recent(const DatabaseStamp *stamp)
{
    const int64_t written =
        MAX_OF(stamp->files[0].written_nanoseconds, stamp->files[1].written_nanoseconds);
    return fabs(os_unix_seconds() - (double)written / 1e9) < SETTLING_SECONDS;
}

bool view_is_due(const View *view)
{
    if (os_seconds() < view->rest_until)
        return false;
    const DatabaseStamp now = stamp_database(view->db);
    return !view->is_settled || stamps_differ(&view->stamp, &now);
}

/* Leaves the store NULL where a run has yet to make it. */
static bool open_if_made(Store **store, const char *db, Error *error)
{
    const OsFileFacts file = os_file_facts(db);
    *store = NULL;
    return file.kind == OS_ABSENT || (file.kind == OS_FILE && !file.bytes) ||
           store_open(store, db, STORE_READ, error);
}

bool view_check_database(const char *db, Error *error)
{
    Store *store;
    const bool ok = open_if_made(&store, db, error);
    store_close(store);
    return ok;
}

static bool load_others(Store *store, const RunIds *ids, Runs *runs, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < ids->count; i++)
        ok = runs_have_id(runs, ids->items[i]) ||
             load_runs(store, &(RunIds){&ids->items[i], 1}, true, runs, error);
    return ok;
}

/* A run that ends while the server is up stays to show its verdict, whatever began beside it.
 * Those go in front, since the last run of a name and variant stands for it in the grid. */
static bool load_just_ended(const View *view, Store *store, Runs *runs, Error *error)
{
    RunIds ids = {0};
    const size_t known = runs->count;
    const bool ok = store_list_just_ended(store, view->opened, &ids, error) &&
                    load_others(store, &ids, runs, error);
    for (size_t i = known; i < runs->count; i++) {
        const Run last = runs->items[runs->count - 1];
        memmove(runs->items + 1, runs->items, (runs->count - 1) * sizeof last);
        runs->items[0] = last;
    }
    free(ids.items);
    return ok;
}

/* Every scenario's latest run, and whatever is running on other branches. */
static bool write_page(const View *view, Store *store, Text *out, Error *error)
{
    Runs runs = {0}, nights = {0};
    const bool ok = !view->latest.highest_id ||
                    (current_load(store, (Scope){view->branch}, true, &runs, error) &&
                     load_others(store, &view->latest.running, &runs, error) &&
                     load_just_ended(view, store, &runs, error) &&
                     history_load(store, &runs, HISTORY_NIGHTS_SHOWN, &nights, error));
    if (ok)
        page_write(out, &runs, &nights, true);
    runs_free(&nights);
    runs_free(&runs);
    return ok;
}

static bool write_from(View *view, Store *store, Text *out, Error *error)
{
    if (!store)
        latest_free(&view->latest);
    else if (!latest_update(store, view->branch, &view->latest, error))
        return false;
    if (view->kind == VIEW_RUN)
        return one_run_write(store, view->uuid, out, &view->has_run, error);
    return view->kind == VIEW_PAGE
               ? write_page(view, store, out, error)
               : metrics_write(&view->metrics, store, &view->latest, out, error);
}

bool view_write(View *view, Text *out, Error *error)
{
    const double work_before = os_work_seconds();
    view->stamp = stamp_database(view->db);
    const bool was_quiet = !stamp_is_recent(&view->stamp);
    Store *store;
    const bool ok = open_if_made(&store, view->db, error) && write_from(view, store, out, error);
    store_close(store);
    os_heap_trim();
    /* A run whose recorder dies is lost, with no write to say so. */
    view->is_settled = ok && was_quiet && !view->latest.running.count;
    view->rest_until =
        os_seconds() + fmax(LEAST_REST_SECONDS, REST_PER_WORK * (os_work_seconds() - work_before));
    return ok;
}
