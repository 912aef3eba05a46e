/* JavaScript's frames. Their file tells whose code they are. */
#include <stdlib.h>

#include "harness/runtimes/languages.h"
#include "harness/runtimes/node/packages.h"
#include "harness/runtimes/patterns.h"
#include "os/file.h"

static const OriginRule BY_FILE[] = {
    {ORIGIN_PACKAGE, {"*/node_modules/*", "*/share/nodejs/*"}},
    {ORIGIN_RUNTIME, {"", "node:*", "*/node/call.cjs"}},
    {0},
};

static Origin origin(const Frame *frame)
{
    return frame->origin ? frame->origin : patterns_origin(BY_FILE, frame->file);
}

/* A name with a scope has a slash, and so is matched as a path. */
static bool is_in_package(const Frame *frame, const char *name)
{
    char *folder = frame->file ? node_package_folder(frame->file) : NULL;
    const bool found = folder && os_name_matches(name, os_path_name(folder));
    free(folder);
    return found;
}

const LanguageKind JAVASCRIPT_LANGUAGE = {origin, is_in_package, node_find_package,
                                          .dump = &JAVASCRIPT_DUMP};
