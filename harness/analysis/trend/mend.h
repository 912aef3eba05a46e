/* Takes one odd stretch out of a series, so that it cannot hide a leak. Only one: what happens
 * again and again is the program's nature, as a sawtooth is. */
#pragma once

#include <stdbool.h>

#include "base/record/readings.h"

typedef struct {
    Readings readings;
    double *storage; /* the caller frees it */
    size_t seam;     /* the first reading after what was left out */
    double earlier;  /* than in truth, that reading and the rest come */
} Mended;

/* Each is false if the series has no such stretch. */

/* A fall that is far deeper than any other, and that is soon made up: a zero, or a short pause. */
bool mend_dip(Readings readings, Mended *mended);
/* Such a fall, after which it starts again from lower down. The second life is joined to the first.
 */
bool mend_restart(Readings readings, Mended *mended);
/* Not mended, but only what comes after such a fall; no readings if there is none. */
Readings mend_after_fall(Readings readings);
/* A long stretch with no steps. Time skips it. */
bool mend_pause(Readings readings, Mended *mended);
