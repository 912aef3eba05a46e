/* A tree's processes in groups: those with the same command and the same kind of parent, such as a
 * server's workers. A process counts once it has lived for a while, so brief ones cost nothing. */
#pragma once

#include "harness/tree/tree.h"

enum { MOST_GROUPS = 24, LIFE_POINTS = 32 };

typedef struct {
    char *name;              /* "nginx > nginx" */
    double private_bytes;    /* in the latest sample; NAN if it has no process */
    double restarts;         /* processes that came after one of its own had ended */
    double ended, grew;      /* how many have ended, and how many of those grew all their life */
    double grown_per_second; /* summed over those that grew */
} Group;

typedef struct ProcessLife ProcessLife;

/* Starts as {0}. */
typedef struct {
    Group items[MOST_GROUPS];
    size_t count;
    ProcessLife *lives;
    size_t life_count;
} Groups;

/* Takes in the members' values. `now` is the run's age. */
void groups_update(Groups *groups, const Tree *tree, double now);
/* For when the whole tree is restarted, which says nothing of any one group. */
void groups_forget_processes(Groups *groups);
/* The one whose processes each grow until they are replaced, or NULL. */
const Group *groups_find_recycled(const Groups *groups);
void groups_free(Groups *groups);
