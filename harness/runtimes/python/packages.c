#include "harness/runtimes/python/packages.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Debian's packages and old ones list only their top-level names. In a project's own folder, such
 * a list may be left from any earlier build. */
static bool python_owns(Packages *packages, const char *entry, const char *relative)
{
    if (!string_ends(entry, ".dist-info") && !string_ends(entry, ".egg-info"))
        return false;
    const char *record = packages_text_of(packages, entry, "/RECORD");
    if (*record)
        return packages_text_has(record, string_printf("\n%s,", relative));
    return strstr(entry, "-packages/") &&
           packages_text_has(packages_text_of(packages, entry, "/top_level.txt"),
                             string_printf("\n%.*s\n", (int)strcspn(relative, "/."), relative));
}

static char *rest_of_line(const char *line, const char *label)
{
    return string_clean(line + strlen(label), strcspn(line + strlen(label), "\r\n"));
}

static bool find_python_in(Packages *packages, const char *folder, const char *relative,
                           OsPackage *package)
{
    static const char NAME[] = "\nName: ", VERSION[] = "\nVersion: ";
    char *owner = packages_only_owner(packages, folder, relative, python_owns);
    if (!owner)
        return false;
    const char *about = packages_text_of(
        packages, owner, string_ends(owner, ".dist-info") ? "/METADATA" : "/PKG-INFO");
    const char *name = strstr(about, NAME), *version = strstr(about, VERSION);
    if (name && version)
        *package = (OsPackage){rest_of_line(name, NAME), rest_of_line(version, VERSION)};
    free(owner);
    return name && version;
}

bool python_find_package(Packages *packages, const char *path, OsPackage *package)
{
    return packages_search_upwards(packages, path, find_python_in, package);
}
