/* Python's frames. Their file tells whose code they are. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/runtimes/languages.h"
#include "harness/runtimes/patterns.h"
#include "harness/runtimes/python/packages.h"

static const OriginRule BY_FILE[] = {
    /* A script in bin/ only starts an installed program. */
    {ORIGIN_PACKAGE, {"*/site-packages/*", "*/dist-packages/*", "*/bin/*[!.]??"}},
    {ORIGIN_RUNTIME, {"", "<frozen *", "*/lib/python3*", "*/lib64/python3*", "*/call/call.py"}},
    {0},
};

static Origin origin(const Frame *frame)
{
    return frame->origin ? frame->origin : patterns_origin(BY_FILE, frame->file);
}

/* What follows the innermost folder that packages are imported from, or NULL. */
static const char *imported_part(const char *file)
{
    static const char *const ROOTS[] = {"/site-packages/", "/dist-packages/", "/python3."};
    const char *slash = NULL;
    for (const char *at = file; at && *at; at++)
        for (size_t i = 0; i < COUNT_OF(ROOTS); i++)
            slash = string_starts(at, ROOTS[i]) ? strchr(at + 1, '/') : slash;
    return slash ? slash + 1 : NULL;
}

/* By the name that imports it: keras, or keras.src.layers. */
static bool is_in_package(const Frame *frame, const char *name)
{
    char *module = string_copy(imported_part(frame->file));
    bool found = false;
    for (char *end = module; end && !found && (end = strpbrk(end, "/.")); *end++ = '.')
        found = patterns_match_package(name, module, (size_t)(end - module));
    free(module);
    return found;
}

const LanguageKind PYTHON_LANGUAGE = {origin, is_in_package, python_find_package,
                                      .dump = &PYTHON_DUMP};
