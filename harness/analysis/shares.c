#include "harness/analysis/shares.h"

enum { MOST_SITES = 20 };
static const double LEAST_SHARE = 0.01;

typedef struct {
    double measured;  /* the growth of the series that the sites explain, per second */
    double estimated; /* the sum of the sites' own rates, which may come to more */
} Total;

/* A thread's bytes are its stack's, which is reserved and hardly touched, so they cannot be added
 * to bytes of memory. Whichever of the two leads the host's sites gets the shares. */
static bool has_share(const Site *site, const Sites *sites, const GrowingSeries *growing)
{
    if (site_explains(site->kind, growing) == SERIES_OTHER)
        return false;
    if (site->kind == SITE_GPU)
        return true;
    const Site *first = sites->items;
    while (first->kind == SITE_GPU || site_explains(first->kind, growing) == SERIES_OTHER)
        first++;
    return (first->kind == SITE_THREADS) == (site->kind == SITE_THREADS);
}

static void drop_the_least(Sites *sites)
{
    size_t kept = 0;
    for (size_t i = 0; i < sites->count; i++) {
        Site *site = &sites->items[i];
        const bool is_slight = site->share < LEAST_SHARE && site->kind != SITE_THREADS;
        if (kept < MOST_SITES && !(kept && is_slight))
            sites->items[kept++] = *site;
        else
            site_free(site);
    }
    sites->count = kept;
}

/* A live heap that leaves a process out is not all of the growth. */
static double rate_to_explain(const Recording *recording, const Finding *findings, SeriesId id)
{
    const Finding *memory = recording_finding_of(recording, findings, SERIES_PRIVATE);
    const bool is_partial = id == SERIES_LIVE_HEAP && memory->verdict == VERDICT_GROWTH &&
                            coverage_first_unseen(&recording->coverage, false);
    return fmax(recording_finding_of(recording, findings, id)->per_second,
                is_partial ? memory->per_second : 0);
}

void shares_give(Sites *sites, const Recording *recording, const Finding *findings)
{
    const GrowingSeries growing = recording_growing_series(recording, findings);
    Total host = {0}, gpu = {0};
    for (const Site *site = sites->items; site < sites->items + sites->count; site++) {
        if (!has_share(site, sites, &growing))
            continue;
        Total *total = site->kind == SITE_GPU ? &gpu : &host;
        total->measured =
            fmax(total->measured,
                 rate_to_explain(recording, findings, site_explains(site->kind, &growing)));
        total->estimated += site->per_second;
    }
    for (Site *site = sites->items; site < sites->items + sites->count; site++) {
        const Total *total = site->kind == SITE_GPU ? &gpu : &host;
        site->share = has_share(site, sites, &growing)
                          ? site->per_second / fmax(total->measured, total->estimated)
                          : (double)NAN;
    }
    drop_the_least(sites);
}
