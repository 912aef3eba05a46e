/* Readings of one quantity over time. A view: it owns nothing. */
#pragma once

#include <stddef.h>

enum { FEWEST_READINGS = 8 }; /* for a verdict */

typedef struct {
    const double *seconds; /* ascending */
    const double *values;
    const double *steps; /* the step at each reading, NAN where unknown; or NULL */
    size_t count;
} Readings;

static inline Readings readings_slice(Readings readings, size_t from, size_t to)
{
    return (Readings){readings.seconds + from, readings.values + from,
                      readings.steps ? readings.steps + from : NULL, to - from};
}

static inline double readings_span(Readings readings)
{
    return readings.count ? readings.seconds[readings.count - 1] - readings.seconds[0] : 0;
}

/* The index of the first reading at or after `second`, or the count. */
static inline size_t readings_index_at(Readings readings, double second)
{
    size_t low = 0, high = readings.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (readings.seconds[middle] < second)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
