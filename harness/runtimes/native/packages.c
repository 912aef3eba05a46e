#include "harness/runtimes/native/packages.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "harness/runtimes/node/packages.h"
#include "harness/runtimes/python/packages.h"
#include "os/file.h"

static bool conda_owns(Packages *packages, const char *entry, const char *relative)
{
    return string_ends(entry, ".json") && packages_text_has(packages_text_of(packages, entry, ""),
                                                            string_printf("\"%s\"", relative));
}

/* Each package has a file conda-meta/NAME-VERSION-BUILD.json, which lists its files. */
static bool find_conda_in(Packages *packages, const char *folder, const char *relative,
                          OsPackage *package)
{
    char *records = string_printf("%s/conda-meta", folder);
    char *owner = packages_only_owner(packages, records, relative, conda_owns);
    char *name = owner ? owner + strlen(records) + 1 : NULL;
    char *build = name ? strrchr(name, '-') : NULL;
    if (build)
        *build = '\0';
    const char *version = build ? strrchr(name, '-') : NULL;
    if (version)
        *package =
            (OsPackage){string_clean(name, (size_t)(version - name)), string_copy(version + 1)};
    free(owner);
    free(records);
    return version != NULL;
}

/* The system's packages keep their files' dates, so there it is the folder that shows an upgrade.
 */
static bool find_system(const Packages *packages, const char *path, OsPackage *package)
{
    char *folder = os_path_folder(path);
    const bool found = !packages_is_newer(packages, folder) && os_package_of(path, package);
    free(folder);
    return found;
}

bool native_find_package(Packages *packages, const char *path, OsPackage *package)
{
    char *real = *path == '/' ? os_package_real_path(path) : NULL;
    const bool found = real && !packages_is_newer(packages, real) &&
                       (python_find_package(packages, real, package) ||
                        node_find_package(packages, real, package) ||
                        packages_search_upwards(packages, real, find_conda_in, package) ||
                        find_system(packages, real, package) || os_package_by_name(real, package));
    free(real);
    return found;
}
