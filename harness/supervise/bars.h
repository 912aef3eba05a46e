/* Counts steps from the numbers on progress bars. A bar starts again with each epoch, and one that
 * is finished may be drawn again beside the next, as Lightning does while it validates. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_BARS = 8 };

typedef struct {
    uint64_t label; /* a hash of the words before its number */
    double total;   /* as in 7/100; or 0 */
    double count;
} Bar;

/* Starts as {0}. */
typedef struct {
    Bar items[MOST_BARS]; /* the latest to have moved is first */
    size_t count;
    double steps;
} Bars;

/* The bar's number lies from `start` to `end` in the line. Returns the steps so far. */
double bars_count(Bars *bars, const char *line, const char *start, const char *end, double number);
