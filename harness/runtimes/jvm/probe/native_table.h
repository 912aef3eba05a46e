/* Finds the C function behind a native method of the JVM, before JVMTI can name methods. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

/* NULL if the JVM's tables have no method with this name and signature. */
const void *native_table_find(const char *name, const char *signature);
