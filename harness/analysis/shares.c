#include "harness/analysis/shares.h"

#include "base/memory.h"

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
    if (site_account(site->kind) != SITES_ON_HOST)
        return true;
    const Site *first = sites->items;
    while (site_account(first->kind) != SITES_ON_HOST ||
           site_explains(first->kind, growing) == SERIES_OTHER)
        first++;
    return (first->kind == SITE_THREADS) == (site->kind == SITE_THREADS);
}

static bool is_held(const Holders *holders, size_t site)
{
    for (const Holder *holder = holders->items; holder < holders->items + holders->count; holder++)
        if (holder->site_count && holder->sites[0] == site)
            return true;
    return false;
}

static void renumber(Holder *holder, const size_t *positions)
{
    size_t kept = 0;
    for (size_t i = 0; i < holder->site_count; i++)
        if (positions[holder->sites[i]] != SIZE_MAX)
            holder->sites[kept++] = positions[holder->sites[i]];
    holder->site_count = kept;
}

static void drop_minor_sites(Sites *sites, Holders *holders)
{
    size_t kept = 0, *positions = memory_new(sites->count, sizeof *positions);
    for (size_t i = 0; i < sites->count; i++) {
        Site *site = &sites->items[i];
        /* A thread or a tensor costs more than its bytes show. */
        const bool is_slight =
            site->share < LEAST_SHARE && site->kind != SITE_THREADS && site->kind != SITE_TENSORS;
        const bool stays = (kept < MOST_SITES && !(kept && is_slight)) || is_held(holders, i);
        positions[i] = stays ? kept : SIZE_MAX;
        if (stays)
            sites->items[kept++] = *site;
        else
            site_free(site);
    }
    sites->count = kept;
    for (size_t i = 0; i < holders->count; i++)
        renumber(&holders->items[i], positions);
    free(positions);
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

typedef struct {
    Total of[SITE_ACCOUNTS];
} Totals;

static Totals totals_of(const Analysis *analysis, const Recording *recording)
{
    const GrowingSeries growing = recording_growing_series(recording, analysis->findings);
    const Sites *sites = &analysis->sites;
    Totals totals = {0};
    for (size_t i = 0; i < sites->count; i++) {
        const Site *site = &sites->items[i];
        if (!has_share(site, sites, &growing))
            continue;
        Total *total = &totals.of[site_account(site->kind)];
        const SeriesId id = site_explains(site->kind, &growing);
        if (BUILT_IN_SERIES[id].unit == UNIT_BYTES)
            total->measured =
                fmax(total->measured, rate_to_explain(recording, analysis->findings, id));
        total->estimated += site->per_second;
    }
    return totals;
}

static double whole_of(Total total)
{
    return fmax(total.measured, total.estimated);
}

/* No holder is measured in threads' stacks. Where no memory is known to grow, as beside a leak of
 * descriptors, the sites' own rates are all that there is. */
double shares_growth(const Analysis *analysis, const Recording *recording)
{
    const GrowingSeries growing = recording_growing_series(recording, analysis->findings);
    const SeriesId id = site_explains(SITE_OBJECTS, &growing);
    double estimated = 0;
    for (size_t i = 0; i < analysis->sites.count; i++)
        if (analysis->sites.items[i].kind <= SITE_OBJECTS)
            estimated += analysis->sites.items[i].per_second;
    return fmax(id == SERIES_OTHER ? 0 : rate_to_explain(recording, analysis->findings, id),
                estimated) +
           whole_of(totals_of(analysis, recording).of[SITES_ON_GPU]);
}

static void share_among_sites(Analysis *analysis, const Recording *recording, double retained_bytes)
{
    const GrowingSeries growing = recording_growing_series(recording, analysis->findings);
    const Totals totals = totals_of(analysis, recording);
    Sites *sites = &analysis->sites;
    double held[2] = {0}; /* by tensors' sites apart, since the others may have the same memory */
    for (size_t i = 0; i < sites->count; i++)
        held[sites->items[i].kind == SITE_TENSORS] += sites->items[i].live_bytes;
    for (size_t i = 0; i < sites->count; i++) {
        Site *site = &sites->items[i];
        const Total total = totals.of[site_account(site->kind)];
        site->share =
            isnan(site->per_second)
                ? site->live_bytes / fmax(retained_bytes, held[site->kind == SITE_TENSORS])
            : has_share(site, sites, &growing) ? site->per_second / whole_of(total)
                                               : (double)NAN;
    }
}

void shares_give(Analysis *analysis, const Recording *recording, double retained_bytes)
{
    share_among_sites(analysis, recording, retained_bytes);
    Holders *holders = &analysis->holders;
    const double whole = retained_bytes > 0 ? retained_bytes : shares_growth(analysis, recording);
    double held = 0;
    for (size_t i = 0; i < holders->count; i++)
        held += holder_weight(&holders->items[i]);
    for (size_t i = 0; i < holders->count; i++)
        holders->items[i].share =
            whole > 0 ? holder_weight(&holders->items[i]) / fmax(whole, held) : (double)NAN;
    drop_minor_sites(&analysis->sites, holders);
}

void shares_put_first(Analysis *analysis, SiteKind kind)
{
    Sites *sites = &analysis->sites, ordered = {0};
    size_t *positions = memory_new(sites->count, sizeof *positions);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < sites->count; i++)
            if ((sites->items[i].kind == kind) == (pass == 0))
                positions[i] = APPEND(ordered.items, ordered.count, sites->items[i]);
    for (size_t i = 0; i < analysis->holders.count; i++)
        renumber(&analysis->holders.items[i], positions);
    free(positions);
    free(sites->items);
    *sites = ordered;
}
