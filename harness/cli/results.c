#include <stdio.h>

#include "base/memory.h"
#include "harness/cli/run_pages.h"
#include "harness/cli/shared.h"
#include "os/stream.h"
#include "reports/documents/folder.h"
#include "reports/documents/json.h"
#include "reports/documents/terminal.h"

void results_print_text(Text *text)
{
    fputs(text_string(text), stdout);
    fflush(stdout);
    text_free(text);
}

void results_print_json(json_t *document)
{
    Text text = {0};
    json_write(&text, document);
    results_print_text(&text);
}

void results_describe(const Options *options, const Run *run, bool detailed, bool *plotting,
                      Text *summary, Text *warnings)
{
    if (options->json)
        return;
    const bool colour = os_is_terminal(os_standard(OS_OUTPUT)) && !getenv("NO_COLOR") &&
                        !string_equal(getenv("TERM"), "dumb");
    Error no_plot;
    const bool plotted = terminal_summary(
        summary, run, (TerminalStyle){colour, detailed, *plotting, options->frames}, &no_plot);
    if (!plotted && !options->report) /* the report will say the same */
        text_printf(warnings, "soak: %s\n", no_plot.message);
    *plotting = *plotting && plotted;
}

void results_print_runs(const Options *options, Runs *runs, bool detailed)
{
    stored_assess(options, runs);
    bool plotting = true;
    for (size_t i = 0; i < runs->count; i++) {
        Text summary = {0}, warnings = {0};
        results_describe(options, &runs->items[i], detailed, &plotting, &summary, &warnings);
        results_print_text(&summary);
        fputs(text_string(&warnings), stderr);
        text_free(&warnings);
    }
    Text closing = {0};
    if (options->json)
        json_write(&closing, json_of_runs(runs));
    else
        terminal_proofs(&closing, runs);
    results_print_text(&closing);
}

void results_print_list(const Options *options, Runs *runs, const char *verb)
{
    stored_assess(options, runs);
    Text text = {0};
    if (options->json)
        json_write(&text, json_of_runs(runs));
    else
        text_printf(&text, "%s %zu run%s.\n", verb, runs->count, runs->count == 1 ? "" : "s");
    if (!options->json && runs->count)
        terminal_list(&text, runs);
    results_print_text(&text);
}

bool results_write_report(const Options *options, Runs *runs, const char *folder, Error *error)
{
    Error no_plots;
    Runs history = {0};
    stored_load_history(options, runs, &history);
    RunPages *pages = run_pages_start(options, runs, &history, folder, error);
    const bool ok =
        pages &&
        run_pages_finish(pages, report_write(runs, &history, folder, &no_plots, error), error);
    runs_free(&history);
    if (!ok)
        return false;
    if (no_plots.kind)
        fprintf(stderr, "soak: %s; then 'soak report' adds them.\n", no_plots.message);
    fprintf(stderr, "soak: the report is %s/index.html\n", folder);
    return true;
}

ExitCode results_exit_code(const Runs *runs)
{
    static const ExitCode CODES[] = {[OUTCOME_HELD] = EXIT_HELD,
                                     [OUTCOME_UNDECIDED] = EXIT_UNDECIDED,
                                     [OUTCOME_FAILED] = EXIT_WORKLOAD_FAILED,
                                     [OUTCOME_UNEXPECTED] = EXIT_UNEXPECTED,
                                     [OUTCOME_LOST] = EXIT_SOAK_FAILED};
    Outcome worst = OUTCOME_HELD;
    for (size_t i = 0; i < runs->count; i++)
        worst = MAX_OF(worst, run_outcome(&runs->items[i]));
    return CODES[worst];
}

ExitCode results_gate_code(const Runs *runs)
{
    ExitCode code = EXIT_HELD;
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        if (run_is_worse(run))
            return EXIT_UNEXPECTED;
        code = run->absence ? EXIT_UNDECIDED : code;
    }
    return code;
}
