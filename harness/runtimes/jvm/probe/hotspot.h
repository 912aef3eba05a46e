/* What JVMTI does not offer. On another JVM, these make do without. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

void hotspot_find_flags(void);
void hotspot_collect_fully(void);
void hotspot_start(JNIEnv *jni, jthread thread);
bool hotspot_is_in_native(JNIEnv *jni); /* false if it cannot be told */
