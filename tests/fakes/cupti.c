/* Stands in for libcupti, and for a driver whose calls it tells of. Its memory is only numbers. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int moment;
    const char *name;
    const void *arguments;
    const int *failure;
    const char *symbol;
    uintptr_t context;
} Call;

static const char *const NAMES[] = {"INVALID",
                                    "cuMemAlloc_v2",
                                    "cuMemAllocHost_v2",
                                    "cuMemFree_v2",
                                    "cuMemCreate",
                                    "cuMemMap",
                                    "cuMemRelease",
                                    "cuMemUnmap",
                                    "cuDevicePrimaryCtxReset_v2",
                                    "cuMemAllocAsync",
                                    "cuCtxSetCurrent",
                                    "cuCtxDestroy_v2",
                                    "cuDevicePrimaryCtxRetain",
                                    "cuDevicePrimaryCtxRelease_v2",
                                    "cuMemAllocManaged",
                                    "cuMemAllocFromPoolAsync"};
enum { COUNT = sizeof NAMES / sizeof *NAMES, PRIMARY_CONTEXT = 1 };
static void (*listener)(void *, int, uint32_t, const void *);
static int enabled[COUNT], reports_destruction;

int cuptiSubscribe(void **subscriber, void *function, void *context)
{
    *subscriber = context;
    listener = function;
    return getenv("FAKE_CUPTI_IS_BUSY") ? 39 : 0;
}

int cuptiGetCallbackName(int domain, uint32_t number, const char **name)
{
    *name = number < COUNT ? NAMES[number] : NULL;
    return domain != 1 || !*name;
}

int cuptiEnableCallback(uint32_t on, void *subscriber, int domain, uint32_t number)
{
    if (domain == 3 && number == 2)
        reports_destruction = on && !subscriber;
    else
        enabled[number] = on && domain == 1 && !subscriber;
    return 0;
}

/* The context that this call destroys, or 0. */
static uintptr_t destroyed_by(const char *name, uintptr_t first)
{
    static int references;
    references += !!strstr(name, "CtxRetain") - !!strstr(name, "CtxRelease");
    if (strstr(name, "CtxReset") || (strstr(name, "CtxRelease") && !references))
        return PRIMARY_CONTEXT;
    return strstr(name, "CtxDestroy") ? first : 0;
}

/* A call that gives an address or a handle writes a new one where its first argument points. An
 * address that has just been freed is given again. */
void fake_driver_call(const char *name, uintptr_t *result, uintptr_t first, uintptr_t bytes,
                      uintptr_t handle)
{
    static uintptr_t next, freed, context = PRIMARY_CONTEXT;
    if (!next) {
        void *injected = dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
        ((int (*)(void))dlsym(injected, "InitializeInjection"))();
        next = (uintptr_t)1 << 44;
    }
    uint32_t number = 0;
    while (strcmp(NAMES[number], name) != 0)
        number++;
    const uintptr_t arguments[] = {result ? (uintptr_t)result : first, bytes, 0, handle};
    const uintptr_t destroyed = destroyed_by(name, first);
    context = strcmp(name, "cuCtxSetCurrent") == 0 ? first : context;
    for (int moment = 0; moment < 2; moment++) {
        if (moment && destroyed && reports_destruction)
            listener(NULL, 3, 2, &destroyed);
        if (moment && result)
            *result = freed ? freed : (next += 1 << 24);
        if (enabled[number])
            listener(NULL, 1, number, &(Call){moment, name, arguments, &(int){0}, NULL, context});
    }
    freed = strcmp(name, "cuMemFree_v2") == 0 ? first : 0;
}
