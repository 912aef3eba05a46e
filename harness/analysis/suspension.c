#include "harness/analysis/suspension.h"

#include <math.h>

#include "base/memory.h"

static double suspended_before(Readings readings, size_t index, const Events *events)
{
    return events_seconds(events, EVENT_SUSPENDED, readings.seconds[index - 1],
                          readings.seconds[index]);
}

/* Per second, over the readings with no gap between them. The first tenth is start-up. */
static double rate_while_watched(Readings readings, const Events *events)
{
    double rise = 0, seconds = 0;
    for (size_t i = readings.count / 10 + 1; i < readings.count; i++) {
        if (suspended_before(readings, i, events) > 0)
            continue;
        rise += readings.values[i] - readings.values[i - 1];
        seconds += readings.seconds[i] - readings.seconds[i - 1];
    }
    return rise / seconds;
}

Resumed suspension_close(Readings readings, const Events *events)
{
    Resumed resumed = {readings, readings.seconds};
    if (!events_next(events, EVENT_SUSPENDED, NULL) || !readings.count)
        return resumed;
    const double rate = rate_while_watched(readings, events);
    double *seconds = memory_new(readings.count, sizeof *seconds), skipped = 0;
    seconds[0] = readings.seconds[0];
    for (size_t i = 1; i < readings.count; i++) {
        const double ran = rate > 0 ? (readings.values[i] - readings.values[i - 1]) / rate : 0;
        skipped += fmax(suspended_before(readings, i, events) - fmax(ran, 0), 0);
        seconds[i] = readings.seconds[i] - skipped;
    }
    resumed.readings.seconds = resumed.storage = seconds;
    return resumed;
}

void suspension_free(Resumed *resumed)
{
    free(resumed->storage);
}

/* Moves a time from one clock to the other, by as much as the next reading is moved. */
static double translate(double second, const double *from, const double *to, size_t count)
{
    const size_t next =
        MIN_OF(readings_index_at((Readings){from, .count = count}, second), count - 1);
    return second + (to[next] - from[next]);
}

double suspension_to_closed(const Resumed *resumed, double true_second)
{
    return translate(true_second, resumed->true_seconds, resumed->readings.seconds,
                     resumed->readings.count);
}

double suspension_to_true(const Resumed *resumed, double closed_second)
{
    return translate(closed_second, resumed->readings.seconds, resumed->true_seconds,
                     resumed->readings.count);
}
