/* Looks for a floor that is still rising, in tails of the series from nearly all of it down to
 * its last few readings. The floor is the level that the series never drops below again. */
#pragma once

#include "harness/analysis/trend/fit.h"
#include "harness/analysis/trend/trend.h"

typedef enum {
    RISE_NONE,
    RISE_RECENT,  /* rising at the end, for too short a time to tell from a step */
    RISE_SLOWING, /* rising throughout a tail, but less and less */
    RISE_LASTING,
} RiseKind;

typedef struct {
    RiseKind kind;
    Readings tail;           /* the longest one that shows it */
    double least_per_second; /* of a lasting one: the floor's, in the weakest part of that tail */
} Rise;

/* The series without the fall at its very end, when a program frees its memory to exit. */
Readings rise_without_teardown(Readings readings);
/* A rise is not believed in a tail shorter than `shortest_seconds`. */
Rise rise_find(Readings readings, double shortest_seconds, const TrendLimits *limits);
/* Whether the floor is still rising at the end, however unevenly. `rising` is then that tail. */
bool rise_goes_on(Readings readings, const TrendLimits *limits, Readings *rising);
/* Whether it climbs in a few large steps. */
bool rise_in_stairs(Readings readings, const TrendLimits *limits);
/* From the floor of its start to that of its end. `jump` is the most that it gained at once. */
double rise_of_floor(Readings readings, double *jump);
/* Whether the peaks rise throughout the run, whatever the floor does. */
bool rise_in_peaks(Readings readings, const TrendLimits *limits);
/* An estimate of the slowest growth per second that `rise_find` would have seen. */
double rise_slowest_seen(Readings readings, const TrendLimits *limits);

/* The last `share` of a series' time. */
Readings rise_tail(Readings readings, double share);
