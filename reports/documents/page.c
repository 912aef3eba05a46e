#include "reports/documents/page.h"

#include <stdlib.h>

#include "base/embed.h"
#include "base/version.h"
#include "reports/documents/figure.h"
#include "reports/documents/flame.h"
#include "reports/documents/grid.h"
#include "reports/documents/holder_tree.h"
#include "reports/documents/template.h"
#include "reports/documents/tone.h"
#include "reports/text/overview.h"
#include "reports/text/proof.h"
#include "reports/text/stacks.h"
#include "reports/text/words.h"

EMBED(PAGE_STYLE, "reports/documents/page.css");
EMBED(LIVE_SCRIPT, "reports/documents/live.js");

/* With more runs, the scenarios that are as expected start folded. */
enum { MOST_RUNS_UNFOLDED = 6, MOST_BYTES_OF_PLOTS = 4 << 20 };

typedef struct {
    const Report *report;
    size_t bytes_of_plots;
    Strings words; /* kept until the page is written */
} Page;

static const char *say(Page *page, void (*write)(Text *, const Run *), const Run *run)
{
    strings_take(&page->words, words_of(write, run));
    return page->words.items[page->words.count - 1];
}

static const char *open_if(bool is_open)
{
    return is_open ? " open" : "";
}

static void add_if_any(Text *out, const char *part, const char *text)
{
    if (text && *text)
        FILL(out, part, {"text", text});
}

static void add_plot_links(Text *out, const Report *report, const Run *run, const char *scenario)
{
    Text links = {0};
    for (size_t i = 0; i < report->picture_count; i++) {
        const Picture *picture = &report->pictures[i];
        if (picture->run == run && string_equal(picture->scenario, scenario))
            FILL(&links, "plot link", {"name", picture->name}, {"title", picture->title});
    }
    FILL(out, "plots left out", {"links", .markup = &links});
}

/* Takes the charts, which are those of a run or, for NULL, of the scenario as a whole. */
static void add_plots(Text *out, Page *page, Charts charts, const Run *run, const char *scenario)
{
    if (charts.count && page->bytes_of_plots >= MOST_BYTES_OF_PLOTS) {
        add_plot_links(out, page->report, run, scenario);
    } else if (charts.count) {
        Text plots = {0};
        for (size_t i = 0; i < charts.count; i++)
            figure_write(&plots, &charts.items[i], (run && i == 0) || charts.count <= 2);
        page->bytes_of_plots += plots.length;
        FILL(out, "plots", {"kind", run ? "of-run" : "card"}, {"plots", .markup = &plots});
    }
    charts_free(&charts);
}

static void add_series(Text *out, const Run *run, const Series *series)
{
    Text cells = {0}, text = {0};
    for (int cell = 0; cell < SERIES_CELLS; cell++) {
        text_clear(&text);
        words_cell(&text, run, series, cell);
        FILL(&cells, "series cell", {"verdict", cell == CELL_VERDICT ? text.data : NULL},
             {"text", text.data});
    }
    FILL(out, "series", {"name", run_series_label(run, series)}, {"cells", .markup = &cells});
    text_free(&text);
}

static void add_table(Text *headings, Text *rows, const Run *run)
{
    for (int cell = 0; cell < SERIES_CELLS; cell++)
        FILL(headings, "series heading", {"text", SERIES_HEADINGS[cell]});
    for (size_t i = 0; i < run->recording.series_count; i++)
        if (run_finding(run, &run->recording.series[i])->count > 0)
            add_series(rows, run, &run->recording.series[i]);
}

static void add_facts(Text *out, const Run *run)
{
    const Pairs *const lists[] = {&run->plan.tags,
                                  &run->lineage,
                                  &run->plan.options,
                                  &run->plan.settings.written,
                                  &run->recording.notes,
                                  &run->recording.environment,
                                  NULL};
    for (const Pairs *const *list = lists; *list; list++)
        for (size_t i = 0; i < (*list)->count; i++)
            FILL(out, "fact", {"key", (*list)->items[i].key}, {"value", (*list)->items[i].value});
}

static void add_remarks(Text *out, const Run *run)
{
    Remarks remarks = words_remarks(run);
    for (size_t i = 0; i < remarks.count; i++)
        add_if_any(out, remarks.items[i].is_warning ? "warning" : "remark", remarks.items[i].text);
    remarks_free(&remarks);
}

static void add_insight(Text *out, const Run *run)
{
    Text holders = {0}, flames = {0};
    holder_tree_write(&holders, run);
    flame_write(&flames, run);
    if (holders.length || flames.length)
        FILL(out, "insight", {"holders", .markup = &holders}, {"flames", .markup = &flames});
}

static void add_sites(Text *out, const Run *run)
{
    Text stacks = {0};
    stacks_write(&stacks, run, "", 5, 10);
    add_if_any(out, "verbatim", stacks.data);
    text_free(&stacks);
}

static void write_commit(Text *out, const Run *run)
{
    if (!run_revision(run))
        return;
    text_add(out, ", at ");
    words_commit(out, run);
}

static void add_run(Text *out, Page *page, const Run *run)
{
    Text regression = {0}, insight = {0}, remarks = {0}, plots = {0}, sites = {0}, command = {0},
         headings = {0}, series = {0}, output = {0}, facts = {0};
    const char *standing = say(page, words_standing, run);
    add_if_any(&regression, "regression", run_is_worse(run) ? standing : NULL);
    add_insight(&insight, run);
    add_remarks(&remarks, run);
    add_plots(&plots, page, charts_of_run(run), run, run->plan.name);
    add_sites(&sites, run);
    add_if_any(&command, "verbatim", run->plan.command);
    add_table(&headings, &series, run);
    if (run->recording.output)
        FILL(&output, "output", {"uuid", run->uuid}, {"text", run->recording.output},
             {"open", open_if(run_outcome(run) == OUTCOME_FAILED)});
    add_facts(&facts, run);
    FILL(out, "run", {"tone", TONES[tone_of(run)].look}, {"uuid", run->uuid},
         {"title", say(page, words_title, run)}, {"outcome", say(page, words_outcome, run)},
         {"regression", .markup = &regression}, {"headline", say(page, words_headline, run)},
         {"insight", .markup = &insight}, {"remarks", .markup = &remarks},
         {"ending", say(page, words_ending, run)},
         {"date", words_moment(run->recording.started, MOMENT_WHOLE).text},
         {"commit", say(page, write_commit, run)},
         {"standing", run_is_worse(run) ? NULL : standing}, {"plots", .markup = &plots},
         {"sites", .markup = &sites}, {"command", .markup = &command},
         {"open", open_if(tone_of(run) >= TONE_UNDECIDED)}, {"headings", .markup = &headings},
         {"series", .markup = &series}, {"output", .markup = &output}, {"facts", .markup = &facts});
}

static void add_scenario(Text *out, Page *page, size_t position)
{
    const Report *report = page->report;
    const Run *first = report->order[position], *worst = first;
    Text words = {0}, proof = {0}, runs = {0}, plots = {0};
    proof_write(&words, report->runs, first->plan.name);
    add_if_any(&proof, "headline", words.data);
    text_free(&words);
    for (size_t i = position; i < report->runs->count; i++) {
        if (!string_equal(report->order[i]->plan.name, first->plan.name))
            continue;
        add_run(&runs, page, report->order[i]);
        worst = tone_of(report->order[i]) > tone_of(worst) ? report->order[i] : worst;
    }
    add_plots(&plots, page, charts_of_scenario(report->runs, report->nights, first), NULL,
              first->plan.name);
    const Tone tone = tone_of(worst);
    FILL(out, "scenario", {"tone", TONES[tone].look}, {"name", first->plan.name},
         /* A live page knows it by this run, which keeps its place while the order changes. */
         {"uuid", runs_first_named(report->runs, first->plan.name)->uuid},
         {"open", open_if(tone >= TONE_RUNNING || report->runs->count <= MOST_RUNS_UNFOLDED)},
         {"outcome", TONES[tone].meaning}, {"proof", .markup = &proof}, {"runs", .markup = &runs},
         {"plots", .markup = &plots});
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
static size_t add_list(Text *out, Page *page, const char *part, Tone least, Tone most)
{
    Text rows = {0};
    size_t count = 0;
    for (size_t i = 0; i < page->report->runs->count; i++) {
        const Run *run = page->report->order[i];
        if (tone_of(run) < least || tone_of(run) > most)
            continue;
        FILL(&rows, "overview row", {"tone", TONES[tone_of(run)].look}, {"uuid", run->uuid},
             {"title", say(page, words_title, run)}, {"outcome", say(page, words_outcome, run)},
             {"why", say(page, write_reason, run)});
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
    if (runs->count)
        FILL(out, "dateline",
             {"date", words_moment(runs->items[0].recording.started, MOMENT_WHOLE).text},
             {"version", SOAK_VERSION}, {"unknown", unknown.data});
    text_free(&unknown);
}

static void write_page(Text *out, const Report *report, bool is_live)
{
    Page page = {report};
    Text style = {0}, script = {0}, live = {0}, dateline = {0}, attention = {0}, running = {0},
         grid = {0}, scenarios = {0};
    text_add(&style, PAGE_STYLE);
    if (is_live) {
        text_add(&script, LIVE_SCRIPT);
        FILL(&live, "live", {"script", .markup = &script});
    }
    add_dateline(&dateline, report->runs);
    const size_t troubled = add_list(&attention, &page, "attention", TONE_UNDECIDED, TONE_WORSE);
    const size_t unfinished = add_list(&running, &page, "running", TONE_RUNNING, TONE_RUNNING);
    grid_write(&grid, report);
    for (size_t i = 0; i < report->runs->count; i++)
        if (report_opens_scenario(report, i))
            add_scenario(&scenarios, &page, i);
    FILL(out, "page", {"heading", words_attention(troubled, unfinished, report->runs->count).text},
         {"style", .markup = &style}, {"live", .markup = &live}, {"dateline", .markup = &dateline},
         {"attention", .markup = &attention}, {"running", .markup = &running},
         {"grid", .markup = &grid}, {"scenarios", .markup = &scenarios});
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
