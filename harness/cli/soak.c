#include "harness/cli/shared.h"
#include "harness/run/batch.h"
#include "reports/json.h"
#include "reports/report.h"
#include "reports/terminal.h"

typedef struct {
    const Options *options;
    bool plotting;
} Printer;

static void print_as_it_ends(const Run *run, void *context)
{
    Printer *printer = context;
    results_print_summary(printer->options, run, false, &printer->plotting);
}

static void apply_options(const Options *options, Plan *plan)
{
    results_apply_options(options, &plan->run);
    if (options->max_memory > 0)
        plan->run.ceiling = options->max_memory;
    if (options->duration > 0)
        plan->duration = options->duration;
    plan->interval = options->interval;
    plan->fail_fast = options->fail_fast;
}

static void print_overview(const Options *options, const Runs *runs)
{
    Text text = {0};
    if (options->json)
        json_write(&text, json_of_runs(runs));
    else if (runs->count > 1)
        terminal_list(&text, runs);
    results_print_text(&text);
}

bool soak_plans(const Options *options, Plans *plans, Result *result)
{
    for (size_t i = 0; i < plans->count; i++)
        apply_options(options, &plans->items[i]);
    /* Whatever can be found wrong now must not be found at the end of the night. */
    Store *store;
    if ((options->report && !report_prepare_folder(options->report, &result->error)) ||
        !store_open(&store, options->db, STORE_CREATE, &result->error))
        return false;

    Printer printer = {options, true};
    const Batch batch = {(size_t)options->jobs, print_as_it_ends, &printer};
    Runs runs = {0};
    bool ok = batch_run(&batch, plans, store, &runs, &result->signal, &result->error);
    store_close(store);
    if (ok || runs.count)
        print_overview(options, &runs);
    Error later;
    if (options->report && runs.count)
        ok = results_write_report(options, &runs, options->report, ok ? &result->error : &later) &&
             ok;
    result->code = results_exit_code(&runs);
    runs_free(&runs);
    return ok;
}
