/* Finds a Python that the program has opened with dlopen. Before Python makes its first object, it
 * asks setlocale for the character set. That moment is early enough for the probe to see every
 * arena, and it is outside malloc and the loader, so symbols can be looked up. */
#include <dlfcn.h>
#include <locale.h>
#include <string.h>

#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/python/probe/python.h"

static __typeof__(setlocale) *_Atomic real_setlocale;

/* A look-up takes the loader's lock and clears dlerror, so it is done before the program runs. */
__attribute__((constructor)) static void find_setlocale(void)
{
    real_setlocale = dlsym(RTLD_NEXT, "setlocale");
}

/* The name spares every other library a call to the loader. */
static void examine(const void *caller)
{
    Module module;
    if (!modules_find(caller, &module) || !strstr(basename(module.path), "python"))
        return;
    void *library = dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        python_start_in(library);
    dlerror();
}

EXPORTED char *setlocale(int category, const char *locale)
{
    if (!real_setlocale) /* another library's constructor came first */
        find_setlocale();
    if (category == LC_CTYPE && !locale && python_is_probed() && !inside_tracker &&
        python_may_start()) {
        const int saved_errno = tracker_enter();
        examine(CALLER);
        tracker_leave(saved_errno);
    }
    return real_setlocale(category, locale);
}
