#include "reports/plot/gaps.h"

#include <math.h>

#include "base/memory.h"

/* A silence is a gap if it is this many times the mean interval, and this share of the run. */
static const double SILENT_INTERVALS = 10, SILENT_SHARE = 0.02;

static void add_silences(Gaps *gaps, const Samples *samples)
{
    const double span = samples->seconds[samples->count - 1] - samples->seconds[0];
    const double least = span * fmax(SILENT_INTERVALS / (double)samples->count, SILENT_SHARE);
    for (size_t row = 1; row < samples->count; row++)
        if (samples->seconds[row] - samples->seconds[row - 1] > least)
            APPEND(gaps->seconds, gaps->count, samples->seconds[row]);
}

Gaps gaps_of(const Recording *recording)
{
    const Events *events = &recording->events;
    Gaps gaps = {0};
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i].kind != EVENT_OUTAGE && events->items[i].kind != EVENT_SUSPENDED)
            continue;
        APPEND(gaps.seconds, gaps.count, events->items[i].second);
        APPEND(gaps.seconds, gaps.count, events->items[i].end_second);
    }
    if (recording->samples.count && !recording->untimed)
        add_silences(&gaps, &recording->samples);
    return gaps;
}

bool gaps_lie_between(const Gaps *gaps, double from_second, double to_second)
{
    for (size_t i = 0; i < gaps->count; i++)
        if (gaps->seconds[i] > from_second && gaps->seconds[i] <= to_second)
            return true;
    return false;
}
