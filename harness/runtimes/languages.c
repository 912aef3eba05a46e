#include "harness/runtimes/languages.h"

#include "base/memory.h"

/* Its probe tells all that there is to know. */
static const LanguageKind PLAIN_LANGUAGE = {0};

static const LanguageKind *const LANGUAGES[LANGUAGE_COUNT] = {
    [LANGUAGE_NATIVE] = &NATIVE_LANGUAGE,
    [LANGUAGE_PYTHON] = &PYTHON_LANGUAGE,
    [LANGUAGE_JAVASCRIPT] = &JAVASCRIPT_LANGUAGE,
    [LANGUAGE_JAVA] = &JAVA_LANGUAGE,
    [LANGUAGE_LUA] = &PLAIN_LANGUAGE,
    [LANGUAGE_GO] = &GO_LANGUAGE,
};

const DumpKind *language_dump(Language language)
{
    return LANGUAGES[language]->dump;
}

Origin language_origin(const Frame *frame)
{
    const LanguageKind *kind = LANGUAGES[frame->language];
    const Origin origin = kind->origin ? kind->origin(frame) : frame->origin;
    return origin ? origin : ORIGIN_USER;
}

bool language_is_in_package(const Frame *frame, const char *name)
{
    const LanguageKind *kind = LANGUAGES[frame->language];
    return kind->is_in_package && kind->is_in_package(frame, name);
}

bool language_find_package(Packages *packages, Language language, const char *path,
                           OsPackage *package)
{
    const LanguageKind *kind = LANGUAGES[language];
    return kind->find_package && kind->find_package(packages, path, package);
}

void language_resolve(Resolver *resolver, const Frame *raw, Site *site)
{
    const LanguageKind *kind = LANGUAGES[raw->language];
    if (kind->resolve)
        kind->resolve(&resolver->caches[raw->language], raw, site);
    else
        APPEND(site->frames, site->frame_count, frame_copy(raw));
}

void resolver_free(Resolver *resolver)
{
    for (Language language = 0; language < LANGUAGE_COUNT; language++)
        if (resolver->caches[language])
            LANGUAGES[language]->free_cache(resolver->caches[language]);
    *resolver = (Resolver){0};
}
