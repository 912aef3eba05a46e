/* report.md: to paste into a bug report, or to append to a GitHub job summary. */
#include <stdlib.h>
#include <string.h>

#include "reports/documents/evidence.h"
#include "reports/text/holders.h"
#include "reports/text/overview.h"
#include "reports/text/proof.h"
#include "reports/text/stacks.h"
#include "reports/text/versions.h"
#include "reports/text/words.h"

/* GitHub drops a job summary of over 1 MiB whole. */
enum { MOST_DETAIL_BYTES = 800 << 10 };
/* The opening has a line for each of these, a heading, the evidence and an empty line. */
enum { OPENING_LINES = 25, MOST_LISTED = 3, MOST_SUMMARY_LINES = 7, FENCE_LINES = 2 };
_Static_assert(1 + MOST_LISTED + MOST_SUMMARY_LINES + FENCE_LINES + EVIDENCE_FEWEST_LINES + 1 <=
                   OPENING_LINES,
               "the opening is to be pasted whole");

static void add_escaped(Text *out, const char *text)
{
    char *clean = string_clean(text, strlen(text));
    for (const char *c = clean; *c; c++) {
        const bool inside_word = *c == '_' && c > clean && c[-1] != ' ' && c[1] && c[1] != ' ';
        if (strchr("<>&@", *c))
            text_add(out, *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : *c == '&' ? "&amp;" : "&#64;");
        else if (strchr("\\`*_[]|#~$", *c) && !inside_word)
            text_printf(out, "\\%c", *c);
        else
            text_add_char(out, (char)(*c == '\n' ? ' ' : *c));
    }
    free(clean);
}

static void add_words(Text *out, void (*write)(Text *, const Run *), const Run *run,
                      const char *after)
{
    char *words = words_of(write, run);
    add_escaped(out, words);
    text_add(out, after);
    free(words);
}

/* The fence is longer than any run of backticks inside it. */
static void add_code(Text *out, const char *code)
{
    Text fence = {0};
    char *clean = string_clean(code, strlen(code));
    for (text_add(&fence, "```"); strstr(clean, fence.data);)
        text_add_char(&fence, '`');
    text_printf(out, "%s\n%s%s%s\n\n", fence.data, clean, string_ends(clean, "\n") ? "" : "\n",
                fence.data);
    text_free(&fence);
    free(clean);
}

static void add_series(Text *out, const Run *run)
{
    text_add(out, "| series |");
    for (int cell = 0; cell < SERIES_CELLS; cell++)
        text_printf(out, " %s |", SERIES_HEADINGS[cell]);
    text_add(out, "\n|---|--:|--:|--:|---|---|\n");
    for (size_t i = 0; i < run->recording.series_count; i++) {
        if (!(run_finding(run, &run->recording.series[i])->count > 0))
            continue;
        text_add(out, "| ");
        add_escaped(out, run_series_label(run, &run->recording.series[i]));
        for (int cell = 0; cell < SERIES_CELLS; cell++) {
            text_add(out, " | ");
            words_cell(out, run, &run->recording.series[i], cell);
        }
        text_add(out, " |\n");
    }
    text_add_char(out, '\n');
}

static void add_pairs(Text *out, const Pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        text_add(out, "- ");
        add_escaped(out, pairs->items[i].key);
        text_add(out, ": ");
        add_escaped(out, pairs->items[i].value);
        text_add_char(out, '\n');
    }
}

static void add_run(Text *out, const Report *report, const Run *run)
{
    text_add(out, "## ");
    add_words(out, words_title, run, ": ");
    add_words(out, words_outcome, run, "\n\n");
    add_words(out, words_headline, run, " ");
    add_words(out, words_ending, run, "\n\n");
    Text holders = {0};
    holders_write(&holders, run, "", SIZE_MAX);
    if (holders.length)
        add_code(out, holders.data);
    text_free(&holders);
    Remarks remarks = words_remarks(run);
    for (size_t i = 0; i < remarks.count; i++) {
        text_add(out, remarks.items[i].is_warning ? "**Warning:** " : "");
        add_escaped(out, remarks.items[i].text);
        text_add(out, "\n\n");
    }
    remarks_free(&remarks);
    Text stacks = {0};
    stacks_write(&stacks, run, "", 5, 10);
    if (stacks.length)
        add_code(out, stacks.data);
    text_free(&stacks);
    for (size_t i = 0; i < report->picture_count; i++) {
        if (report->pictures[i].run != run)
            continue;
        text_add(out, "![");
        add_escaped(out, report->pictures[i].title);
        text_printf(out, "](%s.png)\n\n", report->pictures[i].name);
    }
    add_series(out, run);
    if (run->plan.command)
        add_code(out, run->plan.command);
    text_printf(out, "<details><summary>Environment and last output</summary>\n\n- started: %s\n",
                words_moment(run->recording.started, MOMENT_ISO).text);
    add_pairs(out, &run->lineage);
    add_pairs(out, &run->plan.tags);
    add_pairs(out, &run->plan.options);
    add_pairs(out, &run->recording.notes);
    add_pairs(out, &run->recording.environment);
    text_add_char(out, '\n');
    if (run->recording.output)
        add_code(out, run->recording.output);
    text_add(out, "</details>\n\n");
}

/* One item of a list, unless the words are empty. It clears them. */
static void add_item(Text *out, const char *label, Text *words)
{
    if (words->length) {
        text_printf(out, "- %s", label);
        add_escaped(out, words->data);
        text_add_char(out, '\n');
    }
    text_clear(words);
}

static void join_warnings(Text *out, const Run *run)
{
    Remarks remarks = words_remarks(run);
    for (size_t i = 0; i < remarks.count; i++)
        if (remarks.items[i].is_warning)
            text_printf(out, "%s%s", out->length ? " " : "", remarks.items[i].text);
    remarks_free(&remarks);
}

static void add_summary(Text *out, const Report *report, const Run *run, const Run *other)
{
    text_add(out, "### ");
    add_words(out, words_title, run, ": ");
    add_words(out, words_outcome, run, "\n- ");
    add_words(out, words_headline, run, " ");
    add_words(out, words_ending, run, "\n");
    Text words = {0};
    words_standing(&words, run);
    add_item(out, "**History:** ", &words);
    words_cause(&words, run);
    add_item(out, "**Cause:** ", &words);
    join_warnings(&words, run);
    add_item(out, "**Warning:** ", &words);
    proof_write(&words, report->runs, run->plan.name);
    add_item(out, "**Variants:** ", &words);
    versions_write(&words, run, other);
    add_item(out, "**Versions:** ", &words);
    text_free(&words);
}

static void news_of(Text *out, const Run *run)
{
    (run_is_worse(run) ? words_standing : words_headline)(out, run);
}

/* `shown` is described in full, so it is not listed. */
static void add_attention(Text *out, const Report *report, const Run *shown)
{
    const size_t count = report->runs->count, troubled = report_count_troubled(report);
    if (troubled)
        text_printf(out, "## %zu of %zu runs %s attention\n", troubled, count,
                    troubled == 1 ? "needs" : "need");
    else
        text_printf(out, "## %s\n", words_attention(0, report_count_running(report), count).text);
    for (size_t i = 0, listed = 0; i < troubled && listed < MOST_LISTED; i++) {
        if (report->order[i] == shown)
            continue;
        text_add(out, "- **");
        add_words(out, words_title, report->order[i], ": ");
        add_words(out, words_outcome, report->order[i], ".** ");
        add_words(out, news_of, report->order[i], "\n");
        listed++;
    }
}

/* What stands alone in an issue: it needs no file beside it. */
static void add_opening(Text *out, const Report *report)
{
    const Run *run = evidence_choose(report), *other = proof_other_run(report->runs, run);
    Text opening = {0}, evidence = {0};
    if (report->runs->count > 1)
        add_attention(&opening, report, run);
    add_summary(&opening, report, run, other);
    evidence_write(&evidence, run, other,
                   OPENING_LINES - evidence_count_lines(&opening) - FENCE_LINES - 1);
    text_add(out, opening.data);
    if (evidence.length)
        add_code(out, evidence.data);
    else
        text_add_char(out, '\n');
    text_free(&evidence);
    text_free(&opening);
}

static void add_overview(Text *out, const Report *report)
{
    text_add(out, "| run | verdict | finding | history |\n|---|---|---|---|\n");
    for (size_t i = 0; i < report->runs->count; i++) {
        const bool held = !run_needs_attention(report->order[i]);
        text_add(out, "| ");
        add_words(out, words_title, report->order[i], held ? " | " : " | **");
        add_words(out, words_outcome, report->order[i], held ? " | " : "** | ");
        add_words(out, words_headline, report->order[i], " | ");
        add_words(out, words_standing, report->order[i], " |\n");
    }
    text_add_char(out, '\n');
}

static void add_proofs(Text *out, const Report *report)
{
    Text proof = {0};
    for (size_t i = 0; i < report->runs->count; i++) {
        if (report_opens_scenario(report, i))
            proof_write(&proof, report->runs, report->order[i]->plan.name);
        if (!proof.length)
            continue;
        text_add(out, "**");
        add_escaped(out, report->order[i]->plan.name);
        text_add(out, ":** ");
        add_escaped(out, proof.data);
        text_add(out, "\n\n");
        text_clear(&proof);
    }
    text_free(&proof);
}

void markdown_write(Text *out, const Report *report)
{
    const size_t count = report->runs->count;
    if (count)
        add_opening(out, report);
    text_add(out, "<details><summary>The whole report</summary>\n\n");
    if (count > 1)
        add_overview(out, report);
    add_proofs(out, report);
    text_printf(out, "%s%s", report->no_plots.message, report->no_plots.kind ? "\n\n" : "");
    size_t shown = 0;
    while (shown < count && out->length < MOST_DETAIL_BYTES)
        add_run(out, report, report->order[shown++]);
    if (shown < count)
        text_printf(out, "The other %zu runs are in index.html.\n\n", count - shown);
    text_add(out, "</details>\n");
}
