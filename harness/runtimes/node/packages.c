#include "harness/runtimes/node/packages.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* The probe spells a path of Windows with forward slashes: C:/app/main.js. */
static bool is_absolute(const char *path)
{
    return *path == '/' || (isalpha((unsigned char)*path) && string_starts(path + 1, ":/"));
}

char *node_package_folder(const char *path)
{
    static const char *const STORES[] = {"/node_modules/", "/share/nodejs/"};
    const char *name = NULL;
    for (const char *at = path; *at; at++)
        for (size_t i = 0; i < COUNT_OF(STORES); i++)
            name = string_starts(at, STORES[i]) ? at + strlen(STORES[i]) : name;
    const char *end = name ? strchr(name, '/') : NULL;
    end = end && *name == '@' ? strchr(end + 1, '/') : end;
    return end && is_absolute(path) ? string_printf("%.*s", (int)(end - path), path) : NULL;
}

bool node_find_package(Packages *packages, const char *path, OsPackage *package)
{
    char *folder = node_package_folder(path);
    char *file = folder ? string_printf("%s/package.json", folder) : NULL;
    json_t *about = file && !packages_is_newer(packages, file)
                        ? json_loads(packages_text_of(packages, file, ""), 0, NULL)
                        : NULL;
    const char *name = json_string_value(json_object_get(about, "name"));
    const char *version = json_string_value(json_object_get(about, "version"));
    if (name && version)
        *package = (OsPackage){string_copy(name), string_copy(version)};
    json_decref(about);
    free(file);
    free(folder);
    return name && version;
}
