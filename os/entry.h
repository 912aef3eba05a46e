/* Reaching into a process that is running. All of it takes the right to debug that process. */
#pragma once

#include "base/text.h"
#include "os/process.h"
#include "os/signals.h"

/* A clause that names the missing permission, or NULL. */
const char *os_entry_obstacle(const OsProcess *process);
char *os_process_variable(const OsProcess *process, const char *name); /* as it started; or NULL */

/* Its memory. */

bool os_process_peek(OsPid pid, uint64_t address, void *bytes, size_t size);
/* `size` bytes from each address. What cannot be read is zero. */
void os_process_peek_each(OsPid pid, const uint64_t *addresses, size_t count, void *bytes,
                          size_t size);
bool os_process_poke(OsPid pid, uint64_t address, const void *bytes, size_t size);

/* Its files. */

typedef struct {
    char *path;          /* by which soak can open it; NULL if there is no such module */
    uint64_t start, end; /* in the process */
} OsModule;

/* The first with `part` in its path, or with NULL the program itself. The caller frees the path. */
OsModule os_process_module(const OsProcess *process, const char *part);
OsHandle os_module_open(const OsModule *module);
/* What is added to an address in its file, and the address of one of its symbols; 0 if it has none.
 */
uint64_t os_module_bias(const OsModule *module);
uint64_t os_module_symbol(const OsModule *module, const char *name);
/* A library of this name that it has loaded, and that has been deleted since: the path by which it
 * knows that. Else NULL. The caller frees it. */
char *os_process_deleted_library(const OsProcess *process, const char *name);

/* Its signals and its ports. */

/* False, with nothing sent, unless it has a handler for that signal. */
bool os_process_signal(const OsProcess *process, OsSignal signal);

bool os_process_awaits_events(const OsProcess *process); /* its main thread, at this moment */

typedef struct {
    uint16_t port;
    bool is_loopback;
    bool is_own; /* this process has the socket */
} OsListener;

/* All that listen for TCP over IPv4 in its network. The caller frees them. */
size_t os_process_listeners(const OsProcess *process, OsListener **listeners);
/* Connects to loopback in its network, which this thread joins for good. With the port 0, it only
 * tells whether it could. */
OsHandle os_process_dial(const OsProcess *process, uint16_t port);

/* Calling its functions. */

typedef struct OsCaller OsCaller;

/* Stops its main thread at a moment when that is in `safe` code or waits in the kernel, and so
 * holds no lock of the C library. Returns NULL with a clause in `obstacle` if it cannot. */
OsCaller *os_caller_stop(const OsProcess *process, const OsModule *safe, const char **obstacle);
uint64_t os_caller_text(OsCaller *caller, const char *text); /* its address there, until release */
uint64_t os_caller_call(OsCaller *caller, uint64_t function, uint64_t first, uint64_t second);
void os_caller_release(OsCaller *caller); /* the thread goes on as if nothing had happened */

/* A guard is soak's own program, started again out of reach of whatever ends soak. */

typedef struct {
    OsPid pid;
    OsHandle lifeline; /* its standard input, which ends when soak does */
    OsHandle word;     /* its standard output, which it closes once it has done its first job */
} OsGuard;

bool os_guard_start(OsGuard *guard, const Strings *arguments, Error *error);
void os_guard_dismiss(OsGuard *guard, double seconds); /* it is left to itself after that */
/* In the guard. */
void os_guard_begin(void);
void os_guard_report(void);
void os_guard_await_dismissal(void);
