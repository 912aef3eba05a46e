/* The harness's side of the exchange in harness/runtimes/probe/snapshot.h, with one table's probe.
 */
#pragma once

#include "harness/runtimes/dump.h"
#include "os/process.h"

/* One snapshot. Its files have lost their names, so they go when they are closed, or soak dies. */
typedef struct {
    OsHandle dump, samples;
    double second, pause_seconds;
    OsPid attached; /* its process, if soak did not start that; else 0 */
} SnapshotFiles;

typedef struct {
    const char *table; /* its path */
    OsPid pid;
    bool needs_waking;
    bool (*is_called_off)(void *argument);
    void *argument;
} SnapshotRequest;

void exchange_set_wanted(const char *table, bool is_wanted);
bool exchange_is_ending(const char *table);
/* Waits for the answer. Returns NULL, or a clause that says what went wrong, which the caller
 * frees. `second` is counted from `began`, as os_seconds gives that. */
char *exchange_take(const SnapshotRequest *request, double began, SnapshotFiles *files);
/* Adds the snapshot to the map. False if the dump is not whole. */
bool exchange_read(const SnapshotFiles *files, const DumpKind *kind, HeapMap *map);
void exchange_close(SnapshotFiles *files);
