/* The tree's own shared memory that its processes' counters do not show: files in memory that it
 * holds, and System V segments that it made. */
#pragma once

#include "harness/sample/budget.h"
#include "harness/tree/tree.h"

/* Starts as {0}. */
typedef struct {
    Budget budget;
    double machine_bytes; /* of shared memory, at the last search */
    uint64_t tree_changes;
    double mapped_file_bytes, other_bytes;
    uint64_t *segments; /* that it has been seen to make */
    size_t segment_count;
} Unmapped;

/* How much more there is than the `mapped_bytes` that the counters show. It searches again only if
 * the machine's shared memory has changed. */
double unmapped_bytes(Unmapped *unmapped, const Tree *tree, double mapped_bytes,
                      double machine_bytes, double now, bool urgent);
void unmapped_free(Unmapped *unmapped);
