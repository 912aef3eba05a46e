/* What a tree's processes tell of their own heaps, added up. */
#pragma once

#include "harness/runtimes/jvm/jvms.h"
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
    const char *folder;   /* of the probes' tables, or NULL; borrowed */
    uint64_t collections; /* a sum of counts that changes when a collected heap has been read */
    Jvms jvms;
} Heaps;

/* Gives each member its live heap and heap size. A collected heap is only known just after a
 * collection, so in a tree that has one, there is nothing to tell in between. The exception
 * is a JVM with no probe to ask, whose counters give its heap's size at any time. */
void heaps_read(Heaps *heaps, Tree *tree, double now, Gauges *gauges);
void heaps_close(Heaps *heaps);
