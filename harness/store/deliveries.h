/* What each destination still lacks of each run. */
#pragma once

#include "harness/store/store.h"

typedef struct {
    int64_t run;
    char *destination;          /* as in KIND=URL; it holds no credential */
    char *token_file, *ca_file; /* or NULL */
    int64_t next_tick;          /* the samples before this have been acknowledged */
    /* 0, or what was sent and not answered, so that it can be sent again unchanged: the end of a
     * batch of samples, or the first run of a report. */
    int64_t unanswered;
    bool done;
    bool refused; /* some of its points, for good; they count as acknowledged */
} Delivery;

typedef struct {
    Delivery *items;
    size_t count;
} Deliveries;

/* Inside a transaction. A run that is already pending for the destination keeps its progress. */
bool store_mark_pending(Store *store, const Delivery *delivery, Error *error);
/* Every run that this connection adds from now on is pending for these, from its first moment. */
void store_mark_new_runs_pending(Store *store, const Deliveries *patterns);
/* Makes all of a run pending again where points of it were refused: at one destination, or with
 * NULL at any. */
bool store_mark_refused_pending(Store *store, int64_t run, const char *destination, Error *error);
bool store_save_delivery(Store *store, const Delivery *delivery, Error *error);
/* Appends the later runs of the same name and variant that the destination has taken. */
bool store_list_later_taken(Store *store, const Delivery *delivery, RunIds *ids, Error *error);

typedef struct {
    int64_t run;          /* or 0 for all */
    const char *recorder; /* or NULL for all */
    bool with_done;
} DeliveryFilter;

/* Appends them, by destination and then in the order in which the runs began. */
bool store_list_deliveries(Store *store, DeliveryFilter filter, Deliveries *deliveries,
                           Error *error);
bool store_forget_destination(Store *store, const char *destination, Error *error);
void deliveries_free(Deliveries *deliveries);
