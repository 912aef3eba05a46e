#include "harness/sites/room.h"

#include <math.h>

#include "base/memory.h"

/* A site is ruled out only with this many errors taken off, and by this factor. */
static const double ERRORS = 2, MARGIN = 2;

/* Where a native block shows. One that fills a hole in the heap is only in the live heap, and one
 * that is never touched only in what is committed. */
static const SeriesId MEASURED_SERIES[] = {SERIES_LIVE_HEAP, SERIES_PRIVATE, SERIES_SHARED,
                                           SERIES_COMMIT};

/* From lowest to highest, with the readings on either side of the span; NAN if there are too few.
 */
static double range_of(const Recording *recording, SeriesId id, double from, double to)
{
    const Series *series = recording_series(recording, id);
    if (!series)
        return NAN;
    double *owned, low = NAN, high = NAN;
    const Readings readings = recording_readings(recording, series, &owned);
    const size_t after = readings_index_at(readings, from), first = after ? after - 1 : 0;
    const size_t end = MIN_OF(readings_index_at(readings, to) + 1, readings.count);
    for (size_t i = first; end - first > 1 && i < end; i++) {
        low = fmin(low, readings.values[i]);
        high = fmax(high, readings.values[i]);
    }
    free(owned);
    return high - low;
}

/* Only the later half of the rise is compared, since a program's start makes room for anything. */
bool room_allows(const GrowingSeries *growing, Readings live_bytes, double error)
{
    const Recording *recording = growing->recording;
    if (!recording ||
        growing->grows[SERIES_MAPS]) /* an untouched shared mapping is in none of the series */
        return true;
    size_t peak = 0;
    for (size_t i = 0; i < live_bytes.count; i++)
        peak = live_bytes.values[i] > live_bytes.values[peak] ? i : peak;
    const size_t middle =
        readings_index_at(live_bytes, (live_bytes.seconds[0] + live_bytes.seconds[peak]) / 2);
    double room = NAN;
    for (size_t i = 0; i < COUNT_OF(MEASURED_SERIES); i++)
        room = fmax(room, range_of(recording, MEASURED_SERIES[i], live_bytes.seconds[middle],
                                   live_bytes.seconds[peak]));
    const double rise = live_bytes.values[peak] - live_bytes.values[middle];
    return !(rise - ERRORS * error > MARGIN * room);
}
