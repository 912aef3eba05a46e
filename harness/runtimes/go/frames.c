/* Go's frames. A function's name starts with its package's path, and a module's files lie in a
 * folder that has its version. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "harness/runtimes/languages.h"
#include "harness/runtimes/patterns.h"

/* The top folders of the standard library. A module's path starts with a domain, or is the user's.
 */
static const char STANDARD[] = " archive bufio bytes cmp compress container context crypto "
                               "database debug embed encoding errors"
                               " expvar flag fmt go hash html image index internal io iter log "
                               "maps math mime net os path plugin"
                               " reflect regexp runtime slices sort strconv strings sync syscall "
                               "testing text time type unicode"
                               " unique uuid vendor weak ";

static const OriginRule BY_FILE[] = {
    {ORIGIN_PACKAGE, {"*@v[0-9]*/*", "*/vendor/*", "/usr/share/gocode/*"}},
    {0},
};

/* How much of the name is the path, or its first part. */
static size_t top_length(const char *function)
{
    const size_t first = strcspn(function, "/([");
    return function[first] == '/' ? first : strcspn(function, ".:");
}

static Origin origin(const Frame *frame)
{
    if (!frame->function)
        return ORIGIN_RUNTIME;
    char *top = string_printf(" %.*s ", (int)top_length(frame->function), frame->function);
    const bool is_standard = strstr(STANDARD, top);
    free(top);
    return is_standard ? ORIGIN_RUNTIME : patterns_origin(BY_FILE, frame->file);
}

/* As any part of its path: gin for github.com/gin-gonic/gin. */
static bool is_in_package(const Frame *frame, const char *name)
{
    for (const char *at = frame->function; at && (at = strchr(at, '/')); at++)
        if (patterns_match_package(name, at + 1, strcspn(at + 1, "/.")))
            return true;
    return false;
}

const LanguageKind GO_LANGUAGE = {origin, is_in_package};
