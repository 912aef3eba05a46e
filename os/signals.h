/* Requests that reach soak from outside, and that it passes on. */
#pragma once

#include "base/error.h"
#include "base/record/ending.h"
#include "os/stream.h"

typedef enum {
    OS_SIGNAL_NONE,
    OS_SIGNAL_INTERRUPT, /* Ctrl-C */
    OS_SIGNAL_QUIT,      /* Ctrl-\ */
    OS_SIGNAL_TERMINATE,
    OS_SIGNAL_HANG_UP,
    OS_SIGNAL_BROKEN_PIPE,
    OS_SIGNAL_USER_1,
    OS_SIGNAL_USER_2,
    OS_SIGNAL_COUNT
} OsSignal;

typedef struct {
    OsSignal signal;
    bool from_terminal; /* so every process in its foreground has it too */
    bool ignored;       /* whoever started soak asked that it, and its children, ignore this one */
} OsCaught;

/* From now on signals are queued, and do not end soak. The handle is ready while one waits. */
bool os_signals_catch(OsHandle *queue, Error *error);
bool os_signals_next(OsHandle queue, OsCaught *caught);
/* Signals end soak again, but a closed pipe or a full file only fails the write. */
void os_signals_release(OsHandle *queue);
void os_signals_ignore_broken_pipes(void);
/* Ends soak so that its parent sees why. */
void os_signals_end_by(OsSignal signal);

/* That ended it, or its child if it is a shell; on Windows, a crash's status. Else NAN. */
double os_exit_signal(Exit exit);
bool os_exit_is_crash(Exit exit);      /* it did something that the system forbids, or aborted */
bool os_exit_is_fault(Exit exit);      /* it crashed by a bad access to memory */
bool os_exit_was_asked_for(Exit exit); /* it ended because it was told to */
