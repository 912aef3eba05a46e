/* One workload, from its start to its stored verdict. A session is up to seven threads, each of
 * which may wait for one kind of thing and holds up no other:
 *
 *   watch    limits and signals      waits for nothing
 *   meter    samples, restarts       any process, the GPU's driver
 *   output   copies it through       the reader
 *   log      follows --log           the disk
 *   starter  --ready, then the load  the network
 *   scribe   saves                   the database
 *   analyst  sites, --fail-fast      its own thinking
 *
 * Only the thread that opened a session calls these functions. */
#pragma once

#include "harness/supervise/analyst.h"
#include "harness/supervise/logfile.h"
#include "harness/supervise/meter.h"
#include "harness/supervise/scribe.h"
#include "harness/supervise/starter.h"
#include "harness/supervise/watch.h"

/* What the sessions of one batch share. */
typedef struct {
    Store *store;
    OsLock *store_lock;
    Console console;
    OsHandle bell; /* rung when a session has ended, and again when it is concluded */
} BatchContext;

typedef enum {
    THREAD_WATCH,
    THREAD_METER,
    THREAD_ANALYST,
    THREAD_SCRIBE,
    THREAD_STARTER,
    THREAD_COUNT
} SessionThread;

typedef struct {
    Task *task;
    BatchContext *shared;
    Recorder *recorder;
    OsPid pid;   /* of the command, or of the attached process that leads */
    char *found; /* the processes that a search found at the start, for people; or NULL */
    OsScratch scratch;
    OsContainer *container;
    Bounds bounds;
    Board board;
    Watch watch;
    Meter meter;
    Output output;
    Logfile log;
    Scribe scribe;
    Analyst analyst;
    Starter starter;
    OsThread *threads[THREAD_COUNT], *concluder;
    bool concluding;
    atomic_bool concluded;
} Session;

/* The recorder is open on the task's run, and outlives the session. NULL on failure. */
Session *session_open(Task *task, Recorder *recorder, BatchContext *shared, Error *error);
void session_close(Session *session);

/* Whether its processes are gone, and its `watch` may be read. */
bool session_has_ended(Session *session);
/* After that: passes on the rest of the output, and completes, judges and saves the record, in a
 * thread of its own. `interrupted` is for a workload that ended itself in answer to Ctrl-C. */
void session_conclude(Session *session, bool interrupted);
