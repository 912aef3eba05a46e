#include "harness/supervise/outages.h"

/* Beyond that, the last gap only widens. */
enum { MOST_GAPS = 10000 };
/* What happens within this time is part of the same restart. */
static const double TOGETHER_SECONDS = 10;
/* How long a successor may run beside the process that it replaces. */
static const double OVERLAP_SECONDS = 60;

static Event *last_gap(const Outages *outages)
{
    return outages->gaps.count ? &outages->gaps.items[outages->gaps.count - 1] : NULL;
}

/* Tells whether it began a new gap. */
static bool cut(Outages *outages, double now, bool may_join)
{
    Event *last = last_gap(outages);
    const bool joins =
        last && may_join &&
        (now - last->end_second < TOGETHER_SECONDS || outages->sampled_at < last->end_second);
    if (last && (joins || outages->gaps.count == MOST_GAPS))
        last->end_second = now;
    else
        events_add(&outages->gaps, (Event){EVENT_OUTAGE, .second = now, .end_second = now});
    return !joins;
}

void outages_depart(Outages *outages, double now)
{
    cut(outages, now, outages->awaits_return);
    outages->awaits_return = true;
}

void outages_return(Outages *outages, double arrived, double now)
{
    const bool is_new = cut(outages, now, true) || outages->awaits_return;
    Event *gap = last_gap(outages);
    const double born = outages->gaps.count > 1 ? gap[-1].end_second : 0;
    if (arrived > born && arrived < gap->second && gap->second - arrived < OVERLAP_SECONDS)
        gap->second = arrived;
    outages->awaits_return = false;
    outages->restarts += is_new;
    gap->count += is_new;
}
