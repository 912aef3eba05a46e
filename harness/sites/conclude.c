/* A run's final list of sites, and what there is to say beside it. */
#include "base/memory.h"
#include "base/text.h"
#include "harness/analysis/trend/trend.h"
#include "harness/sites/merging.h"
#include "harness/sites/sites.h"
#include "os/missing.h"

/* With this share of a stack's peak freed behind the probe's back, its growth may be only that. */
static const double UNSEEN_SHARE = 0.05;
static const char UNSEEN_FREES[] =
    "it gives blocks back by some other way than free, so soak cannot tell whether the lines that "
    "allocate them leak, and lists no site for them";

static bool any_grows(const GrowingSeries *growing)
{
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        if (growing->grows[id])
            return true;
    return false;
}

/* After a late start, a cache that only replaces its entries looks like a site that grows. */
Sites sites_find(SiteTracker *tracker, const GrowingSeries *growing)
{
    Candidates all = {0}, wanted = {0};
    for (size_t i = 0; i < tracker->count; i++)
        growth_find(tracker->histories[i], &(GrowthQuestion){tracker->limits, *growing}, &all);
    const bool wants_all = tracker->lists_all && (!tracker->came_late || any_grows(growing));
    tracker->frees_unseen = 0;
    for (size_t i = 0; i < all.count; i++) {
        const Candidate *each = &all.items[i];
        if (!wants_all && each->site.kind != SITE_UNCOLLECTED)
            continue;
        if (each->series->freed.unseen > UNSEEN_SHARE * each->series->peak)
            tracker->frees_unseen = each->history->first_pid;
        else
            APPEND(wanted.items, wanted.count, *each);
    }
    tracker->libraries = (Libraries){0};
    for (size_t i = 0; i < wanted.count; i++)
        tracker->libraries.loaded_second =
            fmax(tracker->libraries.loaded_second, wanted.items[i].history->seconds[0]);
    const Sites sites = merging_make_sites(&wanted, growing, tracker->last_read);
    free(all.items);
    free(wanted.items);
    return sites;
}

static void record_news(const ProbeNews *news, Events *events)
{
    if (news->forced_count > 0)
        events_add(events, (Event){EVENT_FORCED, .count = news->forced_count,
                                   .pause_seconds = news->forced_seconds});
    if (news->stopping_pause_seconds > 0)
        events_add(events,
                   (Event){EVENT_FORCING_STOPPED, .pause_seconds = news->stopping_pause_seconds});
    if (news->trouble)
        events_add(events, (Event){EVENT_PROBE_OFF, .pid = news->troubled, .text = news->trouble});
    if (news->has_dropped)
        events_add(events, (Event){EVENT_TABLE_FULL});
}

/* Where there is no native probe, only Node.js is seen into, and only its own heap. */
static bool needs_native_probe(const SiteTracker *tracker, const Analysis *analysis,
                               const Recording *recording)
{
    if (recording->runtime != RUNTIME_NODE)
        return recording->runtime != RUNTIME_UNKNOWN || !tracker->news.has_seen_table;
    const GrowingSeries growing = recording_growing_series(recording, analysis->findings);
    return tracker->lists_all && site_explains(SITE_NATIVE, &growing) != SERIES_OTHER &&
           recording_finding_of(recording, analysis->findings, SERIES_LIVE_HEAP)->verdict ==
               VERDICT_STABLE;
}

static double largest_site_bytes(const SiteHistory *history)
{
    double most = 0;
    for (size_t i = 0; i < history->series_count; i++)
        most = fmax(most, history->series[i].peak);
    return most;
}

/* Judged by the table that holds the most: a large collected heap is read far less often than the
 * native table beside it, or than its launcher's small one. */
static bool has_enough_rows(const SiteTracker *tracker)
{
    const SiteHistory *largest = NULL;
    for (size_t i = 0; i < tracker->count; i++) {
        const SiteHistory *history = tracker->histories[i];
        if (!history->beside_collector &&
            (!largest || largest_site_bytes(history) > largest_site_bytes(largest)))
            largest = history;
    }
    return largest && largest->rows >= FEWEST_READINGS;
}

void sites_conclude(const SiteTracker *tracker, const Analysis *analysis, Recording *recording)
{
    if (!analysis->verdict)
        return;
    libraries_add_versions(&tracker->libraries, &analysis->sites, recording);
    Events *events = &recording->events;
    record_news(&tracker->news, events);
    if (tracker->frees_unseen)
        events_add(events, (Event){EVENT_PROBE_OFF, .pid = tracker->frees_unseen,
                                   .text = (char *)UNSEEN_FREES});
    if (!tracker->folder || tracker->is_unasked)
        return;
    const char *lack = os_lacks(OS_FEATURE_NATIVE_PROBE);
    if (lack && needs_native_probe(tracker, analysis, recording))
        events_add(events, (Event){EVENT_NO_SITES, .text = (char *)lack});
    else if (!tracker->news.has_seen_table)
        events_add(events, (Event){EVENT_NO_PROBE});
    else if (tracker->lists_all && !tracker->is_exact && !has_enough_rows(tracker))
        events_add(events, (Event){EVENT_FEW_SITE_READINGS});
}
