/* Reads a runtime's heap from outside its process, with nothing loaded into it. */
#pragma once

#include "os/process.h"

/* A heap as it is read from outside its process. Each figure is NAN if it is not known. */
typedef struct {
    double size_bytes, class_bytes, limit_bytes;
    double live_bytes;     /* as of the latest collection that gave it */
    bool has_collected;    /* since the poll before, so `live_bytes` is new */
    double forced_seconds; /* the pause, if this poll forced a collection; else 0 */
    const char *trouble;   /* why it gives no live heap: a clause; or NULL */
    double goroutines;
} PolledHeap;

typedef enum { FORCE_NEVER, FORCE_WHEN_DUE, FORCE_SOON } Forcing;

typedef struct {
    const char
        *tables; /* under --heap or --sites, the folder in which it may write one; borrowed */
    bool sites, is_attached;
} PollerOptions;

typedef struct {
    /* NULL if it cannot be read, or not yet. */
    void *(*open)(const OsProcess *process, const PollerOptions *options);
    /* `age` is how long the process has been watched. False if there is no reading, though `heap`
     * may then have the trouble. */
    bool (*read)(void *poller, const OsProcess *process, double age, Forcing forcing,
                 PolledHeap *heap);
    void (*close)(void *poller);
} Poller;
