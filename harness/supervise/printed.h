/* What the user's patterns find in a workload's output: steps, readings, phases and its being
 * ready. */
#pragma once

#include "harness/regex/regex.h"
#include "harness/scenario/controls.h"
#include "harness/supervise/bars.h"

typedef struct {
    const char *name; /* good until the patterns are closed */
    double value;
} PrintedReading;

typedef struct {
    Regex *regex; /* NULL if there is none */
    const char *text;
    double debt_seconds; /* how much more time it has taken than it may */
    bool is_dropped;
} Pattern;

/* Starts as {.step = NAN}. */
typedef struct {
    double step;
    bool ready;
    PrintedReading *readings; /* the latest of each name */
    size_t reading_count;

    Strings phases;
    Strings dropped; /* the patterns that were too slow, and are tried no more */

    Pattern step_pattern, ready_pattern, *patterns;
    size_t pattern_count;
    Bars bars;
} Printed;

/* The controls outlive it. */
void printed_open(Printed *printed, const Controls *controls);
void printed_close(Printed *printed);
/* A line may be read several times as it grows. Until it is whole it gives no readings, and no step
 * from its very end. */
void printed_read(Printed *printed, const Text *line, bool is_whole);
