/* Reads what installers wrote down, to find which package a file belongs to. It runs nothing. */
#pragma once

#include "base/pairs.h"
#include "os/package.h"

/* Starts as {.loaded = TIME}. */
typedef struct {
    double loaded; /* Unix time. What was installed later may not be what the program ran */
    Pairs texts;   /* the files that have been read, by path */
} Packages;

void packages_free(Packages *packages);

bool packages_is_newer(const Packages *packages, const char *path);
/* With a line break before it, so that each line starts alike. Empty if it cannot be read. */
const char *packages_text_of(Packages *packages, const char *folder, const char *name);
bool packages_text_has(const char *text, char *part); /* frees the part */

/* Looks in `folder` for the package of the file at `relative`. */
typedef bool PackageFinder(Packages *packages, const char *folder, const char *relative,
                           OsPackage *package);
/* Tries each folder above an absolute path, the nearest first. */
bool packages_search_upwards(Packages *packages, const char *path, PackageFinder *find,
                             OsPackage *package);
/* The path of the one entry of `folder` that owns the file, or NULL. An upgrade that went wrong
 * leaves two, and so does a namespace that several packages share. The caller frees it. */
char *packages_only_owner(Packages *packages, const char *folder, const char *relative,
                          bool (*owns)(Packages *, const char *entry, const char *relative));
