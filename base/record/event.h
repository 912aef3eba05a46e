/* Things that soak itself saw during a run. Unlike a note or a phase, no workload can write one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What an event tells its reader. */
typedef enum { TOPIC_REMARK, TOPIC_WARNING, TOPIC_MISSING_SITES } EventTopic;

/* Each kind has its stored name and its topic. The comment names the fields that it fills in. */
/* clang-format off */
#define EACH_EVENT(X) \
    X(EVENT_NONE,              NULL,                REMARK) \
    /* second */ \
    X(EVENT_READY,             "ready",             REMARK) \
    /* A probe says that the program's opening imports went on until then. second */ \
    X(EVENT_STARTING,          "starting",          REMARK) \
    /* text: what the last check found */ \
    X(EVENT_NOT_READY,         "not-ready",         REMARK) \
    /* text: a required program that is not on the PATH */ \
    X(EVENT_MISSING_PROGRAM,   "missing",           REMARK) \
    /* The gap between two lives of a service. second, end_second; count: of restarts, or 0 */ \
    X(EVENT_OUTAGE,            "outage",            WARNING) \
    /* The service was still down at the end. second */ \
    X(EVENT_DOWN,              "down",              WARNING) \
    /* One of several attached processes ended for good. second, pid; text: its title */ \
    X(EVENT_PROCESS_LEFT,      "left",              WARNING) \
    /* An attached process or a daemon ended before the duration. planned_seconds */ \
    X(EVENT_ENDED_EARLY,       "ended-early",       WARNING) \
    /* The program ended, and its load had to be stopped. */ \
    X(EVENT_LOAD_OUTLASTED,    "load-outlasted",    REMARK) \
    /* soak itself did not run. second, end_second */ \
    X(EVENT_SUSPENDED,         "suspended",         WARNING) \
    /* Every process of the workload was stopped. second, end_second */ \
    X(EVENT_STOPPED,           "stopped",           WARNING) \
    /* A process in the background crashed while the rest ran on. signal */ \
    X(EVENT_ORPHAN_CRASHED,    "orphan-crashed",    WARNING) \
    /* text: a program; count: of those that crashed; share: of those that ended */ \
    X(EVENT_WORKERS_CRASHED,   "workers-crashed",   WARNING) \
    /* The same for those that exited with an error, or were killed */ \
    X(EVENT_WORKERS_FAILED,    "workers-failed",    WARNING) \
    /* A group's processes each grow until they are replaced. text, per_second, share */ \
    X(EVENT_RECYCLED,          "recycled",          WARNING) \
    /* The program failed with a message that it had run out of something. text: that message */ \
    X(EVENT_RAN_OUT,           "ran-out",           REMARK) \
    /* bytes; text: the cause */ \
    X(EVENT_OUTPUT_LOST,       "output-lost",       WARNING) \
    /* A pattern took too long, and was not tried again. second; text: the pattern */ \
    X(EVENT_PATTERN_DROPPED,   "pattern-dropped",   WARNING) \
    /* There was no room for a series. text: its name; count: 1 if it would have decided */ \
    X(EVENT_SERIES_DROPPED,    "series-dropped",    WARNING) \
    /* A number of a log climbs, and has no say. text: its name for --column */ \
    X(EVENT_SET_ASIDE,         "set-aside",         REMARK) \
    /* text: a clause that says what else a log leaves in doubt, and the remedy */ \
    X(EVENT_LOG_DOUBT,         "log-doubt",         REMARK) \
    /* text: what has gained most; count or bytes; second: since when; share: of all gains */ \
    X(EVENT_MORE_DESCRIPTORS,  "more-descriptors",  REMARK) \
    X(EVENT_MORE_THREADS,      "more-threads",      REMARK) \
    X(EVENT_MORE_MAPPINGS,     "more-mappings",     REMARK) \
    X(EVENT_STRAY_MEMORY,      "stray-memory",      WARNING) \
    /* count: of forced collections; pause_seconds: in all */ \
    X(EVENT_FORCED,            "forced",            REMARK) \
    /* pause_seconds: of the collection after which no more were forced */ \
    X(EVENT_FORCING_STOPPED,   "forcing-stopped",   WARNING) \
    /* pid; text: the probe's reason */ \
    X(EVENT_PROBE_OFF,         "probe-off",         WARNING) \
    /* count: of snapshots of one heap; pause_seconds: in all */ \
    X(EVENT_SNAPSHOTS,         "snapshots",         REMARK) \
    X(EVENT_SNAPSHOT_AT_EXIT,  "snapshot-at-exit",  REMARK) \
    /* pid; text: a clause that says why there is none, and the remedy */ \
    X(EVENT_NO_SNAPSHOT,       "no-snapshot",       WARNING) \
    /* text: a sentence that says why there can be no sites */ \
    X(EVENT_NO_SITES,          "sites",             MISSING_SITES) \
    X(EVENT_NO_PROBE,          "no-probe",          MISSING_SITES) \
    X(EVENT_TABLE_FULL,        "table-full",        MISSING_SITES) \
    X(EVENT_FEW_SITE_READINGS, "few-site-readings", REMARK)
/* clang-format on */

#define EVENT_ID(id, ...) id,
typedef enum { EACH_EVENT(EVENT_ID) EVENT_KINDS } EventKind;

extern const char *const EVENT_NAMES[EVENT_KINDS];
extern const EventTopic EVENT_TOPICS[EVENT_KINDS];

typedef struct {
    EventKind kind;
    union {
        double number; /* any of the others, as the database holds it */
        double count, bytes, per_second, planned_seconds, pid, signal;
    };
    char *text; /* or NULL */
    union {
        double second, pause_seconds;
    };
    double end_second, share;
} Event;

/* In the order in which they were added. Starts as {0}, and owns its events' text. */
typedef struct {
    Event *items;
    size_t count;
} Events;

void events_add(Events *events, Event event); /* copies its text */
/* For a running total: it takes the place of the first event of its kind, if there is one. */
void events_update(Events *events, Event event);
void events_remove(Events *events, EventKind kind);
void events_free(Events *events);

/* How much of the time from `from` to `to` the events of this kind cover. */
double events_seconds(const Events *events, EventKind kind, double from, double to);

/* The next of this kind after `previous`, or with NULL the first. NULL if there is none. */
const Event *events_next(const Events *events, EventKind kind, const Event *previous);

#define FOR_EACH_EVENT(event, events, kind)                                                        \
    for (const Event *event = NULL; (event = events_next(events, kind, event));)
