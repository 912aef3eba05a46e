/* The collections that the agent forces, and the live heap after each. For the agent's thread. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

void forcing_start(void);
void forcing_stop(void);
bool forcing_is_on(void);
double forcing_seconds_until_due(void); /* 0 if it is due, and INFINITY while forcing is off */
/* It returns once the collection's finalizers have had their time. */
void forcing_collect(JNIEnv *jni);
