#include "harness/runtimes/packages.h"

#include <string.h>

#include "base/memory.h"
#include "os/file.h"

enum { MOST_TEXT_BYTES = 32 << 20 };

void packages_free(Packages *packages)
{
    pairs_free(&packages->texts);
}

bool packages_is_newer(const Packages *packages, const char *path)
{
    return (double)os_file_facts(path).written_nanoseconds / 1e9 > packages->loaded;
}

const char *packages_text_of(Packages *packages, const char *folder, const char *name)
{
    char *path = string_printf("%s%s", folder, name);
    if (!pairs_get(&packages->texts, path)) {
        OsHandle file = os_file_open(path);
        const size_t size = MIN_OF(os_file_facts(path).bytes, (uint64_t)MOST_TEXT_BYTES);
        char *text = memory_new(size + 2, 1);
        if (file != OS_NO_HANDLE && os_file_read_at(file, 0, text + 1, size))
            *text = '\n';
        os_close(&file);
        pairs_take(&packages->texts, path, text);
    }
    const char *text = pairs_get(&packages->texts, path);
    free(path);
    return text;
}

bool packages_text_has(const char *text, char *part)
{
    const bool found = strstr(text, part) != NULL;
    free(part);
    return found;
}

bool packages_search_upwards(Packages *packages, const char *path, PackageFinder *find,
                             OsPackage *package)
{
    char *folder = string_copy(path);
    bool found = false;
    for (char *slash; *path == '/' && !found && (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        found = find(packages, folder, path + (slash + 1 - folder), package);
    }
    free(folder);
    return found;
}

char *packages_only_owner(Packages *packages, const char *folder, const char *relative,
                          bool (*owns)(Packages *, const char *entry, const char *relative))
{
    Strings names = {0}, owners = {0};
    os_folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *entry = string_printf("%s/%s", folder, names.items[i]);
        if (owns(packages, entry, relative))
            strings_add(&owners, entry);
        free(entry);
    }
    char *owner = owners.count == 1 && !packages_is_newer(packages, owners.items[0])
                      ? string_copy(owners.items[0])
                      : NULL;
    strings_free(&owners);
    strings_free(&names);
    return owner;
}
