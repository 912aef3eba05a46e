/* What a tree's processes report of their own heaps, added up. */
#pragma once

#include "base/record/plan.h"
#include "harness/sample/owners.h"
#include "harness/sample/tables.h"
#include "harness/tree/tree.h"

enum { MOST_GAUGES = 32 };

/* Readings of series that are not built in, such as a framework's own figures. */
typedef struct {
    TableGauge items[MOST_GAUGES];
    size_t count;
} Gauges;

/* Starts as {0}. */
typedef struct {
    const char *folder;    /* of the probes' tables, or NULL; borrowed */
    uint64_t collections;  /* a sum of counts that changes when a collected heap has been read */
    bool may_force;        /* a collection, in a process that has no probe */
    double closing_second; /* when to ask for a last reading; NAN if never, or not again */
    Owners owners;
    /* What the reads so far have shown. */
    double spare_bytes; /* the least room that a live heap has under its runtime's limit, or NAN */
    double starting_until; /* the latest time at which the opening imports went on, or 0 */
    bool has_started;
    double forced_count, forced_seconds; /* from outside */
} Heaps;

void heaps_open(Heaps *heaps, const Plan *plan, const char *folder);

/* Gives each member its live heap and heap size. A collected heap is only known just after a
 * collection, so in a tree that has one, there is no reading in between. The exception
 * is a heap that is polled, whose size is known at any time. */
void heaps_read(Heaps *heaps, Tree *tree, double now, Gauges *gauges);
void heaps_close(Heaps *heaps);
