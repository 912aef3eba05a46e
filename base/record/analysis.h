/* What was found in a run. `analyse` writes this, and nothing else does. */
#pragma once

#include "base/record/finding.h"
#include "base/record/holder.h"

/* What kind of thing grows. */
typedef enum {
    CAUSE_NONE, /* nothing grows */
    CAUSE_LIVE_HEAP,
    CAUSE_NATIVE,
    CAUSE_FRAGMENTATION,
    CAUSE_COPY_ON_WRITE,
    CAUSE_THREADS,
    CAUSE_DESCRIPTORS,
    CAUSE_MAPPINGS,
    CAUSE_SHARED_MEMORY,
    CAUSE_GPU,
    CAUSE_UNTOUCHED,
    CAUSE_CLASSES,
    CAUSE_TENSORS,
    CAUSE_UNKNOWN,
    CAUSE_COUNT
} Cause;

/* How a run compares with what was expected of it, from best to worst. */
typedef enum {
    OUTCOME_HELD,
    OUTCOME_UNDECIDED,
    OUTCOME_FAILED,
    OUTCOME_UNEXPECTED,
    OUTCOME_LOST, /* soak did not see it through */
    OUTCOME_COUNT
} Outcome;

/* The ways in which a run can fail to do its work: each with its name, and the best outcome that
 * it leaves the run. harness/analysis/work.c has the test for each. */
/* clang-format off */
#define EACH_SHORTFALL(X) \
    X(SHORTFALL_NONE,            NULL,              OUTCOME_HELD) \
    X(SHORTFALL_LOAD_FAILED,     "load-failed",     OUTCOME_FAILED) \
    X(SHORTFALL_SERVER_LEFT,     "server-left",     OUTCOME_FAILED) \
    X(SHORTFALL_WORKERS_CRASHED, "workers-crashed", OUTCOME_FAILED) \
    X(SHORTFALL_EXITED_EARLY,    "exited-early",    OUTCOME_FAILED) \
    X(SHORTFALL_INTERRUPTED,     "interrupted",     OUTCOME_UNDECIDED) \
    X(SHORTFALL_SUSPENDED,       "suspended",       OUTCOME_UNDECIDED) \
    X(SHORTFALL_STOPPED,         "stopped",         OUTCOME_UNDECIDED) \
    X(SHORTFALL_NO_TEARDOWN,     "no-teardown",     OUTCOME_FAILED) \
    X(SHORTFALL_STALLED,         "stalled",         OUTCOME_UNDECIDED)
/* clang-format on */

#define SHORTFALL_ID(id, ...) id,
typedef enum { EACH_SHORTFALL(SHORTFALL_ID) SHORTFALL_COUNT } Shortfall;

/* What became of one life of a service that was restarted. The letters are stored. */
typedef enum {
    LIFE_TOO_SHORT = '-',
    LIFE_WARMING = 'w', /* it only rose as a longer life did before that settled */
    LIFE_STABLE = 's',
    LIFE_INCONCLUSIVE = 'i',
    LIFE_RETAINED = 'r',
    LIFE_GROWTH = 'g',
} LifeFate;

/* Any program's first moments look like a leak. */
enum { SHORTEST_LIFE_SECONDS = 2 };

/* Starts as {0}, which is a run that has not been analysed. It owns all that it holds. */
typedef struct {
    Verdict verdict;
    Cause cause;
    Shortfall shortfall;
    Finding *findings; /* by the series' positions */
    size_t finding_count;
    Sites sites;
    Holders holders;
    char *life_fates;      /* a LifeFate for each life, as a string; NULL if there was no outage */
    double closing_second; /* from when a program's last moments were left out, or 0. Not stored */
} Analysis;

/* As the database and the JSON spell them. Each list has NULL for none. */
extern const char *const CAUSE_NAMES[CAUSE_COUNT];
extern const char *const SHORTFALL_NAMES[SHORTFALL_COUNT];
extern const Outcome SHORTFALL_OUTCOMES[SHORTFALL_COUNT];

Analysis analysis_copy(const Analysis *analysis);
void analysis_free(Analysis *analysis);
