/* Brings destinations up to date with what the database says that they lack. */
#pragma once

#include "harness/upload/http.h"

typedef struct {
    Store *store;
    Http http;
    bool live; /* the runs are still going, so a report of them all has to wait */
    size_t samples_sent, runs_sent;
} Uploader;

/* A destination that fails is left for later, and the others are still served. */
bool upload_deliver(Uploader *uploader, Deliveries *deliveries, Error *error);

/* A thread that delivers this process's runs while they go on, on a connection of its own. */
typedef struct Feed Feed;
Feed *feed_start(const char *db, double timeout_seconds);
/* Waits for a request that is under way. */
void feed_stop(Feed *feed);
