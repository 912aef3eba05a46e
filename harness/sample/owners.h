/* The processes of a tree that may have a heap worth reading, and how each has fared. Times are the
 * run's age in seconds. */
#pragma once

#include "base/record/coverage.h"
#include "harness/tree/poller.h"
#include "harness/tree/tree.h"

typedef struct {
    double age, bytes, tree_bytes;
} OwnerMark;

typedef struct {
    OsProcess process; /* as it was last seen */
    size_t member;     /* its place in the tree, at the latest update */
    Runtime runtime;
    char *title;
    double born, seen_at, next_look;
    double busy_at;  /* when it last used the processor */
    double heavy_at; /* when it last held a good part of the tree's memory, or NAN */
    double first_bytes, bytes;
    OwnerMark marks[2];
    bool has_child;

    /* The caller fills these in. */
    bool has_probe;
    bool is_collected; /* its probe reads a collected heap */
    uint64_t readings;
    double read_at; /* when its live heap was last read, or NAN */
    char *trouble;  /* what a probe or its poller gave as its reason */
    void *poller;
    PolledHeap polled;
    bool is_polled; /* `polled` is of the latest update */
} Owner;

/* Starts as {0}. */
typedef struct {
    Owner *items;
    size_t count;
    Coverage ended; /* of those that are gone */
    /* These explain why a process has no probe. `is_asked` is --heap or --sites. */
    bool is_asked, has_light_heap;
    bool is_self_read; /* by a driver of `soak call` */
    PollerOptions polling;
} Owners;

void owners_update(Owners *owners, const Tree *tree, double now);
Coverage owners_coverage(const Owners *owners, double now); /* the caller frees it */
void owners_free(Owners *owners);
