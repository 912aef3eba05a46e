/* Which package a jar is, by a name such as guava-33.0.0-jre.jar. */
#pragma once

#include "harness/runtimes/packages.h"

/* Fills in `package` only if it is sure. */
bool jvm_find_package(Packages *packages, const char *path, OsPackage *package);
