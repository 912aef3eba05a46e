/* Java frames for what the tracker sees, which is native memory and threads. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

bool native_frames_listen(void); /* while the agent loads */
void native_frames_start(JNIEnv *jni, jthread thread);
void JNICALL native_frames_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                   void *address, void **replacement);
