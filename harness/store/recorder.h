/* Saves a run as it goes on, and keeps it in memory while the database refuses writes.
 *
 * Several threads fill in the run. They do so between recorder_edit and recorder_done, which is
 * never long: the database is written from a copy. */
#pragma once

#include "harness/store/store.h"
#include "os/thread.h"

typedef struct {
    Run *run;
    OsLock *lock;    /* of the run, and of the four fields after it */
    bool changed;    /* more than the samples needs saving */
    Samples pending; /* since the last try */
    /* The whole run, thinned to a bounded size: the harness must not grow as it watches. */
    Samples outline;
    double outline_spacing;

    Store *store;
    OsLock *store_lock; /* shared by all its users; also of the fields after it */
    Samples unsaved;
    int64_t saved; /* how many samples are in the database */
    size_t saved_series;
} Recorder;

void recorder_open(Recorder *recorder, Run *run, Store *store, OsLock *store_lock);
void recorder_close(Recorder *recorder);

Run *recorder_edit(Recorder *recorder);
/* `changed` is false if it was only read, or only got samples and their progress. */
void recorder_done(Recorder *recorder, bool changed);
/* While editing. `values` has one for each of the run's series. */
void recorder_add(Recorder *recorder, double second, double step, const double *values);

/* A copy of the run, with its outline as its samples. */
Run recorder_snapshot(Recorder *recorder);

/* These may wait for the database. On failure, nothing is dropped: call it again. */
bool recorder_save(Recorder *recorder, Error *error);
/* Replaces `samples` with all so far or, if the database cannot be read, the best that is left. */
void recorder_load_samples(Recorder *recorder, Samples *samples);
