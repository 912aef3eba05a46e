#include "reports/documents/card.h"

#include "base/memory.h"
#include "reports/documents/figure.h"
#include "reports/documents/flame.h"
#include "reports/documents/holder_tree.h"
#include "reports/documents/template.h"
#include "reports/documents/tone.h"
#include "reports/text/overview.h"
#include "reports/text/stacks.h"
#include "reports/text/words.h"

enum { MOST_SITES = 5, MOST_FRAMES = 10 };

const char *page_say(Page *page, void (*write)(Text *, const Run *), const Run *run)
{
    strings_take(&page->words, words_of(write, run));
    return page->words.items[page->words.count - 1];
}

static void add_if_any(Text *out, const char *part, const char *text)
{
    if (text && *text)
        FILL(out, part, {"text", text});
}

void card_add_plots(Text *out, Page *page, Charts charts, const Run *run, bool is_of_run)
{
    if (charts.count && !page->room_for_plots) {
        FILL(out, "plots left out", {"root", page->root}, {"uuid", run->uuid},
             {"which", is_of_run ? "this run" : "its variants and past runs"});
    } else if (charts.count) {
        Text plots = {0};
        for (size_t i = 0; i < charts.count; i++)
            figure_write(&plots, &charts.items[i], (is_of_run && i == 0) || charts.count <= 2,
                         page->root);
        page->room_for_plots -= MIN_OF(plots.length, page->room_for_plots);
        FILL(out, "plots", {"kind", is_of_run ? "of-run" : "card"}, {"plots", .markup = &plots});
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
    stacks_write(&stacks, run, "", MOST_SITES, MOST_FRAMES);
    add_if_any(out, "verbatim", stacks.data);
    text_free(&stacks);
}

static void write_origin(Text *out, const Run *run)
{
    const char *logged = pairs_get(&run->lineage, LINEAGE_LOGGED);
    if (logged)
        text_printf(out, "The log begins at %s. ", logged);
    text_printf(out, "%s %s", run->recording.ended == ENDED_IMPORTED ? "Imported" : "Started",
                words_moment(run_date(run), MOMENT_WHOLE).text);
    if (!run_revision(run))
        return;
    text_add(out, ", at ");
    words_commit(out, run);
}

static void add_link(Text *out, Page *page, const char *label, int64_t id)
{
    for (size_t i = 0; i < page->nights->count; i++)
        if (page->nights->items[i].id == id)
            FILL(out, "night link", {"root", page->root}, {"uuid", page->nights->items[i].uuid},
                 {"label", label},
                 {"commit", page_say(page, words_commit, &page->nights->items[i])});
}

void card_add_links(Text *out, Page *page, const Run *run)
{
    if (!run_is_worse(run))
        return;
    Text links = {0};
    add_link(&links, page, "Last good", run->standing.last_good.id);
    if (run->standing.regression != REGRESSION_CREEP && run->standing.first_worse.id != run->id)
        add_link(&links, page, "First worse", run->standing.first_worse.id);
    FILL(out, "regression links", {"root", page->root}, {"uuid", run->uuid},
         {"links", .markup = &links});
}

void card_write(Text *out, Page *page, const Run *run)
{
    Text regression = {0}, insight = {0}, remarks = {0}, plots = {0}, sites = {0}, command = {0},
         headings = {0}, series = {0}, output = {0}, facts = {0};
    const char *standing = page_say(page, words_standing, run);
    add_if_any(&regression, "regression", run_is_worse(run) ? standing : NULL);
    card_add_links(&regression, page, run);
    add_insight(&insight, run);
    add_remarks(&remarks, run);
    card_add_plots(&plots, page, charts_of_run(run), run, true);
    add_sites(&sites, run);
    add_if_any(&command, "verbatim", run->plan.command);
    add_table(&headings, &series, run);
    if (run->recording.output)
        FILL(&output, "output", {"uuid", run->uuid}, {"text", run->recording.output},
             {"open", slot_open(run_outcome(run) == OUTCOME_FAILED)});
    add_facts(&facts, run);
    FILL(out, "run", {"tone", TONES[tone_of(run)].look}, {"uuid", run->uuid},
         {"title", page_say(page, words_title, run)},
         {"outcome", page_say(page, words_outcome, run)}, {"regression", .markup = &regression},
         {"headline", page_say(page, words_headline, run)}, {"insight", .markup = &insight},
         {"remarks", .markup = &remarks}, {"ending", page_say(page, words_ending, run)},
         {"origin", page_say(page, write_origin, run)}, {"root", page->root},
         {"standing", run_is_worse(run) ? NULL : standing}, {"plots", .markup = &plots},
         {"sites", .markup = &sites}, {"command", .markup = &command},
         {"open", slot_open(tone_of(run) >= TONE_UNDECIDED)}, {"headings", .markup = &headings},
         {"series", .markup = &series}, {"output", .markup = &output}, {"facts", .markup = &facts});
}
