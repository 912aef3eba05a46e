/* Whether a number climbs through a log, from a summary that stays small. It errs towards yes,
 * since the answer only raises a doubt. Starts as {0}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CLIMB_STRETCHES = 32 };

typedef struct {
    size_t count, stride; /* of values, in all and in a stretch */
    double sums[CLIMB_STRETCHES], highs[CLIMB_STRETCHES];
    double first, last, peak;
    size_t last_peaks;  /* how many of the latest values were each the highest so far */
    bool varies, skips; /* it has had another value; it has moved by anything but one */
} Climb;

void climb_add(Climb *climb, double value);
bool climb_is_seen(const Climb *climb, bool backwards);
