/* How the tracker is started in a program that is already running. */
#pragma once

#define ENTERING_SYMBOL "soak_enter"

typedef enum { ENTERING_BEGUN = 1, ENTERING_OCCUPIED, ENTERING_FAILED } Entering;

/* On the main thread, which may have been stopped anywhere outside the C library. It only starts a
 * thread, which does the rest. See harness/runtimes/probe/invitation.h. */
Entering soak_enter(const char *invitation);
