/* soak-jvm.so, a JVMTI agent: it reads a JVM's live heap, and samples the objects in it.
 *
 * This is the state that its parts share. load.c starts them.
 *
 * The one lock is never held across a call into the JVM, where a thread may be stopped for as long
 * as a collector or a debugger likes. */
#pragma once

#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "harness/runtimes/probe/guest.h"
#include "harness/runtimes/probe/invitation.h"
#include "harness/runtimes/probe/writer.h"

typedef struct {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    void *library;          /* the JVM's own, for dlsym */
    const Tracker *tracker; /* or NULL */
    bool sites, heap;
    atomic_bool has_ended;
    Invitation invitation; /* its pid is 0 unless the agent has entered a running JVM */
    atomic_bool is_visiting;
    atomic_uint pauses; /* for collections of any kind */
} Agent;

extern Agent agent;

#define JVMTI(function, ...)                                                                       \
    ((*agent.jvmti)->function(agent.jvmti, __VA_ARGS__) == JVMTI_ERROR_NONE)

Writer *agent_lock(void);
void agent_unlock(void);
void agent_trouble(const char *clause);
bool agent_listen(jvmtiEvent event);
double agent_seconds(void);
void agent_sleep(double seconds);
