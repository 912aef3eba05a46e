/* The calling thread's Java frames. It must be in native code. No Java code is run. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

/* Writes their names to the agent's table, and returns how many frames it gave. */
uint16_t frames_capture(JNIEnv *jni, TableFrame frames[TABLE_MOST_FRAMES]);
uint32_t frames_name_class(jclass class);
ProbeFrame frames_read(TableFrame frame); /* its texts last for good */
void frames_forget(void);                 /* for a new table, under the agent's lock */
