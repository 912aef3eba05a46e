/* Brings destinations up to date with what the database says that they lack. */
#pragma once

#include "harness/upload/http.h"

/* What one destination has said that outlasts a request. */
typedef struct {
    char *destination;
    double quiet_until; /* by os_seconds: it asked for nothing to be sent before then */
    RunIds refused;     /* the runs of which it refused points for good, and the first reason */
    Error refusal;
} Peer;

typedef struct {
    Peer *items;
    size_t count;
} Peers;

typedef struct {
    Store *store;
    Http http;
    bool live;           /* the runs are still going, so a report of them all has to wait */
    bool sends_outdated; /* even where that replaces a later run */
    Peers peers;
    size_t samples_sent, runs_sent;
    size_t runs_without_news; /* settled with no request, since there was nothing to say of them */
    size_t runs_waiting;      /* for their end, or their suite's */
    size_t runs_unasked;      /* pending, but not among those asked for */
} Uploader;

/* A destination that fails is left for later, and the others are still served. Points that are
 * refused for good stop nothing: they are in the error, unless the uploader is live. */
bool upload_deliver(Uploader *uploader, Deliveries *deliveries, Error *error);
void upload_close(Uploader *uploader); /* all but its store */

/* A thread that delivers this process's runs while they go on, on a connection of its own. */
typedef struct Feed Feed;
Feed *feed_start(const char *db, double timeout_seconds);
/* Waits for a request that is under way. Pass the peers on to the uploader that sends the rest. */
Peers feed_stop(Feed *feed);
