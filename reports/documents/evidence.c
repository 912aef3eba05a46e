#include "reports/documents/evidence.h"

#include <math.h>

#include "base/memory.h"
#include "reports/plot/sketch.h"
#include "reports/text/holders.h"
#include "reports/text/proof.h"
#include "reports/text/stacks.h"

enum { SITE_FRAMES = 3, MOST_ROWS = 8 };
/* Start-up can dwarf a leak, so the plot may cut off between these shares of the run. */
static const double LEAST_START_UP = 0.1, MOST_START_UP = 0.5;

const Run *evidence_choose(const Report *report)
{
    const Run *first = report->order[0];
    const Run *leaking = proof_leaking_run(report->runs, first->plan.name);
    return leaking && run_outcome(first) < OUTCOME_FAILED && !run_is_worse(first) ? leaking : first;
}

size_t evidence_count_lines(const Text *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->length; i++)
        count += text->data[i] == '\n';
    return count;
}

static void add_plot(Text *out, const Run *run, const Run *other, size_t rows)
{
    const Series *lead = run_lead_series(run);
    if (!lead || run_finding(run, lead)->count < 2)
        return;
    Chart chart = chart_of_series(run, lead, false, 0);
    const Series *same = other ? recording_series_named(&other->recording, lead->name) : NULL;
    if (same && chart.curve_count && run->plan.variant) {
        string_replace(&chart.curves[0].label, run->plan.variant);
        chart_add_series(&chart, other, same, other->plan.variant, 0);
    }
    const double onset_share =
        fmax(run_finding(run, lead)->onset_second, ready_second(&run->plan, &run->recording)) /
        run->recording.seconds;
    sketch_write(out, &chart, run, fmin(fmax(onset_share, LEAST_START_UP), MOST_START_UP), rows);
    chart_free(&chart);
}

/* A command has line breaks only inside single quotes, where a shell reads this as one. */
static void add_command(Text *out, const char *command)
{
    text_add(out, "$ ");
    for (const char *c = command; *c; c++)
        if (*c == '\n')
            text_add(out, "'$'\\n''");
        else
            text_add_char(out, *c);
    text_add_char(out, '\n');
}

void evidence_write(Text *out, const Run *run, const Run *other, size_t most_lines)
{
    Text lines = {0};
    if (run->plan.command)
        add_command(&lines, run->plan.command);
    if (holders_have_path(&run->analysis.holders))
        holders_write_one(&lines, run, 0, "");
    else if (run->analysis.sites.count)
        stacks_write_site(&lines, run, 0, "", SITE_FRAMES);
    const size_t room = most_lines - evidence_count_lines(&lines) - SKETCH_CAPTION_LINES;
    add_plot(&lines, run, other, MIN_OF(room, (size_t)MOST_ROWS));
    text_add(out, text_string(&lines));
    text_free(&lines);
}
