/* Which earlier runs count for a run, by its branch. A track is the history of one branch or pull
 * request. Add one scenario's runs in the order of time. Pure: no I/O. */
#pragma once

#include "harness/history/window.h"

/* Starts as {.default_branches = ...}. It borrows those, and its runs. */
typedef struct {
    const Strings *default_branches;
    struct Track *items; /* one for each branch, and for each pull request */
    size_t count;
} Tracks;

/* Sets `borrowed_from` to the branch whose history stands in for the run's own, or to NULL. */
Window tracks_window(const Tracks *tracks, const Run *run, const char **borrowed_from);
void tracks_add(Tracks *tracks, const Run *run, const Standing *standing);
/* Whether a branch that was still worse after a Unix time is compared with this run. */
bool tracks_depend_on(const Tracks *tracks, const Run *run, double after);
void tracks_clear(Tracks *tracks);
