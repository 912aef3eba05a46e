/* Native frames. A probe gives return addresses, which are named here. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/runtimes/languages.h"
#include "harness/runtimes/native/origins.h"
#include "harness/runtimes/native/packages.h"
#include "harness/runtimes/native/rust.h"
#include "harness/runtimes/native/symbols.h"
#include "harness/runtimes/patterns.h"

/* As a Rust crate, or as a shared library: libxml2. */
static bool is_in_package(const Frame *frame, const char *name)
{
    char *crate = rust_crate_of(frame->file);
    const char *suffix = frame->module ? strstr(frame->module, ".so") : NULL;
    const bool found =
        (crate && patterns_match_package(name, crate, strlen(crate))) ||
        (suffix && patterns_match_package(name, frame->module, (size_t)(suffix - frame->module)));
    free(crate);
    return found;
}

static void resolve(void **cache, const Frame *raw, Site *site)
{
    if (raw->function) {
        APPEND(site->frames, site->frame_count, frame_copy(raw));
        return;
    }
    *cache = *cache ? *cache : symbols_open();
    symbols_add_frames(*cache, raw, site);
    /* `new` is C++'s name for malloc, so the site is its caller. */
    if (site->frame_count == 1 && site->frames[0].function &&
        string_starts(site->frames[0].function, "operator new"))
        site_drop_frames(site, 0, 1);
}

static void free_cache(void *cache)
{
    symbols_close(cache);
}

const LanguageKind NATIVE_LANGUAGE = {native_origin, is_in_package, native_find_package, resolve,
                                      free_cache};
