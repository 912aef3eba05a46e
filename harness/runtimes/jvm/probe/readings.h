/* The agent's own thread, which decides when to collect and when to publish. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

void JNICALL readings_run(jvmtiEnv *jvmti, JNIEnv *jni, void *unused);
