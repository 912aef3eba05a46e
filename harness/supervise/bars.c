#include "harness/supervise/bars.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"

/* A bar's percentage and its drawing change from line to line, and its words do not. */
static uint64_t label_of(const char *line, const char *number)
{
    uint64_t label = 0;
    for (const char *c = line; c < number && *c != '|' && c[strspn(c, "0123456789.")] != '%'; c++)
        if (isalnum((unsigned char)*c))
            label = random_next(&(uint64_t){label + (unsigned char)*c});
    return label;
}

/* A count that falls by less has only been printed out of order. */
static bool starts_again(const Bar *bar, double count)
{
    return count < bar->count / 2;
}

/* The position of the bar that this one is a later drawing of, or the count of bars. The lines of
 * one counter may differ in their words, as a log's do. */
static size_t position_of(const Bars *bars, Bar drawn)
{
    size_t at = 0;
    while (at < bars->count &&
           !(bars->items[at].label == drawn.label && bars->items[at].total == drawn.total))
        at++;
    const Bar *latest = bars->items;
    if (!bars->count ||
        (at < bars->count && (drawn.total > 0 || bars->items[at].count == drawn.count)))
        return at;
    const bool was_finished = latest->total > 0 && latest->count == latest->total;
    return latest->total == drawn.total && !was_finished && !starts_again(latest, drawn.count) ? 0
                                                                                               : at;
}

double bars_count(Bars *bars, const char *line, const char *start, const char *end, double number)
{
    const Bar drawn = {label_of(line, start), *end == '/' ? (double)strtoull(end + 1, NULL, 10) : 0,
                       number};
    const size_t at = position_of(bars, drawn);
    const bool is_known = at < bars->count;
    if (is_known && bars->items[at].count == number)
        return bars->steps;
    bars->steps += is_known && !starts_again(&bars->items[at], number)
                       ? number - bars->items[at].count
                       : number;
    bars->count += !is_known && bars->count < MOST_BARS;
    memmove(bars->items + 1, bars->items, MIN_OF(at, bars->count - 1) * sizeof drawn);
    bars->items[0] = drawn;
    return bars->steps;
}
