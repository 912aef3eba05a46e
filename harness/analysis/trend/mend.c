#include "harness/analysis/trend/mend.h"

#include <math.h>

#include "base/memory.h"
#include "harness/analysis/trend/fit.h"

/* An odd fall is this many times as deep as any before or after it. */
static const double ODD_FALL = 3;
/* Shares of the series' time. */
static const double LONGEST_DIP = 0.25, SHORTEST_LIFE = 0.1, NEW_START_UP = 0.03;
static const double SHORTEST_IDLE = 0.15, SHORTEST_WORK = 0.15;

/* Leaves out the readings from `from` to before `to`. Later ones come earlier, and higher. */
static bool cut(Readings readings, size_t from, size_t to, double earlier, double higher,
                Mended *mended)
{
    const size_t count = readings.count - (to - from);
    double *seconds = memory_new(3 * count, sizeof(double)), *values = seconds + count,
           *steps = values + count;
    for (size_t i = 0; i < count; i++) {
        const size_t source = i < from ? i : i + (to - from);
        seconds[i] = readings.seconds[source] - (i < from ? 0 : earlier);
        values[i] = readings.values[source] + (i < from ? 0 : higher);
        steps[i] = readings.steps ? readings.steps[source] : (double)NAN;
    }
    *mended = (Mended){{seconds, values, steps, count}, seconds, from, earlier};
    return true;
}

/* Where the deepest fall starts, and where it ends. */
static double deepest_fall(Readings readings, size_t *top, size_t *bottom)
{
    double depth = 0;
    for (size_t i = 0, highest = 0; i < readings.count; i++) {
        highest = readings.values[i] >= readings.values[highest] ? i : highest;
        if (readings.values[highest] - readings.values[i] > depth)
            depth = readings.values[highest] - readings.values[i], *top = highest, *bottom = i;
    }
    return depth;
}

/* Narrows it to the last reading that is still near the top. */
static bool find_odd_fall(Readings readings, size_t *top, size_t *bottom)
{
    const double depth = deepest_fall(readings, top, bottom);
    if (!(depth > 0))
        return false;
    for (size_t i = *top, peak = *top; i < *bottom; i++)
        *top = readings.values[i] > readings.values[peak] - depth / ODD_FALL ? i : *top;
    return depth >
               ODD_FALL * fit_deepest_drop(readings_slice(readings, 0, *top + 1), 0, CELL_LOWEST) &&
           depth > ODD_FALL * fit_deepest_drop(readings_slice(readings, *bottom, readings.count), 0,
                                               CELL_LOWEST);
}

static double share_between(Readings readings, size_t from, size_t to)
{
    return (readings.seconds[to] - readings.seconds[from]) / readings_span(readings);
}

bool mend_dip(Readings readings, Mended *mended)
{
    size_t top = 0, back = 0;
    if (!find_odd_fall(readings, &top, &back))
        return false;
    /* After one bad reading, noise may keep the next a little below the one before. */
    const double depth = readings.values[top] - readings.values[back];
    if (back == top + 1 && back + 1 < readings.count &&
        readings.values[back + 1] > readings.values[top] - depth / ODD_FALL)
        return cut(readings, back, back + 1, 0, 0, mended);
    while (back < readings.count && readings.values[back] < readings.values[top])
        back++;
    const bool is_last = back == readings.count;
    return (is_last ? back == top + 2 : share_between(readings, top, back) < LONGEST_DIP) &&
           cut(readings, top + 1, back, 0, 0, mended);
}

bool mend_restart(Readings readings, Mended *mended)
{
    size_t top = 0, bottom = 0;
    if (!find_odd_fall(readings, &top, &bottom))
        return false;
    const size_t again = readings_index_at(readings, readings.seconds[bottom] +
                                                         NEW_START_UP * readings_span(readings));
    /* A short second life proves nothing, so the fall itself must show that it started again. */
    const bool fell_to_start = ODD_FALL * (readings.values[bottom] - readings.values[0]) <
                               readings.values[top] - readings.values[0];
    return again + 1 < readings.count && share_between(readings, 0, top) > SHORTEST_LIFE &&
           (fell_to_start || share_between(readings, again, readings.count - 1) > SHORTEST_LIFE) &&
           cut(readings, top + 1, again + 1, readings.seconds[again] - readings.seconds[top],
               readings.values[top] - readings.values[again], mended);
}

Readings mend_after_fall(Readings readings)
{
    size_t top = 0, bottom = 0;
    return find_odd_fall(readings, &top, &bottom) ? readings_slice(readings, bottom, readings.count)
                                                  : (Readings){0};
}

bool mend_pause(Readings readings, Mended *mended)
{
    size_t from = 0, to = 0; /* the longest stretch with no step */
    for (size_t end = 1, start = 0; readings.steps && end < readings.count; end++) {
        start = readings.steps[end] == readings.steps[start] ? start : end;
        if (share_between(readings, start, end) > share_between(readings, from, to))
            from = start, to = end;
    }
    return share_between(readings, from, to) > SHORTEST_IDLE &&
           share_between(readings, 0, from) > SHORTEST_WORK &&
           cut(readings, from + 1, to + 1, readings.seconds[to] - readings.seconds[from], 0,
               mended);
}
