/* Gets the agent into a JVM that the JDK's own launcher starts, as an argument. JAVA_TOOL_OPTIONS
 * would make the JVM print a line, and would reach JVMs that cannot load the agent. */
#pragma once

#include <stdbool.h>

bool java_is_running(void);
