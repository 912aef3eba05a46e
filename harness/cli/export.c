#include <math.h>

#include "harness/cli/shared.h"
#include "reports/documents/csv.h"
#include "reports/documents/folded.h"
#include "reports/documents/json.h"

static json_t *json_of_column(const Samples *samples, const double *values)
{
    json_t *list = json_array();
    for (size_t row = 0; row < samples->count; row++)
        json_array_append_new(list, json_of_number(values[row]));
    return list;
}

static json_t *json_of_values(const Samples *samples, size_t series)
{
    json_t *list = json_array();
    for (size_t row = 0; row < samples->count; row++)
        json_array_append_new(list, json_of_number(samples_get(samples, row, series)));
    return list;
}

static void print_as_json(const Run *run)
{
    const Samples *samples = &run->recording.samples;
    json_t *columns = json_pack("{so so}", run->recording.untimed ? "row" : "seconds",
                                json_of_column(samples, samples->seconds), "step",
                                json_of_column(samples, samples->steps));
    for (size_t i = 0; i < run->recording.series_count; i++)
        if (samples_next_row(samples, 0, i) < samples->count)
            json_object_set_new(columns, run->recording.series[i].name, json_of_values(samples, i));
    json_t *document = json_document("runs", json_pack("[o]", json_of_run(run)));
    json_object_set_new(document, "samples", columns);
    results_print_json(document);
}

static bool print_folded(const Run *run, Error *error)
{
    if (!run->analysis.sites.count)
        return error_input(error,
                           "run %lld has no sites, so there are no stacks to export. A run has "
                           "them only if it was made with --sites and some stack's memory grew.",
                           (long long)run->id);
    Text text = {0};
    folded_write(&text, run);
    results_print_text(&text);
    return true;
}

static bool print(const Run *run, const Options *options, Error *error)
{
    if (string_equal(options->format, "folded"))
        return print_folded(run, error);
    if (options->json || string_equal(options->format, "json"))
        print_as_json(run);
    else
        csv_write(stdout, run);
    return true;
}

bool command_export(const Options *options, Result *result)
{
    if (options->json && options->format && !string_equal(options->format, "json"))
        return error_input(&result->error,
                           "--json and --format %s ask for different things. Give one.",
                           options->format);
    Runs runs = {0};
    const bool loaded = stored_open_and_load(options, &runs, &result->error);
    const Run *run = loaded ? &runs.items[runs.count - 1] : NULL;
    if (run && runs.count > 1)
        fprintf(stderr,
                "soak: exporting run %lld, the last of the latest %zu. Name a run for another.\n",
                (long long)run->id, runs.count);
    const bool ok = run && print(run, options, &result->error);
    runs_free(&runs);
    return ok;
}
