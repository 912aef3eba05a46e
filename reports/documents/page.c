#include "reports/documents/page.h"

#include <math.h>

#include "base/version.h"
#include "reports/documents/card.h"
#include "reports/documents/grid.h"
#include "reports/documents/shell.h"
#include "reports/documents/template.h"
#include "reports/documents/tone.h"
#include "reports/text/overview.h"
#include "reports/text/proof.h"
#include "reports/text/words.h"

/* With more runs, the scenarios that are as expected start folded. */
enum { MOST_RUNS_UNFOLDED = 6 };
/* 1.5 MiB keeps the page small enough to mail. Further plots are left to the runs' own pages. */
enum { MOST_BYTES_OF_PLOTS = 3 << 19 };

static void add_verdict(Text *out, const Run *run)
{
    text_add(out, out->length ? "; " : "");
    if (run->plan.variant)
        text_printf(out, "%s: ", run->plan.variant);
    text_add(out, run->analysis.verdict ? VERDICT_NAMES[run->analysis.verdict] : "no verdict");
    text_add(out, run->recording.ended == ENDED_RUNNING ? " so far" : "");
}

static void add_scenario(Text *out, Page *page, const Report *report, size_t position)
{
    const Run *first = report->order[position], *worst = first;
    Text words = {0}, verdicts = {0}, proof = {0}, runs = {0}, plots = {0};
    proof_write(&words, report->runs, first->plan.name);
    if (words.length)
        FILL(&proof, "headline", {"text", words.data});
    text_free(&words);
    for (size_t i = position; i < report->runs->count; i++) {
        if (!string_equal(report->order[i]->plan.name, first->plan.name))
            continue;
        card_write(&runs, page, report->order[i]);
        add_verdict(&verdicts, report->order[i]);
        worst = tone_of(report->order[i]) > tone_of(worst) ? report->order[i] : worst;
    }
    card_add_plots(&plots, page, charts_of_scenario(report->runs, report->nights, first), first,
                   false);
    const Tone tone = tone_of(worst);
    FILL(out, "scenario", {"tone", TONES[tone].look}, {"name", first->plan.name},
         {"id", slot_id(first->plan.name).text}, {"verdicts", verdicts.data},
         {"open", slot_open(tone >= TONE_RUNNING || report->runs->count <= MOST_RUNS_UNFOLDED)},
         {"outcome", TONES[tone].meaning}, {"proof", .markup = &proof}, {"runs", .markup = &runs},
         {"plots", .markup = &plots});
    text_free(&verdicts);
}

static void write_reason(Text *out, const Run *run)
{
    if (run_is_worse(run)) {
        words_standing(out, run);
        text_add_char(out, ' ');
    }
    const size_t length = out->length;
    words_budgets(out, run);
    if (out->length == length && !run_is_worse(run))
        words_headline(out, run);
}

/* Lists the runs whose tones are in this range. Returns their count. */
static size_t add_list(Text *out, Page *page, const Report *report, const char *part, Tone least,
                       Tone most)
{
    Text rows = {0};
    size_t count = 0;
    for (size_t i = 0; i < report->runs->count; i++) {
        const Run *run = report->order[i];
        if (tone_of(run) < least || tone_of(run) > most)
            continue;
        Text links = {0};
        card_add_links(&links, page, run);
        FILL(&rows, "overview row", {"links", .markup = &links}, {"tone", TONES[tone_of(run)].look},
             {"uuid", run->uuid}, {"title", page_say(page, words_title, run)},
             {"outcome", page_say(page, words_outcome, run)},
             {"why", page_say(page, write_reason, run)});
        count++;
    }
    if (count)
        FILL(out, part, {"rows", .markup = &rows});
    return count;
}

static void add_dateline(Text *out, const Runs *runs)
{
    Text unknown = {0};
    words_uncompared(&unknown, runs);
    double latest = 0;
    for (size_t i = 0; i < runs->count; i++)
        latest = fmax(latest, run_date(&runs->items[i]));
    if (runs->count)
        FILL(out, "dateline", {"date", words_moment(latest, MOMENT_WHOLE).text},
             {"version", SOAK_VERSION}, {"unknown", unknown.data});
    text_free(&unknown);
}

static void write_page(Text *out, const Report *report, bool is_live)
{
    Page page = {"", report->nights, MOST_BYTES_OF_PLOTS};
    Text body = {0}, dateline = {0}, attention = {0}, running = {0}, grid = {0}, scenarios = {0};
    add_dateline(&dateline, report->runs);
    const size_t troubled =
        add_list(&attention, &page, report, "attention", TONE_UNDECIDED, TONE_WORSE);
    const size_t unfinished =
        add_list(&running, &page, report, "running", TONE_RUNNING, TONE_RUNNING);
    grid_write(&grid, report);
    for (size_t i = 0; i < report->runs->count; i++)
        if (report_opens_scenario(report, i))
            add_scenario(&scenarios, &page, report, i);
    const Phrase heading = words_attention(troubled, unfinished, report->runs->count);
    FILL(&body, "first page", {"heading", heading.text}, {"dateline", .markup = &dateline},
         {"attention", .markup = &attention}, {"running", .markup = &running},
         {"grid", .markup = &grid}, {"scenarios", .markup = &scenarios});
    shell_write(out, heading.text, &body, is_live ? SHELL_LIVE : SHELL_ALONE);
    strings_free(&page.words);
}

void html_write(Text *out, const Report *report)
{
    write_page(out, report, false);
}

void page_write(Text *out, const Runs *runs, const Runs *nights, bool is_live)
{
    Report report = report_of(runs, nights);
    write_page(out, &report, is_live);
    report_free(&report);
}
