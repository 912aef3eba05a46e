#include "harness/cli/run_pages.h"

#include "harness/sites/folding.h"
#include "harness/store/load_run.h"
#include "reports/documents/folder.h"

typedef struct {
    const Options *options;
    const Runs *runs, *nights;
    const char *folder;
    Store *store; /* NULL if the database cannot be read */
} Writer;

static bool has_run(const Runs *runs, int64_t id)
{
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].id == id)
            return true;
    return false;
}

/* A run that has just been pruned gets no page, and a link to it says so. */
static bool load_last_good(const Writer *writer, const Run *run, Run *good)
{
    Error ignored;
    if (!run_is_worse(run) || !writer->store ||
        !load_run(writer->store, run->standing.last_good.id, true, good, &ignored))
        return false;
    folding_adopt(&good->analysis.sites, &writer->options->own);
    return true;
}

static bool write_run(const Writer *writer, const Run *run, const Runs *beside, Error *error)
{
    Run good;
    const bool has_good = load_last_good(writer, run, &good);
    bool ok = report_write_run(&(RunPage){run, has_good ? &good : NULL, writer->nights, beside},
                               writer->folder, error);
    if (!has_good)
        return ok;
    if (ok && !has_run(writer->nights, good.id) && !has_run(writer->runs, good.id))
        ok = report_write_run(&(RunPage){&good, NULL, writer->nights}, writer->folder, error);
    run_free(&good);
    return ok;
}

static bool write_night(const Writer *writer, const Run *night, Error *error)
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

bool run_pages_write(const Options *options, const Runs *runs, const Runs *nights,
                     const char *folder, Error *error)
{
    Writer writer = {options, runs, nights, folder};
    Error ignored; /* the runs in hand still get their pages */
    if (!store_open(&writer.store, options->db, STORE_READ, &ignored))
        writer.store = NULL;
    bool ok = report_prepare_folder(folder, error);
    for (size_t i = 0; ok && i < runs->count; i++)
        ok = write_run(&writer, &runs->items[i], runs, error);
    for (size_t i = 0; ok && writer.store && i < nights->count; i++)
        ok = has_run(runs, nights->items[i].id) || write_night(&writer, &nights->items[i], error);
    store_close(writer.store);
    return ok && report_finish_runs(folder, error);
}
