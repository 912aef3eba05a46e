/* The tracker is also an extension module. Remote execution calls `enter`, and `soak call` `heap`.
 */
#include <dlfcn.h>
#include <math.h>

#include "harness/runtimes/probe/entering.h"
#include "harness/runtimes/python/probe/python.h"

enum { TAKES_NO_ARGUMENTS = 4, TAKES_ONE_ARGUMENT = 8 };

typedef struct {
    Object head;
    void *for_python[3];
    const char *name, *help;
    ssize_t state_bytes;
    const Method *methods;
    void *unused[4];
} ModuleDefinition;

static const char *(*bytes_of)(Object *bytes);
static const Object *(*make_number)(double value);

static const Object *enter(Object *module, Object *invitation, Object *unused)
{
    (void)module, (void)unused;
    return make_number(soak_enter(bytes_of(invitation)));
}

/* The live bytes of small objects and of malloc's blocks, or NAN. */
static const Object *heap(Object *module, Object *arguments, Object *unused)
{
    (void)module, (void)arguments, (void)unused;
    const int saved_errno = tracker_enter();
    const double bytes =
        python_is_running() ? arenas_count().live_bytes + heap_of_malloc().live_bytes : (double)NAN;
    tracker_leave(saved_errno);
    return make_number(bytes);
}

EXPORTED void *PyInit_soak(void);
EXPORTED void *PyInit_soak(void)
{
    static const Method METHODS[] = {
        {"enter", enter, TAKES_ONE_ARGUMENT}, {"heap", heap, TAKES_NO_ARGUMENTS}, {0}};
    static ModuleDefinition definition = {.name = "soak", .methods = METHODS};
    void *(*prepare)(ModuleDefinition *) = dlsym(RTLD_DEFAULT, "PyModuleDef_Init");
    bytes_of = dlsym(RTLD_DEFAULT, "PyBytes_AsString");
    make_number = dlsym(RTLD_DEFAULT, "PyFloat_FromDouble");
    return prepare && bytes_of && make_number ? prepare(&definition) : NULL;
}
