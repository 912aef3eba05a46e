#include "harness/supervise/pace.h"

#include <math.h>

#include "base/units.h"

/* 250 samples in the first 5 s, and 25,000 in a week. */
static const double SHORTEST_INTERVAL = 0.02, LONGEST_INTERVAL = 25, SAMPLES_PER_AGE = 250;
static const double GLANCE_SECONDS = 0.01, MOST_SPARE_SAMPLES = 200, SECONDS_PER_SPARE = 60;
/* Sampling and glancing wait this many times their own cost, up to a bound, to stay cheap. */
static const double SAMPLE_SPACING = 30, COSTLIEST_IN_INTERVALS = 10;
/* A brief run needs this many samples for a verdict, whatever they cost. */
static const double FIRST_SAMPLES = 48, FIRST_SPACING = 2;
static const double GLANCE_SPACING = 50, LONGEST_GLANCE_SECONDS = 0.25;
/* A jump in resident size earns a sample. That takes no spare one if it reaches a new high. */
static const double LEAST_JUMP_BYTES = MIB(2), LEAST_JUMP_SHARE = 0.01, NEW_HIGH = 1.01;
static const double FEWEST_BEFORE_CEILING = 20;

Pace pace_start(double interval, double ceiling)
{
    const bool glancing = interval <= 0 || !isnan(ceiling);
    return (Pace){.interval = interval,
                  .ceiling = ceiling,
                  .next_glance = glancing ? GLANCE_SECONDS : (double)INFINITY,
                  .spare_samples = MOST_SPARE_SAMPLES};
}

void pace_sampled(Pace *pace, double now, double resident, double bounded, double cost_seconds)
{
    const double earned = (now - pace->sampled_at) / SECONDS_PER_SPARE;
    pace->spare_samples = fmin(pace->spare_samples + earned, MOST_SPARE_SAMPLES);
    /* One slow sample may be chance, or the first look at a process. */
    const double usual_cost = fmin(cost_seconds, pace->sampled_cost_seconds);
    pace->sampled_cost_seconds = cost_seconds;
    pace->sampled_at = now;
    pace->sampled_resident = resident;
    pace->highest_resident = fmax(pace->highest_resident, resident);
    if (!isnan(bounded)) {
        pace->bounded = bounded;
        pace->bounded_resident = resident;
    }
    if (pace->interval > 0) {
        pace->next_sample = (floor(now / pace->interval + 1e-6) + 1) * pace->interval;
        return;
    }
    const double interval = fmin(fmax(now / SAMPLES_PER_AGE, SHORTEST_INTERVAL), LONGEST_INTERVAL);
    const double spacing = ++pace->samples < FIRST_SAMPLES ? FIRST_SPACING : SAMPLE_SPACING;
    pace->next_sample =
        now + fmax(interval, spacing * fmin(usual_cost, COSTLIEST_IN_INTERVALS * interval));
}

double pace_estimate(const Pace *pace, double resident)
{
    return pace->bounded + resident - pace->bounded_resident;
}

PaceAdvice pace_glanced(Pace *pace, double now, double resident, double cost_seconds)
{
    pace->next_glance =
        now + fmin(fmax(GLANCE_SECONDS, GLANCE_SPACING * cost_seconds), LONGEST_GLANCE_SECONDS);
    const double room = pace->ceiling - pace_estimate(pace, resident);
    if (room <= 0)
        return PACE_SAMPLE_URGENTLY;
    const double jump = resident - pace->sampled_resident;
    if (jump < fmax(LEAST_JUMP_BYTES, LEAST_JUMP_SHARE * resident))
        return PACE_WAIT;
    /* A chosen interval is kept to, unless it would leave too few samples before the ceiling. */
    if (pace->interval > 0 &&
        !(room / jump * (now - pace->sampled_at) < FEWEST_BEFORE_CEILING * pace->interval))
        return PACE_WAIT;
    if (resident > NEW_HIGH * pace->highest_resident)
        return PACE_SAMPLE;
    if (pace->spare_samples < 1)
        return PACE_WAIT;
    pace->spare_samples--;
    return PACE_SAMPLE;
}
