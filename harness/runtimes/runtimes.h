/* What soak can do with each runtime. Its data is a row of RUNTIMES, in base/record/runtime.c; this
 * is its behaviour. Any part may be absent. */
#pragma once

#include "harness/tree/poller.h"

typedef struct {
    const char *check;     /* its name in `soak doctor` */
    const char *sees_into; /* for people */
    const char *file;      /* installed beside soak-guard */
    bool is_script;        /* it needs no native probe, and the rest of its folder goes with it */
} Probe;

typedef struct {
    Probe probe;
    const Poller *poller;
} RuntimeSupport;

extern const Poller JVM_POLLER;
extern const RuntimeSupport RUNTIME_SUPPORT[RUNTIME_COUNT];
