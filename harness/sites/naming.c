#include "harness/sites/naming.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static char *clean_copy(const char *text)
{
    return text ? string_clean(text, strlen(text)) : NULL;
}

static void clean(char **text)
{
    char *former = *text;
    *text = clean_copy(former);
    free(former);
}

/* Beyond these, the stacks that a line sums go different ways. */
static void keep_common_frames(Site *site)
{
    size_t kept = site->lead + 1;
    while (!site->lead && kept < site->frame_count && site->frames[kept++].folded)
        continue;
    if (kept < site->frame_count)
        site_drop_frames(site, kept, site->frame_count - kept);
}

Site naming_make_site(const Candidate *candidate, Resolver *resolver)
{
    const SiteHistory *history = candidate->history;
    const TableStack *stack = candidate->series->example;
    Site site = candidate->site;
    NameRoom room;
    for (size_t i = 0; i < stack->depth; i++) {
        const Frame raw = site_history_read_frame(history, stack->frames[i], &room);
        language_resolve(resolver, &raw, &site);
    }
    for (size_t i = 0; i < site.frame_count; i++) {
        Frame *frame = &site.frames[i];
        clean(&frame->function);
        clean(&frame->file);
        clean(&frame->module);
        frame->origin = folding_origin(frame, history->own);
    }
    site.what =
        clean_copy(site_history_read_frame(history, (TableFrame){stack->what}, &room).function);
    folding_apply(&site);
    if (candidate->is_rest && folding_package_line(&site)) {
        /* Its stacks go different ways from the lead's call on. */
        site_drop_frames(&site, 0, site.lead - 1);
        site.frames[0].line = 0;
        folding_apply(&site);
    }
    if (candidate->series->level == LEVEL_LINE)
        keep_common_frames(&site);
    return site;
}
