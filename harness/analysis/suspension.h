/* Takes out of a series the time in which soak was suspended, and the program stood still with it.
 * Ctrl-Z and a frozen container stop both. A signal to soak alone does not, and then the series has
 * risen across the gap, which keeps as much of its time as that rise took. */
#pragma once

#include "base/record/event.h"
#include "base/record/readings.h"

typedef struct {
    Readings readings; /* on a clock that skips the time in which the program stood still */
    const double *true_seconds;
    double *storage;
} Resumed;

Resumed suspension_close(Readings readings, const Events *events);
void suspension_free(Resumed *resumed);

/* Between the run's clock and that of the readings. */
double suspension_to_closed(const Resumed *resumed, double true_second);
double suspension_to_true(const Resumed *resumed, double closed_second);
