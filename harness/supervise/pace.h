/* When to sample. Between samples the harness glances at resident memory, which costs almost
 * nothing, and samples early if that has jumped. Times are seconds since the run began. */
#pragma once

#include <stdbool.h>

typedef struct {
    double interval; /* the user's, or 0 for one that grows with the run */
    double ceiling;  /* bytes, or NAN */
    double next_sample, next_glance;
    double sampled_at, sampled_resident, highest_resident;
    double sampled_cost_seconds;
    double bounded, bounded_resident; /* the latest private plus shared, and resident then */
    double spare_samples;             /* an allowance for jumps that set no new high */
    double samples;                   /* so far */
} Pace;

typedef enum { PACE_WAIT, PACE_SAMPLE, PACE_SAMPLE_URGENTLY } PaceAdvice;

Pace pace_start(double interval, double ceiling);
/* `bounded` is NAN if the sample lacks it. */
void pace_sampled(Pace *pace, double now, double resident, double bounded, double cost_seconds);
PaceAdvice pace_glanced(Pace *pace, double now, double resident, double cost_seconds);
/* What private plus shared must be by now, going by resident memory. */
double pace_estimate(const Pace *pace, double resident);
