/* A class's name, as Java source has it. */
#pragma once

#include "harness/runtimes/jvm/probe/agent.h"

enum { LONGEST_CLASS = 512 };

/* From [Ljava/lang/String; to java.lang.String[]. A hidden class, such as a lambda's, has an
 * address after a dot, which is left out. Returns whether the class is hidden. */
bool class_name_read(jclass class, char name[LONGEST_CLASS]);
