/* The tracker is also an add-on for Node.js, by which `soak call` reads malloc's live bytes. */
#include <dlfcn.h>

#include "harness/runtimes/native/probe/tracker.h"

typedef void *Callback(void *environment, void *call);

static int (*make_number)(void *environment, double value, void **result);

static void *read_live_bytes(void *environment, void *call)
{
    void *number = NULL;
    (void)call;
    make_number(environment, heap_of_malloc().live_bytes, &number);
    return number;
}

EXPORTED void *napi_register_module_v1(void *environment, void *exports);
EXPORTED void *napi_register_module_v1(void *environment, void *exports)
{
    int (*make_function)(void *, const char *, size_t, Callback *, void *, void **) =
        dlsym(RTLD_DEFAULT, "napi_create_function");
    make_number = dlsym(RTLD_DEFAULT, "napi_create_double");
    heap_start(dlsym(RTLD_NEXT, "malloc"), false);
    make_function(environment, "", 0, read_live_bytes, NULL, &exports);
    return exports;
}
