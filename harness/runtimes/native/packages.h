/* Which package a program or shared library is from: by Python, npm, conda, the system or its name.
 */
#pragma once

#include "harness/runtimes/packages.h"

/* Fills in `package` only if it is sure. */
bool native_find_package(Packages *packages, const char *path, OsPackage *package);
