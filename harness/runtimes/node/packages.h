/* Which installed npm package a file belongs to. */
#pragma once

#include "harness/runtimes/packages.h"

/* Fills in `package` only if it is sure. */
bool node_find_package(Packages *packages, const char *path, OsPackage *package);
/* The folder of the innermost package that has this file, or NULL. The caller frees it. */
char *node_package_folder(const char *path);
