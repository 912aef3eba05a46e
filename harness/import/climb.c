#include "harness/import/climb.h"

#include <math.h>

#include "base/memory.h"

/* A climb sets this many new highs after the first quarter, which is left for warming up, and gains
 * this many times its usual fall. */
enum { NEW_HIGHS = 3, FALLS = 3 };

void climb_add(Climb *climb, double value)
{
    if (!climb->count)
        climb->first = climb->peak = value, climb->stride = 1;
    if (climb->count == climb->stride * CLIMB_STRETCHES) {
        for (size_t i = 0; i < CLIMB_STRETCHES / 2; i++) {
            climb->sums[i] = climb->sums[2 * i] + climb->sums[2 * i + 1];
            climb->highs[i] = fmax(climb->highs[2 * i], climb->highs[2 * i + 1]);
        }
        climb->stride *= 2;
    }
    const size_t i = climb->count / climb->stride;
    const bool is_new = climb->count % climb->stride == 0;
    climb->sums[i] = is_new ? value : climb->sums[i] + value;
    climb->highs[i] = is_new ? value : fmax(climb->highs[i], value);
    climb->varies = climb->varies || value != climb->first;
    climb->skips = climb->skips || (climb->count && fabs(value - climb->last) != 1);
    climb->last_peaks = value > climb->peak ? climb->last_peaks + 1 : 0;
    climb->peak = fmax(climb->peak, value);
    climb->last = value;
    climb->count++;
}

static bool rises(const double *values, size_t count, bool backwards)
{
    const double *at = values + (backwards ? count - 1 - count / 4 : count / 4);
    const double start = *at;
    double top = start, fallen = 0;
    size_t highs = 0, steps = count - 1 - count / 4;
    for (size_t i = 0; i < steps; i++) {
        const double before = *at, value = *(at += backwards ? -1 : 1);
        highs += value > top;
        top = fmax(top, value);
        fallen += fmax(before - value, 0);
    }
    return highs >= MIN_OF(steps, (size_t)NEW_HIGHS) &&
           top - start > FALLS * 2 * fallen / (double)steps;
}

bool climb_is_seen(const Climb *climb, bool backwards)
{
    if (climb->count < NEW_HIGHS)
        return false;
    const size_t whole = climb->count / climb->stride;
    return rises(climb->sums, whole, backwards) || rises(climb->highs, whole, backwards) ||
           (!backwards && climb->last_peaks >= NEW_HIGHS);
}
