#include "harness/sites/libraries.h"

#include <stdlib.h>

#include "base/record/versions.h"
#include "base/text.h"
#include "harness/runtimes/languages.h"

/* The file that a package's or the user's code was loaded from, or NULL. */
static const char *source_of(const Frame *frame)
{
    const char *source = frame->module_path ? frame->module_path : frame->file;
    return frame->origin == ORIGIN_RUNTIME ? NULL : source;
}

/* A program may have loaded two versions of one package. */
static void add_version(Pairs *environment, Pairs *added, OsPackage package)
{
    char *key = string_printf(VERSION_OF_LIBRARY "%.100s", package.name);
    char *both = string_printf("%s %s", key, package.version);
    const char *known = pairs_get(environment, key);
    if (!pairs_get(added, both))
        pairs_take(
            environment, key,
            string_printf("%s%s%.100s", known ? known : "", known ? " and " : "", package.version));
    pairs_set(added, both, "");
    free(both);
    free(key);
}

void libraries_add_versions(const Libraries *libraries, const Sites *sites, Recording *recording)
{
    Packages packages = {.loaded = recording->started + libraries->loaded_second};
    Pairs asked = {0}, added = {0};
    for (const Site *site = sites->items; site < sites->items + sites->count; site++) {
        for (const Frame *frame = site->frames; frame < site->frames + site->frame_count; frame++) {
            const char *source = source_of(frame);
            if (!source || pairs_get(&asked, source))
                continue;
            pairs_set(&asked, source, "");
            OsPackage package = {0};
            if (language_find_package(&packages, frame->language, source, &package))
                add_version(&recording->environment, &added, package);
            free(package.name);
            free(package.version);
        }
    }
    pairs_free(&added);
    pairs_free(&asked);
    packages_free(&packages);
}
