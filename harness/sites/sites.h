/* Follows the probes' tables as a run goes on, and tells in the end which sites grow. */
#pragma once

#include "base/record/run.h"
#include "harness/sites/growth.h"
#include "harness/sites/libraries.h"
#include "harness/tree/tree.h"

/* What the tables' headers have told, of all the processes so far. */
typedef struct {
    bool has_seen_table, has_dropped;
    double forced_count, forced_seconds, stopping_pause_seconds;
    char *trouble; /* the first reason that any probe gave for being off */
    OsPid troubled;
} ProbeNews;

/* Starts as {0}, which follows nothing. */
typedef struct {
    char *folder;    /* of the tables */
    bool lists_all;  /* --sites; without it, only memory that piles up between forced collections */
    bool is_unasked; /* no flag was given, so a program with no probe is no news */
    bool is_exact;   /* a function's run, which needs few rows */
    bool came_late;  /* the program was running, and what it frees of its older memory is unseen */
    Strings own;     /* --own */
    TrendLimits limits;      /* those of private memory */
    SiteHistory **histories; /* of the living processes, and of dead ones in which something grew */
    size_t count;
    double last_read, next_read;
    ProbeNews news;      /* of the tables that are gone */
    OsPid frees_unseen;  /* a process whose site was last left out for that reason, or 0 */
    Libraries libraries; /* of the sites that were last found */
} SiteTracker;

void sites_close(SiteTracker *tracker);
/* Adds a row to the history of each of these processes. */
void sites_read(SiteTracker *tracker, const Roster *roster, double second, double step);
/* The same, even if the next reading is not due yet. */
void sites_read_now(SiteTracker *tracker, const Roster *roster, double second, double step);
/* Whether a site of this table would grow if the process's memory proved to. */
bool sites_may_grow(const SiteTracker *tracker, const SiteHistory *history);
/* Removes the tables of processes that have ended, or at the end of the run all of them. */
void sites_sweep(SiteTracker *tracker, bool is_over);

/* conclude.c */

Sites sites_find(SiteTracker *tracker, const GrowingSeries *growing);
/* Once the run is analysed: records what the probes had to say, and their libraries' versions. */
void sites_conclude(const SiteTracker *tracker, const Analysis *analysis, Recording *recording);
