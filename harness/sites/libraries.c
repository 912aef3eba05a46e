#include "harness/sites/libraries.h"

#include <stdlib.h>
#include <string.h>

#include "base/record/versions.h"
#include "base/text.h"
#include "harness/sites/folding.h"
#include "harness/sites/packages.h"

static char *key_of(const Frame *frame)
{
    return string_printf("%llx %s", (unsigned long long)frame->offset,
                         frame->module ? frame->module : "");
}

void libraries_note_module(Libraries *libraries, const Frame *frame, const char *path)
{
    if (frame->language != LANGUAGE_NATIVE || !path ||
        folding_origin(&(ProbeFrame){TABLE_NATIVE, .module = path}) == ORIGIN_RUNTIME)
        return;
    char *key = key_of(frame);
    pairs_set(&libraries->paths, key, path);
    free(key);
}

void libraries_free(Libraries *libraries)
{
    pairs_free(&libraries->paths);
    *libraries = (Libraries){0};
}

/* The file that the frame's code was loaded from, or NULL. */
static const char *source_of(const Libraries *libraries, const Frame *frame)
{
    if (frame->language != LANGUAGE_NATIVE)
        return frame->language == LANGUAGE_JAVA ? frame->module : frame->file;
    char *key = key_of(frame);
    const char *path = pairs_get(&libraries->paths, key);
    free(key);
    return path;
}

static bool find(Packages *packages, Language language, const char *source, OsPackage *package)
{
    switch (language) {
    case LANGUAGE_NATIVE:
        return packages_find_native(packages, source, package);
    case LANGUAGE_PYTHON:
        return packages_find_python(packages, source, package);
    case LANGUAGE_JAVASCRIPT:
        return packages_find_node(packages, source, package);
    case LANGUAGE_JAVA:
        return packages_find_jar(source, package);
    default:
        return false;
    }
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
            const char *source = source_of(libraries, frame);
            if (!source || pairs_get(&asked, source))
                continue;
            pairs_set(&asked, source, "");
            OsPackage package = {0};
            if (find(&packages, frame->language, source, &package))
                add_version(&recording->environment, &added, package);
            free(package.name);
            free(package.version);
        }
    }
    pairs_free(&added);
    pairs_free(&asked);
    packages_free(&packages);
}
