/* The signals that reach soak while workloads run, and what each means for them. */
#pragma once

#include "harness/supervise/session.h"

typedef struct {
    OsHandle queue;   /* ready when a signal has come */
    OsSignal signal;  /* the one that soak will end by, if any */
    int presses;      /* of Ctrl-C, which the workload has yet to answer */
    double forget_at; /* a workload that outlives this time has handled the presses */
} Interrupts;

bool interrupts_open(Interrupts *interrupts, Error *error);
void interrupts_close(Interrupts *interrupts);
void interrupts_handle(Interrupts *interrupts, Session *const *sessions, size_t count);
/* Whether a session that has ended did so because of Ctrl-C. If so, soak will end by it too. */
bool interrupts_claim(Interrupts *interrupts, const Session *session);
