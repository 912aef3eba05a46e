/* Which process of a tree has grown most, in each series. */
#pragma once

#include "harness/tree/tree.h"

/* The process that had gained most when a series last peaked. */
typedef struct {
    char *name; /* or NULL, if none had gained */
    OsPid pid;
    uint64_t image;
    double peak, stands_until; /* the tree's total then, and the run's age when that lapses */
    double young_value;        /* the suspect's part of that total, if it had only just started */
    double exited_peak;        /* peak of any short-lived suspect that has exited */
} Suspect;

/* Starts as {0}. */
typedef struct {
    double next_mark; /* the run's age */
    Suspect suspects[SERIES_COUNT];
} Blame;

/* Takes in a sample: the members' values, and their `totals`. */
void blame_update(Blame *blame, Tree *tree, const double totals[SERIES_COUNT], double age);
void blame_free(Blame *blame);
