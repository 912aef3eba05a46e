/* Which heaps get snapshots, whether there is room for them, and the holders that they show. */
#pragma once

#include "harness/sites/sites.h"
#include "harness/snapshots/exchange.h"

/* The snapshots of one table's heap. */
typedef struct {
    uint64_t table; /* its file's id */
    Language language;
    SnapshotFiles files[MOST_SNAPSHOTS];
    size_t count;
    HeapMap *map; /* once they are read */
} SnapshotSet;

/* Starts as {0}. */
typedef struct {
    SnapshotSet *sets;
    size_t count;
    Strings wanted; /* the tables whose processes will wait before they exit */
    Events events;
    double used_bytes; /* of the room, by the snapshots so far */
} Snapshots;

/* The state of the run in which snapshots are taken. */
typedef struct {
    double began;      /* as os_seconds gave it */
    double room_bytes; /* how much more memory the workload may take */
    double per_second; /* of the growth */
    bool is_working;   /* it is still at work, so later snapshots would differ */
    bool is_exact;     /* a function, beside which nothing else allocates */
    bool is_in_doubt;  /* its sites add up to far more than its growth */
    bool is_attached;  /* it will go on after the run, and must hardly notice */
    bool (*is_called_off)(void *argument);
    void *argument;
} SnapshotContext;

/* Has each process that may prove to leak wait before it exits; with `all`, every one. */
void snapshots_want(Snapshots *snapshots, const SiteTracker *sites, bool all);
/* The table of a process that is waiting at its exit, or NULL. */
const SiteHistory *snapshots_find_ending(const Snapshots *snapshots, const SiteTracker *sites);
void snapshots_dismiss(Snapshots *snapshots, const char *table); /* with NULL, all of them */

bool snapshots_would_explain(const Analysis *analysis);
/* Takes snapshots of the heaps that the analysis points to; with `only`, in that process alone. */
void snapshots_take(Snapshots *snapshots, const SiteTracker *sites, const Analysis *analysis,
                    const SnapshotContext *context, const SiteHistory *only);

/* Once the workload has ended: reads the dumps, and lets go of them. */
void snapshots_read(Snapshots *snapshots);
Holders snapshots_find_holders(Snapshots *snapshots, const SiteTracker *sites,
                               const HolderQuestion *question);
/* Adds an event if a process was asked to wait for a snapshot, and none was ever tried. */
void snapshots_explain_absence(const Snapshots *snapshots, Events *events);
void snapshots_close(Snapshots *snapshots);
