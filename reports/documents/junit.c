/* junit.xml, as Jenkins and GitLab read it: one case for each run. */
#include <stdlib.h>

#include "base/record/budget.h"
#include "reports/documents/markup.h"
#include "reports/documents/report.h"
#include "reports/documents/terminal.h"
#include "reports/text/words.h"

static const char *const ELEMENTS[] = {[OUTCOME_HELD] = NULL,
                                       [OUTCOME_UNDECIDED] = "skipped",
                                       [OUTCOME_FAILED] = "error",
                                       [OUTCOME_UNEXPECTED] = "failure",
                                       [OUTCOME_LOST] = "error"};

/* A run that is still going has not passed. */
static Outcome outcome_of(const Run *run)
{
    const Outcome outcome = run_outcome(run);
    return outcome == OUTCOME_HELD && run->recording.ended == ENDED_RUNNING ? OUTCOME_UNDECIDED
                                                                            : outcome;
}

/* GitLab keeps only the first of two cases with one name. */
static void add_name(Text *out, const Runs *runs, size_t position)
{
    const Run *run = &runs->items[position];
    size_t twins = 0;
    for (size_t i = 0; i < position; i++)
        twins += string_equal(runs->items[i].plan.name, run->plan.name) &&
                         string_equal(runs->items[i].plan.variant, run->plan.variant)
                     ? 1
                     : 0;
    markup_add_words(out, "%s", words_title, run);
    if (twins)
        text_printf(out, " (%zu)", twins + 1);
}

static void add_reasons(Text *out, const Run *run)
{
    words_headline(out, run);
    if (run_is_worse(run)) {
        text_add_char(out, ' ');
        words_standing(out, run);
    }
    text_add(out, budgets_worst(run) >= BUDGET_IN_DOUBT ? " " : "");
    words_budgets(out, run);
}

static void add_case(Text *out, const Runs *runs, size_t position)
{
    const Run *run = &runs->items[position];
    const char *element = ELEMENTS[outcome_of(run)];
    markup_add(out, "<testcase classname=\"%s\" name=\"", run->plan.name);
    add_name(out, runs, position);
    text_printf(out, "\" time=\"%.3f\">\n", run->recording.untimed ? 0 : run->recording.seconds);
    if (element) {
        char *outcome = words_of(words_outcome, run), *headline = words_of(add_reasons, run);
        markup_add(out, "<%r message=\"%s. %s\">%s. %s", element, outcome, headline, outcome,
                   headline);
        markup_add_words(out, " %s", words_ending, run);
        text_printf(out, "</%s>\n", element);
        free(outcome);
        free(headline);
    }
    Text summary = {0};
    Error no_plot;
    terminal_summary(&summary, run, (TerminalStyle){.detailed = true}, &no_plot);
    markup_add(out, "<system-out>%s</system-out>\n</testcase>\n", summary.data);
    text_free(&summary);
}

void junit_write(Text *out, const Report *report)
{
    size_t counts[OUTCOME_COUNT] = {0};
    for (size_t i = 0; i < report->runs->count; i++)
        counts[outcome_of(&report->runs->items[i])]++;
    text_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"soak\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
        report->runs->count, counts[OUTCOME_UNEXPECTED],
        counts[OUTCOME_FAILED] + counts[OUTCOME_LOST], counts[OUTCOME_UNDECIDED]);
    for (size_t i = 0; i < report->runs->count; i++)
        add_case(out, report->runs, i);
    text_add(out, "</testsuite>\n</testsuites>\n");
}
