/* What each series of a recording shows by itself, before any is weighed against another. */
#pragma once

#include "base/record/plan.h"
#include "base/record/recording.h"

/* How far each built-in series' floor rose late in the run; NAN if it has no readings. */
typedef struct {
    double of[SERIES_COUNT], jump[SERIES_COUNT]; /* in the last half, and the most at once */
    double longer[SERIES_COUNT], longer_jump[SERIES_COUNT]; /* the same in three quarters */
    double from_second;                                     /* where that half began */
} LateRises;

/* It borrows the plan and the recording. */
typedef struct {
    const Plan *plan;
    const Recording *recording;
    Finding *trends;     /* by the series' positions */
    double *held;        /* by each series after teardown, if that is much; else NAN */
    double still_in_use; /* after teardown, as the workload says; or NAN */
    double watched;      /* seconds since the workload was ready, less those of suspensions */
    double judged;       /* the same, since its warm-up was over */
    LateRises rises;     /* only where a rule reads them: under a collector, and in a brief run */
} Evidence;

/* A run of up to this length may consist of start-up alone. */
enum { BRIEF_RUN_SECONDS = 30 };

/* Readings from `closing_second` on are left out, unless that is NAN. */
Evidence evidence_gather(const Plan *plan, const Recording *recording, double closing_second);
void evidence_free(Evidence *evidence);

/* How long the run went on after this second, and before its teardown. */
double evidence_seconds_of_work_after(const Evidence *evidence, double second);

/* When start-up and any warm-up were over; INFINITY if not yet. */
double evidence_warm_second(const Plan *plan, const Recording *recording);

/* How much of the end of a program's life may be its shutdown. */
double evidence_shutdown_seconds(double life_seconds);
