#include "reports/documents/against.h"

#include "os/file.h"
#include "reports/documents/template.h"
#include "reports/text/holders.h"
#include "reports/text/overview.h"
#include "reports/text/stacks.h"

enum { MOST_FRAMES = 10 };

/* Lines move from one commit to the next, and folders from one checkout to the next. */
static const char *place_of(const Frame *frame)
{
    return frame->file ? os_path_name(frame->file) : frame->module;
}

static bool are_in_one_function(const Site *a, const Site *b)
{
    return a->kind == b->kind && a->lead < a->frame_count && b->lead < b->frame_count &&
           string_equal(a->frames[a->lead].function, b->frames[b->lead].function) &&
           string_equal(place_of(&a->frames[a->lead]), place_of(&b->frames[b->lead]));
}

static bool has_site(const Run *run, const Site *site)
{
    for (size_t i = 0; i < run->analysis.sites.count; i++)
        if (are_in_one_function(&run->analysis.sites.items[i], site))
            return true;
    return false;
}

static bool have_one_path(const Holder *a, const Holder *b)
{
    bool is_same = a->path.count == b->path.count;
    for (size_t i = 0; is_same && i < a->path.count; i++)
        is_same = string_equal(a->path.items[i], b->path.items[i]);
    return is_same;
}

static bool has_holder(const Run *run, const Holder *holder)
{
    for (size_t i = 0; i < run->analysis.holders.count; i++)
        if (have_one_path(&run->analysis.holders.items[i], holder))
            return true;
    return false;
}

/* Frees the lines. */
static void add_news(Text *out, const char *heading, Text *lines, const char *if_none)
{
    if (lines->length)
        FILL(out, "news", {"heading", heading}, {"text", lines->data});
    else
        FILL(out, "remark", {"text", if_none});
    text_free(lines);
}

static void add_sites(Text *out, const Run *run, const Run *good)
{
    const Sites *sites = &run->analysis.sites;
    Text lines = {0};
    for (size_t i = 0; i < sites->count; i++)
        if (!has_site(good, &sites->items[i]))
            stacks_write_site(&lines, run, i, "", MOST_FRAMES);
    add_news(out, "New sites", &lines,
             sites->count
                 ? "Each of its sites is in a function that the last good run has a site in too."
                 : "This run has no sites to compare.");
}

static void add_holders(Text *out, const Run *run, const Run *good)
{
    const Holders *holders = &run->analysis.holders;
    Text lines = {0};
    for (size_t i = 0; i < holders->count; i++)
        if (holders->items[i].path.count && !has_holder(good, &holders->items[i]))
            holders_write_one(&lines, run, i, "");
    if (holders_have_path(holders))
        add_news(out, "New holders", &lines, "The last good run has each of its holders too.");
}

void against_write(Text *out, Page *page, const Run *run, const Run *good)
{
    Text plots = {0}, news = {0};
    card_add_plots(&plots, page, charts_against(run, good), run, true);
    add_holders(&news, run, good);
    add_sites(&news, run, good);
    FILL(out, "against", {"commit", page_say(page, words_commit, run)}, {"root", page->root},
         {"uuid", good->uuid}, {"good", page_say(page, words_commit, good)},
         {"plots", .markup = &plots}, {"news", .markup = &news});
}
