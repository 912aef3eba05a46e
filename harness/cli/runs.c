#include "base/memory.h"
#include "harness/cli/shared.h"
#include "os/clock.h"
#include "os/file.h"
#include "reports/documents/json.h"
#include "reports/documents/terminal.h"
#include "reports/text/words.h"

static bool has_name(const Run *run, const char *pattern)
{
    char *title = words_of(words_title, run);
    const bool fits = string_equal(pattern, run->plan.name) || string_equal(pattern, title) ||
                      os_name_matches(pattern, run->plan.name) || os_name_matches(pattern, title);
    free(title);
    return fits;
}

static bool has_labels(const Options *options, const Run *run)
{
    Pairs labels = run_labels(run);
    bool has = (!options->branch || string_equal(run_branch(run), options->branch)) &&
               (!options->commit ||
                (run_revision(run) && string_starts(run_revision(run), options->commit)));
    for (const Pair *tag = options->tags.items; tag < options->tags.items + options->tags.count;
         tag++)
        has = has && string_equal(pairs_get(&labels, tag->key), tag->value);
    pairs_free(&labels);
    return has;
}

static bool is_wanted(const Options *options, const Run *run)
{
    const double age = os_unix_seconds() - run_end_date(run);
    return has_labels(options, run) && (!options->name || has_name(run, options->name)) &&
           (!options->verdict ||
            string_equal(options->verdict, VERDICT_NAMES[run->analysis.verdict])) &&
           !(age < options->older_than) && !(options->newer_than > 0 && age > options->newer_than);
}

static bool load_wanted(const Options *options, Runs *runs, size_t *stored, Error *error)
{
    Store *store;
    RunIds ids = {0};
    bool ok =
        store_open(&store, options->db, STORE_READ, error) && store_list_all(store, &ids, error);
    for (size_t i = 0; ok && i < ids.count; i++) {
        Run run;
        ok = load_run(store, ids.items[i], false, &run, error);
        if (ok && is_wanted(options, &run))
            APPEND(runs->items, runs->count, run);
        else if (ok)
            run_free(&run);
    }
    *stored = ids.count;
    free(ids.items);
    store_close(store);
    return ok;
}

bool command_runs(const Options *options, Result *result)
{
    Runs runs = {0};
    size_t stored = 0;
    const bool ok = os_file_facts(options->db).kind == OS_ABSENT ||
                    load_wanted(options, &runs, &stored, &result->error);
    stored_assess(options, &runs);
    Text text = {0};
    if (ok && options->json)
        json_write(&text, json_of_runs(&runs));
    else if (ok && runs.count)
        terminal_list(&text, &runs);
    else if (ok && stored)
        text_printf(&text, "%s has %s, but none that fits.\n", options->db,
                    units_counted((double)stored, "run").text);
    else if (ok)
        text_printf(&text, "No runs in %s yet. Try: soak run handle-wrap --quick\n", options->db);
    results_print_text(&text);
    runs_free(&runs);
    return ok;
}
