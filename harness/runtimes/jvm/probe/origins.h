/* Whether a class is the user's code, a library's or the JDK's. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

enum { LONGEST_LOCATION = 1024 };

void origins_start(JNIEnv *jni);
/* `name` has dots. Also gives the jar that it came from, or "". */
TableOrigin origins_find(JNIEnv *jni, jclass class, const char *name, char jar[LONGEST_LOCATION]);
