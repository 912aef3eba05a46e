#include "harness/sites/merging.h"

#include "base/memory.h"
#include "harness/sites/naming.h"

enum { MOST_CANDIDATES = 200 };
/* A process that ends in this last share of the run was there to the end. */
static const double CLOSING_SHARE = 0.1;
/* A young process is taken to go the way of those before it, until it holds this much more. */
static const double OUTGROWN_FACTOR = 1.5;

/* One process's part of a site. */
typedef struct {
    Site site;
    double from, to; /* the seconds between which its process was seen */
    size_t first;    /* the fastest part of the same site */
} Part;

typedef struct {
    Part *items;
    size_t count;
} Parts;

static size_t next_on_path(const Site *site, size_t from)
{
    while (from < site->frame_count && !folding_is_on_path(site, from))
        from++;
    return from;
}

static bool is_same_place(const Frame *a, const Frame *b)
{
    if (!a || !b)
        return a == b;
    return string_equal(a->module, b->module) &&
           (a->file ? string_equal(a->file, b->file) && a->line == b->line
                    : a->offset == b->offset);
}

/* The same lines are one site: in several processes, or unrolled into several calls. Of the call
 * that the lead made, only the function counts. */
static bool show_the_same(const Site *a, const Site *b)
{
    size_t i = next_on_path(a, 0), j = next_on_path(b, 0);
    for (; i < a->frame_count && j < b->frame_count;
         i = next_on_path(a, i + 1), j = next_on_path(b, j + 1)) {
        const Frame *x = &a->frames[i], *y = &b->frames[j];
        const bool same_call = i < a->lead && x->function &&
                               string_equal(x->function, y->function) &&
                               string_equal(x->module, y->module);
        if (!same_call && !is_same_place(x, y))
            return false;
    }
    return i == a->frame_count && j == b->frame_count &&
           is_same_place(folding_package_line(a), folding_package_line(b));
}

/* A runtime may take large objects from malloc, and that is no difference to its user. */
static bool are_alike(SiteKind a, SiteKind b)
{
    return a == b || (a <= SITE_OBJECTS && b <= SITE_OBJECTS);
}

static void add_part(Parts *parts, const Candidate *candidate, Resolver *resolver)
{
    Part part = {naming_make_site(candidate, resolver), candidate->history->seconds[0],
                 candidate->history->seen_at};
    while (part.first < parts->count &&
           !(are_alike(parts->items[part.first].site.kind, part.site.kind) &&
             show_the_same(&parts->items[part.first].site, &part.site)))
        part.first++;
    part.first = part.first < parts->count ? parts->items[part.first].first : part.first;
    APPEND(parts->items, parts->count, part);
    site_history_add_stacks(candidate->history, candidate->series, &parts->items[part.first].site);
}

/* The site's figures, summed over the processes that were there at one moment. */
static Site sum_at(const Parts *parts, size_t first, double second)
{
    Site sum = parts->items[first].site;
    sum.per_second = sum.per_step = sum.live_bytes = sum.count = 0;
    for (const Part *part = parts->items; part < parts->items + parts->count; part++) {
        if (part->first != first || second < part->from || second > part->to)
            continue;
        sum.per_second += part->site.per_second;
        sum.per_step += part->site.per_step;
        sum.live_bytes += part->site.live_bytes;
        sum.count += part->site.count;
    }
    return sum;
}

/* A site's bytes leave with their process, so the figures are those of its peak. */
static Site sum_at_peak(const Parts *parts, size_t first)
{
    Site peak = parts->items[first].site;
    for (size_t i = first; i < parts->count; i++) {
        if (parts->items[i].first != first)
            continue;
        const Site sum = sum_at(parts, first, parts->items[i].to);
        peak = sum.live_bytes > peak.live_bytes ? sum : peak;
    }
    return peak;
}

/* Whether the site is only in brief processes, whose memory is freed as they exit. */
static bool comes_and_goes(const Parts *parts, size_t first, double now)
{
    double gone_bytes = 0, staying_bytes = 0;
    for (const Part *part = parts->items; part < parts->items + parts->count; part++) {
        if (part->first != first)
            continue;
        if (part->to - part->from >= now / 2)
            return false;
        double *most = part->to < (1 - CLOSING_SHARE) * now ? &gone_bytes : &staying_bytes;
        *most = fmax(*most, part->site.live_bytes);
    }
    return staying_bytes < OUTGROWN_FACTOR * gone_bytes;
}

/* Only a little of a large stack is ever touched. */
static double weight_of(const Site *site)
{
    static const double TOUCHED_BYTES = KIB(64);
    return site_weight(site) * (site->kind == SITE_THREADS
                                    ? fmin(TOUCHED_BYTES * site->count / site->live_bytes, 1)
                                    : 1);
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

/* What comes and goes cannot explain a series that grows, and would crowd out the site that does.
 */
Sites merging_make_sites(Candidates *candidates, const GrowingSeries *growing, double now)
{
    Sites sites = {0};
    if (!candidates->count)
        return sites;
    qsort(candidates->items, candidates->count, sizeof *candidates->items, fastest_candidate_first);
    Resolver resolver = {0};
    Parts parts = {0};
    for (size_t i = 0; i < candidates->count && i < MOST_CANDIDATES; i++)
        add_part(&parts, &candidates->items[i], &resolver);
    resolver_free(&resolver);
    /* A first part comes before the others, which are summed before they are freed. */
    for (size_t i = 0; i < parts.count; i++) {
        Site *site = &parts.items[i].site;
        if (parts.items[i].first == i &&
            (site_explains(site->kind, growing) == SERIES_OTHER || !comes_and_goes(&parts, i, now)))
            APPEND(sites.items, sites.count, sum_at_peak(&parts, i));
        else
            site_free(site);
    }
    free(parts.items);
    if (sites.count)
        qsort(sites.items, sites.count, sizeof *sites.items, fastest_first);
    return sites;
}
