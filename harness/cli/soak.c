/* Runs tasks and publishes their results, for `run`, `watch` and `call`. */
#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/runtimes/native/symbols.h"
#include "harness/scenario/save.h"
#include "harness/supervise/batch.h"
#include "harness/upload/upload.h"
#include "reports/documents/folder.h"
#include "reports/documents/json.h"
#include "reports/documents/terminal.h"
#include "reports/text/words.h"

typedef struct {
    const Options *options;
    bool plotting;
} Printer;

static void describe(Run *run, Text *summary, Text *warnings, void *context)
{
    Printer *printer = context;
    stored_assess(printer->options, &(Runs){run, 1});
    results_describe(printer->options, run, false, &printer->plotting, summary, warnings);
    const Event *lost = recording_event(&run->recording, EVENT_OUTPUT_LOST);
    if (lost) { /* the summary goes to the same output, and may be lost too */
        text_add(warnings, "soak: ");
        words_event(warnings, run, lost);
        text_add_char(warnings, '\n');
    }
}

static void apply_options(const Options *options, Task *task)
{
    options_apply(options, &task->run);
    controls_override(&task->controls, &options->controls);
    if (options->controls.load) /* its paths are as the user typed them */
        string_replace(&task->load_directory, NULL);
    task_seal(task);
}

/* So that a report can show which tasks a stopped suite never reached. */
static void record_suite(Tasks *tasks)
{
    for (size_t i = 1; i < tasks->count; i++) {
        const Plan *plan = &tasks->items[i].run.plan;
        char *title = plan->variant ? string_printf("%s/%s", plan->name, plan->variant)
                                    : string_copy(plan->name);
        pairs_set(&tasks->items[0].run.plan.suite, title, plan->name);
        free(title);
    }
}

static void keep_symbols_local(Tasks *tasks)
{
    Pairs inherited = {0};
    for (const Task *task = tasks->items; task < tasks->items + tasks->count; task++)
        if (task->run.plan.sites || task->run.plan.heap)
            symbols_stay_local(&inherited);
    for (Task *task = tasks->items; task < tasks->items + tasks->count; task++)
        for (const Pair *pair = inherited.items; pair < inherited.items + inherited.count; pair++)
            if (!pairs_get(&task->environment, pair->key))
                pairs_set(&task->environment, pair->key, pair->value);
    pairs_free(&inherited);
}

static bool save_scenario(const char *path, const Task *task, const Run *run, Error *error)
{
    if (run->recording.ended == ENDED_FAILED || run->recording.ended == ENDED_LOST ||
        isinf(ready_second(&run->plan, &run->recording))) {
        fprintf(stderr, "soak: the run did not work, so %s was not written.\n", path);
        return true;
    }
    bool redacted;
    if (!scenario_save(task, run, path, &redacted, error))
        return false;
    fprintf(stderr, "soak: to repeat this: soak run %s\n", path);
    if (redacted)
        fputs("soak: a secret is [redacted] there. Read it with os.getenv(\"NAME\") first.\n",
              stderr);
    return true;
}

static void print_overview(const Options *options, const Runs *runs)
{
    Text text = {0};
    if (options->json) {
        json_write(&text, json_of_runs(runs));
    } else if (runs->count > 1) {
        terminal_list(&text, runs);
        text_add_char(&text, '\n');
        terminal_proofs(&text, runs);
    }
    results_print_text(&text);
}

static bool run_and_publish(const Options *options, Tasks *tasks, Store *store, Result *result)
{
    Printer printer = {options, true};
    const Batch batch = {(size_t)options->jobs, describe, &printer};
    Runs runs = {0};
    Feed *feed = options->destinations.count ? feed_start(options->db, options->timeout) : NULL;
    bool ok = batch_run(&batch, tasks, store, &runs, &result->signal, &result->error);
    stored_assess(options, &runs);
    if (ok || runs.count)
        print_overview(options, &runs);
    Error later; /* the first failure is the one that is reported */
    if (options->save && runs.count)
        ok = save_scenario(options->save, tasks->items, runs.items, ok ? &result->error : &later) &&
             ok;
    if (options->report && runs.count)
        ok = results_write_report(options, &runs, options->report, ok ? &result->error : &later) &&
             ok;
    if (feed)
        ok = upload_the_rest(options, store, feed, &runs, ok ? &result->error : &later) && ok;
    result->code = results_exit_code(&runs);
    runs_free(&runs);
    return ok;
}

static bool check_extend(const Tasks *tasks, Error *error)
{
    for (const Task *task = tasks->items; task < tasks->items + tasks->count; task++) {
        if (task->controls.extend > 0 && !(task->controls.duration > 0))
            return error_input(error,
                               "--extend goes on past a --duration, and %s has none. Give one.",
                               task->run.plan.name);
        if (task->controls.extend > 0 && task->run.plan.has_teardown)
            return error_input(error,
                               "%s cannot go on after its teardown, so --extend does not suit it. "
                               "Give a longer --duration.",
                               task->run.plan.name);
    }
    return true;
}

bool soak_tasks(const Options *options, Tasks *tasks, Result *result)
{
    for (size_t i = 0; i < tasks->count; i++)
        apply_options(options, &tasks->items[i]);
    record_suite(tasks);
    keep_symbols_local(tasks);
    /* Whatever can be found wrong now must not be found at the end of the night. */
    Store *store = NULL;
    Deliveries patterns = {0};
    bool ok = check_extend(tasks, &result->error) &&
              upload_read_destinations(options, &patterns, &result->error) &&
              (!options->report || report_prepare_folder(options->report, &result->error)) &&
              store_open(&store, options->db, STORE_CREATE, &result->error);
    for (size_t i = 0; ok && i < tasks->count; i++)
        upload_learn_secrets(&patterns, &tasks->items[i].secrets);
    if (ok) {
        store_mark_new_runs_pending(store, &patterns);
        ok = run_and_publish(options, tasks, store, result);
    }
    store_close(store);
    deliveries_free(&patterns);
    return ok;
}
