/* What is known of each language's frames. A language is one row of LANGUAGES, which its runtime's
 * folder defines in frames.c. */
#pragma once

#include "base/record/site.h"
#include "harness/runtimes/dump.h"
#include "harness/runtimes/packages.h"

/* Any of the functions may be absent. */
typedef struct {
    /* Whose code the frame is. It comes with the probe's own word on that, or ORIGIN_UNKNOWN. */
    Origin (*origin)(const Frame *frame);
    /* Whether it lies in the package that a user would call by this name. */
    bool (*is_in_package)(const Frame *frame, const char *name);
    /* The installed package that a file belongs to: the frame's module, or else its source file. */
    bool (*find_package)(Packages *packages, const char *path, OsPackage *package);
    /* Adds the frames that one of a probe's stands for, in place of a plain copy. `*cache` starts
     * as NULL, and is kept from call to call. */
    void (*resolve)(void **cache, const Frame *raw, Site *site);
    void (*free_cache)(void *cache);
    const DumpKind *dump;
} LanguageKind;

extern const LanguageKind NATIVE_LANGUAGE, PYTHON_LANGUAGE, JAVASCRIPT_LANGUAGE, JAVA_LANGUAGE,
    GO_LANGUAGE;

const DumpKind *language_dump(Language language); /* NULL if its heap cannot be dumped */
/* Never ORIGIN_UNKNOWN: code that no rule knows is the user's. */
Origin language_origin(const Frame *frame);
bool language_is_in_package(const Frame *frame, const char *name);
bool language_find_package(Packages *packages, Language language, const char *path,
                           OsPackage *package);

/* Starts as {0}. */
typedef struct {
    void *caches[LANGUAGE_COUNT];
} Resolver;

/* Adds the frames that `raw` stands for to the site, innermost first. */
void language_resolve(Resolver *resolver, const Frame *raw, Site *site);
void resolver_free(Resolver *resolver);
