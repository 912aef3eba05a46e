/* Has the JVM dump its heap when the harness asks. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

void snapshots_serve(JNIEnv *jni); /* in the agent's thread */
/* In the thread that ends the JVM, while the agent's thread goes on serving. */
void snapshots_wait_at_exit(void);
bool snapshots_are_ending(void); /* then no collection may be forced: ZGC would hang */
