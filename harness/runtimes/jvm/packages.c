#include "harness/runtimes/jvm/packages.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* The version starts at a number that a dot follows. A name with two such, as
 * log4j-1.2-api-2.20.0.jar has, could be read either way. */
bool jvm_find_package(Packages *packages, const char *path, OsPackage *package)
{
    (void)packages;
    const char *version = NULL;
    size_t count = 0;
    for (const char *dash = path; (dash = strchr(dash, '-')); dash++) {
        const size_t digits = strspn(dash + 1, "0123456789");
        if (digits && dash[1 + digits] == '.' && isdigit((unsigned char)dash[2 + digits])) {
            version = dash + 1;
            count++;
        }
    }
    if (count != 1 || !string_ends(path, ".jar"))
        return false;
    *package = (OsPackage){string_clean(path, (size_t)(version - 1 - path)),
                           string_clean(version, strlen(version) - strlen(".jar"))};
    return true;
}
