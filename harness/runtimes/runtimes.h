/* What soak can do with each runtime. Its data is a row of RUNTIMES, in base/record/runtime.c; this
 * is its behaviour. Any part may be absent. */
#pragma once

#include "harness/tree/poller.h"

#define TRACKER_FILE "soak-sites.so"
#define JVM_AGENT_FILE "soak-jvm.so"

typedef struct {
    const char *check;     /* its name in `soak doctor` */
    const char *sees_into; /* for people */
    const char *file;      /* installed beside soak-guard */
    bool is_script;        /* it needs no native probe, and the rest of its folder goes with it */
} Probe;

/* A running process that is to be entered. Paths are as it knows them. */
typedef struct {
    OsProcess process;
    const char *probes;     /* the folder that has them */
    const char *invitation; /* see harness/runtimes/probe/invitation.h */
    const char *outside;    /* that folder, as soak knows it */
    bool sites;
} Entrance;

/* Its functions run in a guard of their own, which finishes them even if soak is killed. */
typedef struct {
    const char *notice;  /* what will be done to the process, as the rest of a sentence */
    const char *forcing; /* a sentence on what reading its heap costs it, after a space; or "" */
    bool dumps;          /* its heap may get a snapshot */
    /* Returns NULL, or a clause that says why the process could not be entered. */
    const char *(*enter)(const Entrance *entrance);
    /* Puts back what was written. NULL if nothing was. */
    void (*leave)(const Entrance *entrance);
    void (*after_failure)(const Entrance *entrance); /* or NULL. Nobody waits for it */
} Attacher;

typedef struct {
    Probe probe;
    const Poller *poller;
    const Attacher *attacher;
} RuntimeSupport;

extern const Poller JVM_POLLER, GO_POLLER;
extern const Attacher PYTHON_ATTACHER, NODE_ATTACHER, JVM_ATTACHER, GO_ATTACHER;
extern const RuntimeSupport RUNTIME_SUPPORT[RUNTIME_COUNT];
