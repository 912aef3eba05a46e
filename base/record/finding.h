/* What was found in one series. Every figure is NAN where it is unknown or does not apply. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* From best to worst. A series that is not judged has none. */
typedef enum {
    VERDICT_NONE,
    VERDICT_STABLE,
    VERDICT_INCONCLUSIVE,
    VERDICT_RETAINED,
    VERDICT_GROWTH,
    VERDICT_COUNT
} Verdict;

typedef enum {
    SHAPE_NONE,
    /* of growth */
    SHAPE_STEADY,
    SHAPE_STEPPED,
    SHAPE_BURSTY,
    SHAPE_ACCELERATING,
    SHAPE_LATE_ONSET,
    SHAPE_RISING_FLOOR,
    /* of the rest */
    SHAPE_FLAT,
    SHAPE_WARM_UP,
    SHAPE_STEP,
    SHAPE_FLUCTUATING,
    SHAPE_FALLING,
    SHAPE_COUNT
} Shape;

/* Why a series is inconclusive, or why its verdict decides nothing. */
typedef enum {
    REASON_NONE,
    REASON_FEW_READINGS,
    REASON_SLOWING,
    REASON_RECENT_RISE,
    REASON_TOLERANCE,
    REASON_NO_STEPS,
    REASON_UNCOLLECTED, /* forced collections kept it from growing */
    REASON_NOISY,
    REASON_WARM_UP,     /* of a collector or a compiler */
    REASON_UNCONFIRMED, /* by a second counter */
    REASON_TOO_SHORT,
    REASON_NO_WORK, /* the run has a shortfall */
    REASON_HEAP_UNSEEN,
    REASON_RESETS,         /* it climbs for hours, and only ever falls at once */
    REASON_NOT_UNDERSTOOD, /* a part of an imported log */
    REASON_IGNORED,        /* from here on, it decides nothing */
    REASON_FILE_CACHE,
    REASON_SPARSE,
    REASON_SUMMED,
    REASON_IN_HEAP,
    REASON_WITHIN_COMMIT,
    REASON_PARTIAL, /* it leaves out a process of weight */
    REASON_COUNT
} Reason;

/* The rules that can decide a verdict: each with its name, that verdict, and its reason. They are
 * applied in harness/analysis/, and docs/verdicts.md explains them. */
/* clang-format off */
#define EACH_VERDICT_RULE(X) \
    X(RULE_NONE,              NULL,                VERDICT_NONE,         REASON_NONE) \
    X(RULE_FEW_READINGS,      "few-readings",      VERDICT_INCONCLUSIVE, REASON_FEW_READINGS) \
    X(RULE_FLOOR_RISES,       "floor-rises",       VERDICT_GROWTH,       REASON_NONE) \
    X(RULE_STAIRS,            "stairs",            VERDICT_GROWTH,       REASON_NONE) \
    X(RULE_AROUND_BREAK,      "around-a-break",    VERDICT_GROWTH,       REASON_NONE) \
    X(RULE_DRIFT,             "drift",             VERDICT_GROWTH,       REASON_NONE) \
    X(RULE_SLOWING,           "slowing",           VERDICT_INCONCLUSIVE, REASON_SLOWING) \
    X(RULE_RECENT_RISE,       "recent-rise",       VERDICT_INCONCLUSIVE, REASON_RECENT_RISE) \
    X(RULE_STILL_RISING,      "still-rising",      VERDICT_INCONCLUSIVE, REASON_NOISY) \
    X(RULE_WANDERS,           "wanders",           VERDICT_INCONCLUSIVE, REASON_NOISY) \
    X(RULE_LONG_CLIMBS,       "long-climbs",       VERDICT_INCONCLUSIVE, REASON_RESETS) \
    X(RULE_SETTLED,           "settled",           VERDICT_STABLE,       REASON_NONE) \
    X(RULE_UNSURE_RATE,       "unsure-rate",       VERDICT_INCONCLUSIVE, REASON_NOISY) \
    X(RULE_WITHIN_TOLERANCE,  "within-tolerance",  VERDICT_STABLE,       REASON_NONE) \
    X(RULE_NEAR_TOLERANCE,    "near-tolerance",    VERDICT_INCONCLUSIVE, REASON_TOLERANCE) \
    X(RULE_NO_STEPS,          "no-steps",          VERDICT_INCONCLUSIVE, REASON_NO_STEPS) \
    X(RULE_RETAINED,          "retained",          VERDICT_RETAINED,     REASON_NONE) \
    X(RULE_TOO_SHORT,         "too-short",         VERDICT_INCONCLUSIVE, REASON_TOO_SHORT) \
    X(RULE_NO_WORK,           "no-work",           VERDICT_INCONCLUSIVE, REASON_NO_WORK) \
    X(RULE_SERIES_DROPPED,    "series-dropped",    VERDICT_INCONCLUSIVE, REASON_FEW_READINGS) \
    X(RULE_SET_ASIDE,         "set-aside",         VERDICT_INCONCLUSIVE, REASON_NOT_UNDERSTOOD) \
    X(RULE_LOG_DOUBT,         "log-in-doubt",      VERDICT_INCONCLUSIVE, REASON_NOT_UNDERSTOOD) \
    X(RULE_NEVER_STEPPED,     "never-stepped",     VERDICT_INCONCLUSIVE, REASON_NO_STEPS) \
    X(RULE_FELL_SILENT,       "fell-silent",       VERDICT_INCONCLUSIVE, REASON_FEW_READINGS) \
    X(RULE_ONE_ALLOCATION,    "one-allocation",    VERDICT_INCONCLUSIVE, REASON_RECENT_RISE) \
    X(RULE_UNCOLLECTED,       "uncollected",       VERDICT_INCONCLUSIVE, REASON_UNCOLLECTED) \
    X(RULE_COLLECTOR_WARM_UP, "collector-warm-up", VERDICT_INCONCLUSIVE, REASON_WARM_UP) \
    X(RULE_SHORT_LIVES,       "short-lives",       VERDICT_INCONCLUSIVE, REASON_FEW_READINGS) \
    X(RULE_REFILLING,         "refilling",         VERDICT_INCONCLUSIVE, REASON_SLOWING) \
    X(RULE_GARBAGE,           "garbage",           VERDICT_INCONCLUSIVE, REASON_UNCOLLECTED) \
    X(RULE_CYCLES,            "cycles",            VERDICT_INCONCLUSIVE, REASON_UNCOLLECTED) \
    X(RULE_DEAD_OBJECTS,      "dead-objects",      VERDICT_INCONCLUSIVE, REASON_UNCOLLECTED) \
    X(RULE_UNCONFIRMED,       "unconfirmed",       VERDICT_INCONCLUSIVE, REASON_UNCONFIRMED) \
    X(RULE_FEW_CALLS,         "few-calls",         VERDICT_INCONCLUSIVE, REASON_TOO_SHORT) \
    X(RULE_HEAP_UNSEEN,       "heap-unseen",       VERDICT_INCONCLUSIVE, REASON_HEAP_UNSEEN)
/* clang-format on */

#define VERDICT_RULE_ID(id, ...) id,
typedef enum { EACH_VERDICT_RULE(VERDICT_RULE_ID) VERDICT_RULES } VerdictRule;

/* The figures of a finding, under the names that the database and the JSON give them. A pair that
 * ends in _low and _high is the 95% interval of the figure before it. */
/* clang-format off */
#define EACH_FIGURE(X) \
    X(first) X(last) X(peak) \
    X(level) X(level_low) X(level_high)             /* where it sits at the end of the work */ \
    X(per_second) X(per_second_low) X(per_second_high) \
    X(per_step) X(per_step_low) X(per_step_high) \
    X(onset_second) X(onset_step) \
    X(limit) X(seconds_to_limit) \
    X(rules_out_per_second) X(rules_out_per_step)   /* the slowest growth that would have shown */ \
    X(more_seconds)                                 /* how much longer an inconclusive run needs */ \
    X(retained) X(retained_in_use)                  /* held after teardown, above the baseline */ \
    X(peaks_per_second)                             /* set if peaks rise over a flat floor */ \
    X(wraps_at_step) X(wraps_at_second)             /* when a counter passes 2^31 */ \
    X(wraps_unsigned_at_step) X(wraps_unsigned_at_second) /* and 2^32 */
/* clang-format on */

#define FIGURE_FIELD(name) double name;
typedef struct {
    Verdict verdict;
    Shape shape;
    Reason reason;
    VerdictRule rule; /* none in a finding of format 1 */
    double count;     /* of readings */
    EACH_FIGURE(FIGURE_FIELD)
} Finding;

extern const Finding NO_FINDING; /* of a series with no readings */

/* The count and the figures, by name. */
typedef struct {
    const char *name;
    size_t offset;
} Figure;

extern const Figure FIGURES[];
extern const size_t FIGURE_COUNT;
extern const char *const VERDICT_NAMES[VERDICT_COUNT]; /* each list has NULL for none */
extern const char *const SHAPE_NAMES[SHAPE_COUNT];
extern const char *const REASON_NAMES[REASON_COUNT];
extern const char *const VERDICT_RULE_NAMES[VERDICT_RULES];

void finding_decide(Finding *finding, VerdictRule rule); /* sets its verdict and reason too */
double finding_get(const Finding *finding, const Figure *figure);
void finding_set(Finding *finding, const Figure *figure, double value);
/* Its say in the run's verdict: none if it is shown but decides nothing. */
Verdict finding_vote(const Finding *finding);
/* A run that did no work, or a log that is in doubt, passes nothing, but its series may be flat. */
bool finding_is_flat(const Finding *finding);

/* The position of `name` in one of the lists of names, or 0. */
unsigned name_index(const char *const *names, unsigned count, const char *name);
