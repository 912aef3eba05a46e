/* A service's departures and returns in, the gaps between its lives out. Pure. Times are the run's
 * age in seconds. */
#pragma once

#include "base/record/event.h"

/* Starts as {0}. */
typedef struct {
    Events gaps; /* each an EVENT_OUTAGE */
    double restarts;
    bool awaits_return;
    double sampled_at;
} Outages;

void outages_depart(Outages *outages, double now);
/* The successor was first seen at `arrived`, which may be before the departure. Processes that go
 * together and come back together make one restart. */
void outages_return(Outages *outages, double arrived, double now);
