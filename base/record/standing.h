/* How a run stands against its own history. It is worked out when the run is read, and is never
 * stored. Starts as {0}, and owns nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A whole comparison takes the last of these that any of its differences has. */
typedef enum { CHANGE_SAME, CHANGE_BETTER, CHANGE_UNKNOWN, CHANGE_WORSE } Change;
typedef enum { ASPECT_RATE, ASPECT_LEVEL, ASPECT_PEAK, ASPECT_COUNT } Aspect;

extern const char *const CHANGE_NAMES[];
extern const char *const ASPECT_NAMES[ASPECT_COUNT];

typedef enum {
    REGRESSION_NONE,
    REGRESSION_NEW_LEAK,
    REGRESSION_FASTER_LEAK,
    REGRESSION_LEVEL,
    REGRESSION_PEAK,
    REGRESSION_CREEP, /* over many nights, so that no one of them is to blame */
    REGRESSION_COUNT
} Regression;

extern const char *const REGRESSION_NAMES[REGRESSION_COUNT]; /* NULL for none */

/* Why the latest run of a scenario is not the one that should be there. */
typedef enum { ABSENCE_NONE, ABSENCE_OVERDUE, ABSENCE_NOT_REACHED, ABSENCE_COUNT } Absence;

extern const char *const ABSENCE_NAMES[ABSENCE_COUNT]; /* NULL for none */

/* One aspect of one series, in a run and in its baseline. */
typedef struct {
    size_t series; /* its position in the run */
    Aspect aspect;
    bool per_step; /* for a rate; otherwise it is per second */
    double base, run;
    double noise; /* a smaller difference means nothing */
    Change change;
} Difference;

typedef struct {
    int64_t id;        /* of its run */
    char revision[65]; /* or empty */
} PastRun;

typedef struct {
    bool is_known; /* its history has been looked at */
    Change change;
    const char *doubt;      /* why that is unknown; a constant */
    size_t earlier_runs;    /* that could be its baseline */
    char borrowed_from[65]; /* the branch that those are of, if it has no history of its own */
    bool newly_grows;       /* and its baseline did not, so it is no baseline, even if not worse */

    /* These are set if it is worse. A creep goes on from `last_good`. */
    Regression regression;
    Difference difference; /* the one that names the regression */
    PastRun first_worse, last_good;
    size_t nights; /* from the first worse run to this run */
} Standing;
