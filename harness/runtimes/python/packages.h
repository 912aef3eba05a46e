/* Which installed Python package a file belongs to. */
#pragma once

#include "harness/runtimes/packages.h"

/* Fills in `package` only if it is sure. */
bool python_find_package(Packages *packages, const char *path, OsPackage *package);
