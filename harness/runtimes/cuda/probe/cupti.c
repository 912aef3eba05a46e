/* --sites for GPU memory. NVIDIA's driver calls InitializeInjection in the library that
 * CUDA_INJECTION64_PATH names, and CUPTI then tells of each call to the driver. Every allocation is
 * recorded, since they are few and slow. CUPTI's few types are declared here, and its calls are
 * found by name, so one build needs no toolkit and suits any. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "harness/runtimes/cuda/probe/contexts.h"

enum { DRIVER_CALLS = 1, ON_ENTRY = 0, MOST_CALLS = 2048 };
enum { RESOURCES = 3, CONTEXT_DESTROYED = 2 };

/* The start of CUpti_CallbackData. */
typedef struct {
    int moment;
    const char *name;
    const uintptr_t *arguments;
    const int *failure;
    const char *symbol;
    const void *context;
} Call;

/* The start of CUpti_ResourceData. */
typedef struct {
    const void *context;
} Resource;

typedef void Listener(void *unused, int domain, uint32_t number, const void *details);

typedef enum {
    IGNORES,
    ALLOCATES,        /* &address, bytes */
    ALLOCATES_ROWS,   /* &address, &pitch, width, rows */
    ALLOCATES_POOLED, /* &address, bytes; a pool outlives every context */
    FREES,            /* address */
    CREATES,          /* &handle, bytes */
    RELEASES,         /* handle */
    MAPS,             /* address, bytes, offset, handle */
    UNMAPS,           /* address, bytes */
} Effect;

static const struct {
    const char *name; /* or its start, before _v2 or _ptsz */
    Effect effect;
} CALLS[] = {
    {"cuMemAlloc_v2", ALLOCATES},
    {"cuMemAllocManaged", ALLOCATES},
    {"cuMemAllocAsync", ALLOCATES_POOLED},
    {"cuMemAllocFromPoolAsync", ALLOCATES_POOLED},
    {"cuMemAllocPitch_v2", ALLOCATES_ROWS},
    {"cuMemFree_v2", FREES},
    {"cuMemFreeAsync", FREES},
    {"cuMemCreate", CREATES},
    {"cuMemRelease", RELEASES},
    {"cuMemMap", MAPS},
    {"cuMemUnmap", UNMAPS},
};

static Effect effects[MOST_CALLS];

/* A handle may equal a host address, so it is moved to where none is. */
static void *key_of(uintptr_t value, bool is_handle)
{
    return (void *)(is_handle ? ~value : value); // NOLINT(performance-no-int-to-ptr)
}

static uintptr_t result_at(uintptr_t argument)
{
    return *(const uintptr_t *)key_of(argument, false);
}

/* Before the call, since another thread may be given the same address as soon as it is free. */
static void before(Writer *writer, Effect effect, const uintptr_t *arguments)
{
    if (effect == UNMAPS)
        live_remove_range(writer, arguments[0], arguments[0] + arguments[1]);
    else
        live_remove_block(writer, key_of(arguments[0], effect == RELEASES));
    if (effect == FREES)
        contexts_remove_block(key_of(arguments[0], false));
}

static bool add_block(Writer *writer, Effect effect, const Call *call, Weight weight)
{
    void *key = key_of(result_at(call->arguments[0]), effect == CREATES);
    const bool ends_with_context = effect == ALLOCATES || effect == ALLOCATES_ROWS;
    return (!ends_with_context || contexts_add_block(call->context, key)) &&
           live_add_block(writer, key, weight);
}

/* Memory that is mapped outlives its handle, so from then on it is the mapping that counts. */
static void after(Writer *writer, Effect effect, const Call *call, TableStack *stack)
{
    const uintptr_t *arguments = call->arguments;
    const uintptr_t bytes =
        effect == ALLOCATES_ROWS ? result_at(arguments[1]) * arguments[3] : arguments[1];
    const Weight weight = {(uint16_t)writer_stack(writer, stack),
                           DEVICE_CLASS,
                           process_forcing(),
                           (float)bytes,
                           0,
                           bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX,
                           live_now()};
    if (weight.stack == NO_STACK || !bytes)
        return;
    const bool has_room = effect == MAPS
                              ? live_add_range(writer, arguments[0], arguments[0] + bytes, weight)
                              : add_block(writer, effect, call, weight);
    writer->table->header.dropped += !has_room;
    if (effect == MAPS)
        live_remove_block(writer, key_of(arguments[3], true));
}

static void on_call(Effect effect, const Call *call, void *caller)
{
    const bool gives_back = effect == FREES || effect == RELEASES || effect == UNMAPS;
    if (effect == IGNORES || gives_back != (call->moment == ON_ENTRY) ||
        (!gives_back && *call->failure))
        return;
    TableStack stack;
    if (!gives_back)
        stack_capture(&stack, TABLE_DEVICE, caller);
    Writer *writer = process_lock();
    if (writer && gives_back)
        before(writer, effect, call->arguments);
    else if (writer)
        after(writer, effect, call, &stack);
    process_unlock();
}

/* By cuCtxDestroy, by a reset, or by the release of the last reference to a primary context. */
static void on_context_destroyed(const Resource *resource)
{
    Writer *writer = process_lock();
    if (writer)
        contexts_destroy(writer, resource->context);
    process_unlock();
}

static void on_event(void *unused, int domain, uint32_t number, const void *details)
{
    (void)unused;
    if (inside_tracker || !probe_options.sites)
        return;
    const int saved_errno = tracker_enter();
    if (domain == DRIVER_CALLS && number < MOST_CALLS)
        on_call(effects[number], details, CALLER);
    else if (domain == RESOURCES && number == CONTEXT_DESTROYED)
        on_context_destroyed(details);
    tracker_leave(saved_errno);
}

/* The program's own copy comes first, since two in one process would clash. */
static void *open_cupti(void)
{
    static const char *const FOLDERS[] = {"", "", "/usr/local/cuda/lib64/",
                                          "/usr/local/cuda/extras/CUPTI/lib64/"};
    static const char *const VERSIONS[] = {".14", ".13", ".12", ".11.8", ""};
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++) {
        for (size_t j = 0; j < sizeof VERSIONS / sizeof *VERSIONS; j++) {
            char path[80];
            snprintf(path, sizeof path, "%slibcupti.so%s", FOLDERS[i], VERSIONS[j]);
            void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | (i ? 0 : RTLD_NOLOAD));
            if (library)
                return library;
        }
    }
    return NULL;
}

static Effect effect_of(const char *name)
{
    for (size_t i = 0; i < sizeof CALLS / sizeof *CALLS; i++) {
        const size_t length = strlen(CALLS[i].name);
        if (strncmp(name, CALLS[i].name, length) == 0 && (!name[length] || name[length] == '_'))
            return CALLS[i].effect;
    }
    return IGNORES;
}

/* Returns why it cannot, or NULL. */
static const char *subscribe(void)
{
    void *cupti = open_cupti(), *subscriber;
    if (!cupti)
        return "libcupti was not found, so GPU memory has no sites. Put its folder in "
               "LD_LIBRARY_PATH";
    int (*join)(void **, Listener *, void *) = dlsym(cupti, "cuptiSubscribe");
    int (*name_of)(int, uint32_t, const char **) = dlsym(cupti, "cuptiGetCallbackName");
    int (*enable)(uint32_t, void *, int, uint32_t) = dlsym(cupti, "cuptiEnableCallback");
    if (!join || !name_of || !enable || join(&subscriber, on_event, NULL) != 0)
        return "CUPTI refused it, so GPU memory has no sites. Another profiler may be using CUPTI";
    for (uint32_t number = 0; number < MOST_CALLS; number++) {
        const char *name = NULL;
        effects[number] =
            name_of(DRIVER_CALLS, number, &name) == 0 && name ? effect_of(name) : IGNORES;
        if (effects[number] != IGNORES)
            enable(1, subscriber, DRIVER_CALLS, number);
    }
    enable(1, subscriber, RESOURCES, CONTEXT_DESTROYED);
    return NULL;
}

/* The driver is always told that it went well, so that the program runs on. */
EXPORTED int InitializeInjection(void);
EXPORTED int InitializeInjection(void)
{
    static atomic_flag has_run;
    const char *trouble =
        probe_options.sites && !atomic_flag_test_and_set(&has_run) ? subscribe() : NULL;
    dlerror();
    if (trouble)
        process_trouble(trouble);
    return 1;
}
