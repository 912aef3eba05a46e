/* How much memory a tree holds. A page that several of its processes share counts once. */
#pragma once

#include "harness/sample/budget.h"
#include "harness/tree/tree.h"

/* What a process holds by itself: private, or commit where processes are trimmed. */
SeriesId footprint_own_series(void);

/* Neither of these waits for any process. */

/* Resident bytes, summed with no regard to sharing, for a few microseconds a process. */
double footprint_glance(const Tree *tree);
/* The least that private plus shared can be, whatever its processes have in common, if
 * they have given no pages back lazily. */
double footprint_at_least(const Tree *tree);

/* Starts as {0}. */
typedef struct {
    Budget budget;        /* of the exact reads */
    uint64_t exact_for;   /* one more than the tree's changes at the last of them */
    double lazy_bytes;    /* given back with MADV_FREE, as of then */
    double counted_bytes; /* and private memory, as the counters had it */
} Footprint;

typedef struct {
    size_t processes;     /* that could be measured */
    double bounded_bytes; /* private plus shared, or the nearest known figure; or NAN */
    double cost_seconds;  /* of the reads that are made every time */
} FootprintReading;

/* Refreshes the tree, and gives each member its rss, private, shared, commit and threads. Its other
 * values become NAN. An `exact` reading always has `bounded_bytes`. */
FootprintReading footprint_read(Footprint *footprint, Tree *tree, double now, bool exact);
