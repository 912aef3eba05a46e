/* How the workload's own children end, by their program's name. soak is not their parent, so it
 * learns that only where the system tells others: on Windows, and since Linux 6.15. */
#pragma once

#include "harness/tree/tree.h"

enum { MOST_EXIT_TALLIES = 32 };

typedef struct {
    char *name;
    double ended, crashed;
    double lasted, failed; /* those that ran for a while; and of those, with an error or killed */
} ExitTally;

typedef struct WatchedChild WatchedChild;

/* Starts as {0}. */
typedef struct {
    ExitTally tallies[MOST_EXIT_TALLIES];
    size_t tally_count;
    WatchedChild *children;
    size_t child_count;
} Exits;

void exits_update(Exits *exits, const Tree *tree, double now);
/* The program that has crashed most often, and one that keeps failing. Either may be NULL. */
const ExitTally *exits_find_crashing(const Exits *exits);
const ExitTally *exits_find_failing(const Exits *exits);
void exits_free(Exits *exits);
