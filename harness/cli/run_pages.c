#include "harness/cli/run_pages.h"

#include "base/memory.h"
#include "harness/sites/folding.h"
#include "harness/store/load_run.h"
#include "os/thread.h"
#include "reports/documents/folder.h"

/* Thousands of nights take longer than all the rest of a report, so they are shared out. */
enum { WRITERS = 4 };

typedef struct {
    const Options *options;
    const Runs *runs, *nights;
    const char *folder;
    size_t first; /* it writes this night, and every WRITERS-th after it */
    Store *store; /* NULL if the database cannot be read */
    OsThread *thread;
    bool ok;
    Error error;
} PageWriter;

struct RunPages {
    PageWriter writers[WRITERS];
};

/* A run that has just been pruned gets no page, and a link to it says so. */
static bool load_last_good(const PageWriter *writer, const Run *run, Run *good)
{
    Error ignored;
    if (!run_is_worse(run) || !writer->store ||
        !load_run(writer->store, run->standing.last_good.id, true, good, &ignored))
        return false;
    folding_adopt(&good->analysis.sites, &writer->options->own);
    return true;
}

static bool write_run(const PageWriter *writer, const Run *run, const Runs *beside, Error *error)
{
    Run good;
    const bool has_good = load_last_good(writer, run, &good);
    const bool ok = report_write_run(
        &(RunPage){run, has_good ? &good : NULL, writer->nights, beside}, writer->folder, error);
    if (has_good)
        run_free(&good);
    return ok;
}

/* For the last good runs that are too old to be among the nights. */
static bool write_old_good_runs(const PageWriter *writer, const Runs *runs, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < runs->count; i++) {
        const int64_t id = runs->items[i].standing.last_good.id;
        Run good;
        if (!run_is_worse(&runs->items[i]) ||
            (i && id == runs->items[i - 1].standing.last_good.id) ||
            runs_have_id(writer->nights, id) || runs_have_id(writer->runs, id) ||
            !load_last_good(writer, &runs->items[i], &good))
            continue;
        ok = write_run(writer, &good, NULL, error);
        run_free(&good);
    }
    return ok;
}

static bool write_night(const PageWriter *writer, const Run *night, Error *error)
{
    Run run = run_copy(night);
    Error ignored;
    folding_adopt(&run.analysis.sites, &writer->options->own);
    const bool ok = !store_load_samples(writer->store, run.id, 0, INT64_MAX, &run.recording.samples,
                                        &ignored) ||
                    write_run(writer, &run, NULL, error);
    run_free(&run);
    return ok;
}

static void write_nights(void *context)
{
    PageWriter *writer = context;
    const Runs *nights = writer->nights;
    for (size_t i = writer->first; writer->ok && writer->store && i < nights->count; i += WRITERS)
        writer->ok = runs_have_id(writer->runs, nights->items[i].id) ||
                     write_night(writer, &nights->items[i], &writer->error);
}

/* With no database, the runs in hand still get their pages. */
static Store *open_if_readable(const char *db)
{
    Store *store;
    Error ignored;
    return store_open(&store, db, STORE_READ, &ignored) ? store : NULL;
}

static bool write_reported(PageWriter writer, Error *error)
{
    const Runs *runs = writer.runs;
    bool ok = report_prepare_folder(writer.folder, error);
    writer.store = open_if_readable(writer.options->db);
    for (size_t i = 0; ok && i < runs->count; i++)
        ok = write_run(&writer, &runs->items[i], runs, error);
    ok = ok && write_old_good_runs(&writer, runs, error) &&
         write_old_good_runs(&writer, writer.nights, error);
    store_close(writer.store);
    return ok;
}

RunPages *run_pages_start(const Options *options, const Runs *runs, const Runs *nights,
                          const char *folder, Error *error)
{
    const PageWriter model = {options, runs, nights, folder, .ok = true};
    if (!write_reported(model, error))
        return NULL;
    RunPages *pages = memory_new(1, sizeof *pages);
    for (size_t i = 0; i < WRITERS; i++) {
        PageWriter *writer = &pages->writers[i];
        *writer = model;
        writer->first = i;
        writer->store = open_if_readable(options->db);
        writer->thread = os_thread_start(write_nights, writer, &writer->error);
    }
    return pages;
}

bool run_pages_finish(RunPages *pages, bool ok, Error *error)
{
    for (PageWriter *writer = pages->writers; writer < pages->writers + WRITERS; writer++) {
        if (!writer->thread) /* the system had none to give */
            write_nights(writer);
        os_thread_join(&writer->thread);
        store_close(writer->store);
        if (ok && !writer->ok)
            *error = writer->error, ok = false;
    }
    ok = ok && report_finish_runs(pages->writers->folder, error);
    free(pages);
    return ok;
}
