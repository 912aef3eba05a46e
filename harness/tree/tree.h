/* The processes under a root. An orphan stays a member; a reused pid does not. */
#pragma once

#include "os/process.h"

typedef struct {
    OsProcess process;
    bool measured;
    double first_seen;                    /* the run's age then */
    double values[SERIES_COUNT];          /* its part of the latest sample */
    double marks[2][SERIES_COUNT];        /* and of two earlier ones, the older first */
    double others_private, others_shared; /* their part of its pages, at the last exact read */
    double bounded_bytes;                 /* what it counts towards the ceiling */
} Member;

typedef struct {
    Member *members; /* the root is first, while it lives */
    size_t count;
    OsPid guard;         /* a root that is not part of the workload, or 0 */
    uint64_t departures; /* how many members have ended */
    uint64_t changes;    /* how many refreshes have found one */
    bool lists_children;
} Tree;

Tree tree_empty(void); /* it gets its roots from tree_adopt */
bool tree_open(Tree *tree, OsPid root, bool root_is_guard);
void tree_close(Tree *tree);
/* Brings the members and their `process` up to date. Tells whether any came or went. */
bool tree_refresh(Tree *tree);
size_t tree_index(const Tree *tree, OsPid pid); /* the count, if it is no member */
bool tree_has(const Tree *tree, OsPid pid);

bool tree_is_stopped(const Tree *tree); /* each of its processes that has no child */

/* What to multiply a cost by, from 1 up. Reads of a large tree are many, so each kind gets less
 * time. */
double tree_crowding(const Tree *tree);

static inline bool tree_is_workload(const Tree *tree, const Member *member)
{
    return member->process.pid != tree->guard && !member->process.zombie;
}

/* The workload's living processes, as one thread passes them to another. Starts as {0}. */
typedef struct {
    OsProcess *items;
    size_t count;
} Roster;

Roster tree_roster(const Tree *tree);
/* Adds those that it lacks: an orphan cannot be found from the root. */
void tree_adopt(Tree *tree, const Roster *roster);
Roster roster_copy(const Roster *roster);
bool roster_has(const Roster *roster, OsPid pid);
void roster_free(Roster *roster);
