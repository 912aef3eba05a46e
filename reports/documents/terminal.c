#include "reports/documents/terminal.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "reports/plot/plot.h"
#include "reports/text/holders.h"
#include "reports/text/layout.h"
#include "reports/text/proof.h"
#include "reports/text/stacks.h"
#include "reports/text/words.h"

enum { OUTPUT_LINES = 5, MOST_HOLDERS = 5, MOST_SITES = 3, MOST_FRAMES = 7 };

static void add_words(Text *out, void (*write)(Text *, const Run *), const Run *run)
{
    char *sentence = words_of(write, run);
    if (*sentence)
        layout_sentence(out, "  ", sentence);
    free(sentence);
}

static void add_heading(Text *out, const Run *run, bool colour)
{
    const Outcome outcome = run_outcome(run);
    const char *tint = !run_needs_attention(run)      ? "32"
                       : outcome <= OUTCOME_UNDECIDED ? "33"
                                                      : "31";
    char *title = words_of(words_title, run), *line = layout_line(title);
    text_printf(out, colour ? "\033[1m%s: \033[%sm" : "%s: %.0s", line, tint);
    words_outcome(out, run);
    text_add(out, colour ? "\033[0m" : "");
    text_printf(out, run->id ? " (run %lld)\n" : " (not stored)\n", (long long)run->id);
    free(line);
    free(title);
}

static bool add_plot(Text *out, const Run *run, Error *error)
{
    const Series *lead = run_lead_series(run);
    if (!lead || run_finding(run, lead)->count < 2)
        return true;
    Chart chart = chart_most_telling(run, lead);
    Text picture = {0};
    const bool ok = !chart.curve_count || plot_draw(&chart, PLOT_TERMINAL, &picture, error);
    for (char *rest = ok ? picture.data : NULL, *line; (line = strsep(&rest, "\n"));) {
        int length = (int)strlen(line);
        while (length && strchr(" \f\r", line[length - 1]))
            length--;
        if (length)
            text_printf(out, "%.*s\n", length, line);
    }
    text_add(out, picture.length ? "\n" : "");
    text_free(&picture);
    chart_free(&chart);
    return ok;
}

/* A series that is at rest has a row only if people look for it: it is the lead, the process's own
 * memory, or one that the workload or the user has named. A group is mostly a launcher. */
static bool has_something_to_say(const Run *run, const Series *series)
{
    const Finding *finding = run_finding(run, series);
    const bool is_at_rest = finding->verdict <= VERDICT_STABLE || finding->rule == RULE_NO_WORK ||
                            finding->rule == RULE_TOO_SHORT;
    if (series->owner == OWNER_GROUP || series->id == SERIES_CGROUP)
        return finding->verdict >= VERDICT_RETAINED && run->analysis.verdict >= VERDICT_RETAINED;
    return series == run_lead_series(run) || !is_at_rest ||
           settings_of(&run->plan.settings, series).name ||
           (finding->peak > 0 && (series_is_process_memory(series) ||
                                  series_is_self_reported(series) || series->id == SERIES_GPU));
}

static void add_row(Table *table, const Run *run, const Series *series)
{
    table_add(table, "%s", run_series_label(run, series));
    for (int cell = 0; cell < SERIES_CELLS; cell++) {
        Text text = {0};
        words_cell(&text, run, series, cell);
        table_add(table, "%s", text_string(&text));
        text_free(&text);
    }
}

static void add_series(Text *out, const Run *run, bool shows_all)
{
    if (!run_lead_series(run))
        return;
    Table table = {.columns = 1 + SERIES_CELLS, .is_narrow = true};
    table_add(&table, "series");
    for (int cell = 0; cell < SERIES_CELLS; cell++)
        table_add(&table, "%s", SERIES_HEADINGS[cell]);
    Text stable = {0};
    bool has_brackets = false;
    for (size_t i = 0; i < run->recording.series_count; i++) {
        const Series *series = &run->recording.series[i];
        const Finding *finding = run_finding(run, series);
        if (finding->count > 0 && (shows_all || has_something_to_say(run, series))) {
            add_row(&table, run, series);
            has_brackets = has_brackets || (finding->verdict && !finding_vote(finding));
        } else if (finding_vote(finding) == VERDICT_STABLE) {
            text_printf(&stable, "%s%s", stable.length ? ", " : "", series->name);
        }
    }
    table_finish(&table, out, "  ");
    if (stable.length)
        layout_sentence(out, "  Also stable: ", stable.data);
    if (has_brackets)
        layout_sentence(out, "  ", "A verdict in brackets has no say in the run's.");
    text_free(&stable);
}

static void add_pairs(Text *out, const char *label, const Pairs *pairs)
{
    Text line = {0};
    for (size_t i = 0; i < pairs->count; i++)
        text_printf(&line, "%s%s=%s", i ? "; " : "", pairs->items[i].key, pairs->items[i].value);
    if (line.length)
        layout_sentence(out, label, line.data);
    text_free(&line);
}

static void add_notes(Text *out, const Run *run)
{
    for (size_t i = 0; i < run->recording.notes.count; i++) {
        const Pair *note = &run->recording.notes.items[i];
        char *label = string_printf("  %s: ", note->key);
        if (note->value != words_refusal(run)) /* that one is the headline */
            layout_sentence(out, label, note->value);
        free(label);
    }
}

static void add_details(Text *out, const Run *run)
{
    layout_sentence(out, "  started: ", words_moment(run->recording.started, MOMENT_ISO).text);
    if (run->plan.command) { /* on one line, to be pasted */
        char *command = layout_line(run->plan.command);
        text_printf(out, "  command: %s\n", command);
        free(command);
    }
    add_pairs(out, "  history: ", &run->lineage);
    add_pairs(out, "  tags: ", &run->plan.tags);
    add_pairs(out, "  options: ", &run->plan.options);
    add_pairs(out, "  settings: ", &run->plan.settings.written);
    add_pairs(out, "  environment: ", &run->recording.environment);
    if (!run->recording.output)
        return;
    const char *tail = run->recording.output + strlen(run->recording.output);
    for (int lines = 0;
         tail > run->recording.output && (tail[-1] != '\n' || lines++ < OUTPUT_LINES);)
        tail--;
    text_add(out, "  last output:\n");
    for (; *tail; tail += strcspn(tail, "\n") + (strchr(tail, '\n') ? 1 : 0))
        text_printf(out, "    %.*s\n", (int)strcspn(tail, "\n"), tail);
}

bool terminal_summary(Text *out, const Run *run, TerminalStyle style, Error *error)
{
    add_heading(out, run, style.colour);
    add_words(out, words_headline, run);
    if (run->plan.must_not_worsen || (style.detailed && run->standing.earlier_runs))
        add_words(out, words_standing, run);
    if (holders_have_path(&run->analysis.holders)) {
        text_add_char(out, '\n');
        holders_write(out, run, "  ", style.frames ? SIZE_MAX : MOST_HOLDERS);
        text_add_char(out, '\n');
    }
    Remarks remarks = words_remarks(run);
    for (size_t i = 0; i < remarks.count; i++)
        layout_sentence(out, remarks.items[i].is_warning ? "  Warning: " : "  ",
                        remarks.items[i].text);
    remarks_free(&remarks);
    add_words(out, words_ending, run);
    text_add(out, run->analysis.sites.count ? "\n" : "");
    if (style.frames)
        stacks_write_whole(out, run, "  ");
    else
        stacks_write(out, run, "  ", MOST_SITES, MOST_FRAMES);
    text_add_char(out, '\n');
    const bool plotted = !style.plot || add_plot(out, run, error);
    add_series(out, run, style.detailed);
    add_notes(out, run);
    if (style.detailed)
        add_details(out, run);
    text_add_char(out, '\n');
    return plotted;
}

void terminal_proofs(Text *out, const Runs *runs)
{
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        Text proof = {0};
        if (runs_first_named(runs, run->plan.name) == run)
            proof_write(&proof, runs, run->plan.name);
        if (proof.length) {
            char *line = string_printf("%s: %s", run->plan.name, proof.data);
            layout_sentence(out, "", line);
            text_add_char(out, '\n');
            free(line);
        }
        text_free(&proof);
    }
}

void terminal_list(Text *out, const Runs *runs)
{
    static const char *const HEADINGS[] = {"id", "run", "started", "length", "ended", "verdict"};
    Table table = {.columns = COUNT_OF(HEADINGS)};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        table_add(&table, "%s", HEADINGS[i]);
    for (size_t i = 0; i < runs->count; i++) {
        const Run *run = &runs->items[i];
        char *title = words_of(words_title, run), *outcome = words_of(words_outcome, run);
        table_add(&table, "%lld", (long long)run->id);
        table_add(&table, "%s", title);
        table_add(&table, "%s", words_moment(run->recording.started, MOMENT_ISO).text);
        table_add(&table, "%s",
                  words_span(run, run->recording.seconds + (run->recording.untimed ? 1 : 0)).text);
        table_add(&table, "%s", run->recording.ended ? ENDED_NAMES[run->recording.ended] : "");
        table_add(&table, "%s", outcome);
        free(title);
        free(outcome);
    }
    table_finish(&table, out, "");
}
