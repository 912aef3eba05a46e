#include "harness/sites/naming.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/sites/symbols.h"
#include "os/file.h"

enum { MOST_CANDIDATES = 200 };

static char *clean_copy(const char *text)
{
    return text ? string_clean(text, strlen(text)) : NULL;
}

/* Also adds each new frame's origin. A native return address is several frames where calls were
 * inlined. */
static void add_frames(Site *site, Origin **origins, ProbeFrame told, Symbols *symbols,
                       Libraries *libraries)
{
    size_t count = site->frame_count;
    if (told.language == TABLE_NATIVE && !told.function)
        symbols_add_frames(symbols, told.module, told.file, told.place, site);
    else
        APPEND(site->frames, site->frame_count,
               (Frame){clean_copy(told.function), clean_copy(told.file),
                       clean_copy(told.module ? os_path_name(told.module) : NULL), told.place,
                       .language = (Language)(told.language - TABLE_NATIVE)});
    while (count < site->frame_count) {
        libraries_note_module(libraries, &site->frames[count], told.module);
        told.function = site->frames[count].function;
        told.file = site->frames[count].file;
        APPEND(*origins, count, folding_origin(&told));
    }
}

static void fold(Site *site, const Origin *origins)
{
    bool *shown = memory_new(site->frame_count, sizeof *shown);
    site->lead = folding_choose(origins, site->frame_count, shown);
    for (size_t i = 0; i < site->frame_count; i++)
        site->frames[i].folded = !shown[i];
    free(shown);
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

static Site named(const Candidate *candidate, Symbols *symbols, Libraries *libraries)
{
    const TableStack *stack = candidate->series->example;
    Site site = candidate->site;
    Origin *origins = NULL;
    NameRoom room;
    for (size_t i = 0; i < stack->depth; i++) {
        add_frames(&site, &origins,
                   site_history_read_frame(candidate->history, stack->frames[i], &room), symbols,
                   libraries);
        /* `new` is C++'s name for malloc, so the site is its caller. */
        if (site.frame_count == 1 && site.frames[0].function &&
            string_starts(site.frames[0].function, "operator new"))
            site_drop_frames(&site, 0, 1);
    }
    libraries->loaded_second = fmax(libraries->loaded_second, candidate->history->seconds[0]);
    site.what = clean_copy(
        site_history_read_frame(candidate->history, (TableFrame){stack->what}, &room).function);
    fold(&site, origins);
    if (candidate->series->is_line)
        keep_common_frames(&site);
    free(origins);
    return site;
}

static size_t next_shown(const Site *site, size_t from)
{
    while (from < site->frame_count && site->frames[from].folded)
        from++;
    return from;
}

/* The same lines are one site: in several processes, or unrolled into several calls. Which line of
 * a library's function was running is folded too. */
static bool show_the_same(const Site *a, const Site *b)
{
    size_t i = next_shown(a, 0), j = next_shown(b, 0);
    for (; i < a->frame_count && j < b->frame_count;
         i = next_shown(a, i + 1), j = next_shown(b, j + 1)) {
        const Frame *x = &a->frames[i], *y = &b->frames[j];
        const bool same_place =
            x->file ? string_equal(x->file, y->file) && x->line == y->line : x->offset == y->offset;
        const bool same_call = i < a->lead && x->function && string_equal(x->function, y->function);
        if (!string_equal(x->module, y->module) || !(same_place || same_call))
            return false;
    }
    return i == a->frame_count && j == b->frame_count;
}

/* Python takes large objects from malloc, and that is no difference to its user. */
static bool are_alike(SiteKind a, SiteKind b)
{
    return a == b || (a <= SITE_OBJECTS && b <= SITE_OBJECTS);
}

static void add_site(Sites *sites, Site site)
{
    for (Site *known = sites->items; known < sites->items + sites->count; known++) {
        if (are_alike(known->kind, site.kind) && show_the_same(known, &site)) {
            known->per_second += site.per_second;
            known->per_step += site.per_step;
            known->live_bytes += site.live_bytes;
            known->count += site.count;
            site_free(&site);
            return;
        }
    }
    APPEND(sites->items, sites->count, site);
}

/* Only a little of a thread's stack is ever touched. */
static double weight_of(const Site *site)
{
    static const double TOUCHED_SHARE = 1.0 / 128;
    return site->per_second * (site->kind == SITE_THREADS ? TOUCHED_SHARE : 1);
}

static int fastest_first(const void *a, const void *b)
{
    const double x = weight_of(a), y = weight_of(b);
    return (x < y) - (x > y);
}

static int fastest_candidate_first(const void *a, const void *b)
{
    return fastest_first(&((const Candidate *)a)->site, &((const Candidate *)b)->site);
}

Sites naming_make_sites(Candidates *candidates, Libraries *libraries)
{
    Sites sites = {0};
    if (!candidates->count)
        return sites;
    qsort(candidates->items, candidates->count, sizeof *candidates->items, fastest_candidate_first);
    Symbols *symbols = symbols_open();
    for (size_t i = 0; i < candidates->count && i < MOST_CANDIDATES; i++)
        add_site(&sites, named(&candidates->items[i], symbols, libraries));
    symbols_close(symbols);
    qsort(sites.items, sites.count, sizeof *sites.items, fastest_first);
    return sites;
}
