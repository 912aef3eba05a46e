/* Keeps up with what soak is attached to, as its processes end and are replaced. It signals none.
 *
 * Each process that is found at the start, and has no parent among the others, has a slot. When it
 * ends, the slot waits for another process of the same program: that is a restart. The program
 * whose processes hold most memory leads, and the service is down while all its slots are empty.
 * Times are the run's age in seconds. */
#pragma once

#include "harness/supervise/finder.h"
#include "harness/supervise/outages.h"

typedef struct {
    OsProcess process;
    char *program, *title;
    OsHandle end;
    double left_at; /* NAN while it is taken */
    Exit exit;      /* of the process that left it */
} ServiceSlot;

typedef struct Newcomer Newcomer;

/* Starts as {0}, which follows nothing. */
typedef struct {
    Finder finder;
    ServiceSlot *slots; /* the first leads */
    size_t slot_count;
    Newcomer *newcomers;
    size_t newcomer_count;
    Outages outages;
    double next_search;
    double recorded_restarts;
    bool has_news; /* for the record */
} Follower;

/* Gives the processes that it found. Close it, and free them, either way. */
bool follower_open(Follower *follower, const Attachment *attachment, Roster *found, Error *error);
void follower_close(Follower *follower);

/* One --pid has nothing to be followed: the run ends with its tree. */
bool follower_is_active(const Follower *follower);
/* Whether it looks for successors. A --pid has none. */
bool follower_searches(const Follower *follower);
/* Since when; NAN while it is up. */
double follower_down_since(const Follower *follower);

/* Notes which processes have left their slots. It is cheap. */
void follower_check(Follower *follower, double now);
/* Also searches, if that is due, and adds to the tree. Tells whether it added any. */
bool follower_update(Follower *follower, Tree *tree, double now);

/* Just before a sample of this time is added to the run. Tells whether it changed the run. */
bool follower_record(Follower *follower, Recording *recording, double second);
/* Once the run has its ending, which this may make a failure. */
void follower_conclude(Follower *follower, const Tree *tree, const Secrets *secrets,
                       Recording *recording);
