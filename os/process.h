/* Another process, seen from outside. */
#pragma once

#include "base/record/ending.h"
#include "base/record/runtime.h"
#include "base/record/series.h"
#include "os/stream.h"

typedef int32_t OsPid;

typedef struct {
    OsPid pid, parent;
    OsPid reader;     /* a live thread: the pid itself, unless the main thread has exited */
    uint64_t started; /* with the pid, its identity */
    uint64_t image;   /* changes when it calls exec; 0 if the system does not tell */
    uint32_t threads;
    double cpu_seconds; /* with that of the children that it has reaped */
    bool zombie;
    bool stopped; /* by a signal or a debugger */
    bool forked;  /* it has not called exec, so it may share private pages */
} OsProcess;

typedef void OsPidVisitor(OsPid pid, void *context);

/* Whether the system takes pages from a process as it likes, and counts them nowhere but in commit.
 * There, commit is what a process holds. */
bool os_trims_processes(void);
/* Some systems answer from a list that is a few milliseconds old. This drops it. */
void os_processes_forget(void);

/* Whatever the process is doing, these answer at once. */

bool os_process_find(OsPid pid, OsProcess *process); /* false if it is gone */
char *os_process_name(OsPid pid); /* its program's, perhaps cut short; the caller frees it */
bool os_lists_children(void);     /* whether the next function works */
void os_process_each_child(const OsProcess *process, OsPidVisitor *visit, void *context);
void os_each_process(OsPidVisitor *visit, void *context);
/* The cheapest read there is. Where processes are trimmed, it gives commit. */
double os_process_resident_bytes(const OsProcess *process);
/* Whether the system hides its command line and its exit from this user. */
bool os_process_is_hidden(OsPid pid);
/* Fills in rss, commit and threads; and private and shared as if it shared no page. */
bool os_process_read_counters(const OsProcess *process, double values[SERIES_COUNT]);
/* Between vfork and exec, a child shows all of its parent's memory as its own. */
bool os_process_borrows_memory(const OsProcess *process);

/* These may wait for the process, and may make it wait. */

/* Its part of the pages that it has, each divided among its users. */
typedef struct {
    double private_bytes, shared_bytes;
    double lazy_bytes;     /* given back, and not yet taken; left out of the others */
    double resident_bytes; /* with files; some systems know only this one */
} OsPageShare;

OsPageShare os_process_page_share(const OsProcess *process); /* about 8 ms a GiB */
double os_process_count_descriptors(const OsProcess *process);
double os_process_descriptor_limit(const OsProcess *process);
double os_process_count_mappings(const OsProcess *process);
bool os_process_uses_cuda(const OsProcess *process);

/* Open files stay what the process loaded, whatever is installed later. Either may be OS_NO_HANDLE.
 */
typedef struct {
    Runtime kind;        /* if it is unknown, there are no files, so this may start as {0} */
    OsHandle file, libc; /* the runtime's library or program, and the C library */
} OsRuntime;

OsRuntime os_process_runtime(const OsProcess *process); /* by the files that it has loaded */
void os_runtime_close(OsRuntime *runtime);

/* Opens the file in which a JVM publishes its counters, or gives OS_NO_HANDLE. */
OsHandle os_process_open_jvm_counters(const OsProcess *process);
/* Its words with spaces between them, or "" if it has none. The caller frees it. */
char *os_process_command_line(OsPid pid);
/* The program's name, and its script's if it has one. The caller frees it. */
char *os_process_title(OsPid pid);

/* Sends a signal that a process ignores, unless it has a handler for that. */
void os_process_wake(OsPid pid);

/* For a process that is not soak's child: ready once it has ended. May be OS_NO_HANDLE. */
OsHandle os_process_watch(OsPid pid);
/* How it ended. Both parts are NAN if the system does not tell. */
Exit os_process_exit(OsPid pid, OsHandle watch);
