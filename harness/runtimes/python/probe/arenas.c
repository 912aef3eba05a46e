/* An arena is divided into pools, and each pool begins with a count of its blocks that are in use.
 * Those counts are only read, so a forked child copies no page. Another thread may be changing one,
 * which puts a reading out by a pool at most. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "harness/runtimes/python/probe/python.h"

enum { MOST_ARENAS = 1 << 18, SMALL_POOL_BYTES = 4096, LARGE_POOL_BYTES = 16384, BLOCK_STEP = 16 };

typedef struct {
    uint32_t used_blocks;
    void *links[3];
    uint32_t arena, size_class, next_offset, last_offset;
} Pool;

static ArenaAllocator real;
static size_t arena_bytes;
static void (*on_first_memory)(bool has_arenas);
/* Under the lock. A child inherits them, so they are whole after every store. */
static const char *_Atomic *arenas;
static _Atomic size_t arena_count;
static Heap answered;
static atomic_bool has_taken; /* Python has asked the probe's allocator for memory */

static struct {
    OWN_PAGES atomic_bool is_reading;
} own;

static size_t block_bytes(const volatile Pool *pool)
{
    return ((size_t)pool->size_class + 1) * BLOCK_STEP;
}

static bool is_pool(const volatile void *place, size_t pool_bytes)
{
    const volatile Pool *pool = place;
    return pool->last_offset + block_bytes(pool) == pool_bytes;
}

/* Pools are first used in order, so the walk ends before the pages that were never touched. */
static size_t live_bytes_in(const char *arena)
{
    const size_t pool_bytes =
        is_pool(arena, SMALL_POOL_BYTES) ? SMALL_POOL_BYTES : LARGE_POOL_BYTES;
    size_t bytes = 0;
    for (size_t at = -(uintptr_t)arena % pool_bytes; at + pool_bytes <= arena_bytes;
         at += pool_bytes) {
        const volatile Pool *pool = (const Pool *)(arena + at);
        if (!pool->last_offset)
            break;
        bytes += is_pool(pool, pool_bytes) ? pool->used_blocks * block_bytes(pool) : 0;
    }
    return bytes;
}

/* The number, with commas in it, that follows the next equals sign. */
static double figure_after(const char *report, const char *label)
{
    const char *line = strstr(report, label), *sign = line ? strchr(line, '=') : NULL;
    double figure = 0;
    for (const char *at = sign; at && *at && *at != '\n'; at++)
        figure = *at >= '0' && *at <= '9' ? 10 * figure + (*at - '0') : figure;
    return sign ? figure : (double)NAN;
}

/* Python has no figures, and no name for its allocator, while anything is wrapped around that. */
static void ask(void *heap)
{
    static char report[8192];
    static int (*write_report)(FILE * file);
    if (!write_report)
        write_report = dlsym(RTLD_DEFAULT, "_PyObject_DebugMallocStats");
    FILE *file = write_report && python._PyMem_GetCurrentAllocatorName()
                     ? fmemopen(report, sizeof report - 1, "w")
                     : NULL;
    if (!file)
        return;
    const bool has_arenas = write_report(file);
    fclose(file);
    *(Heap *)heap = has_arenas ? (Heap){figure_after(report, "# bytes in allocated blocks"),
                                        figure_after(report, "bytes/arena")}
                               : (Heap){0};
}

Heap arenas_count(void)
{
    Heap heap = {NAN, NAN};
    objects_without_wrappers(ask, &heap);
    return heap;
}

bool arenas_ask_python(void)
{
    answered = arenas_count();
    if (isnan(answered.live_bytes))
        process_trouble(
            "tracemalloc or another hook is on its allocator, so its live heap is not told");
    return answered.size_bytes != 0;
}

/* A running pymalloc has taken an arena. If not through the probe, the program has replaced the
 * arena allocator, and the list would make a leaking heap look flat. */
static bool are_bypassed(void)
{
    const char *allocator = arenas && !has_taken ? python._PyMem_GetCurrentAllocatorName() : NULL;
    return allocator && strstr(allocator, "pymalloc");
}

Heap arenas_read(void)
{
    if (are_bypassed()) {
        python_stand_aside("it has replaced Python's arena allocator");
        return (Heap){NAN, NAN};
    }
    Heap heap = answered;
    process_lock();
    own.is_reading = true;
    const bool is_listed = __atomic_load_n(&probe_options.heap, __ATOMIC_SEQ_CST);
    for (size_t i = 0; is_listed && i < arena_count; i++) {
        heap.live_bytes += (double)live_bytes_in(arenas[i]);
        heap.size_bytes += (double)arena_bytes;
    }
    own.is_reading = false;
    process_unlock();
    return is_listed ? heap : (Heap){NAN, NAN};
}

static bool add(const char *arena)
{
    if (arena_count == MOST_ARENAS)
        return false;
    arenas[arena_count] = arena;
    arena_count++;
    return true;
}

static bool drop(const char *arena)
{
    size_t i = arena_count;
    while (i && arenas[i - 1] != arena)
        i--;
    if (i) {
        arenas[i - 1] = arenas[arena_count - 1];
        arena_count--;
    }
    return true;
}

static void change_list(bool (*change)(const char *arena), const char *arena)
{
    const int saved_errno = tracker_enter();
    process_lock();
    const bool has_room = change(arena);
    process_unlock();
    if (!has_room)
        python_stand_aside("its Python has more small objects than the probe can follow");
    tracker_leave(saved_errno);
}

/* An arena is counted as the objects in it, and not as a mapping of the line that happened to
 * need it. */
static void *take_unsampled(void *context)
{
    int64_t *count = &bytes_to_next_sample[size_class(arena_bytes)];
    const int64_t before = *count;
    *count = INT64_MAX;
    void *arena = real.take(context, arena_bytes);
    *count = before;
    return arena;
}

/* From 3.11, Python takes its stacks of frames from here too, in other sizes. The first call comes
 * after start-up has applied PYTHONMALLOC and -X dev, which would drop a wrapper, and before
 * tracemalloc adds its own, which it may take off again. */
static void *take(void *context, size_t size)
{
    if (!atomic_exchange(&has_taken, true))
        on_first_memory(size == arena_bytes);
    if (size != arena_bytes)
        return real.take(context, size);
    void *arena = take_unsampled(context);
    if (arena && arenas && probe_options.heap)
        change_list(add, arena);
    return arena;
}

/* A tracker that is off cannot take the lock. So an arena that its last reading may still visit is
 * left in place. */
static void give_back(void *context, void *arena, size_t size)
{
    if (size == arena_bytes && arenas) {
        if (__atomic_load_n(&probe_options.heap, __ATOMIC_SEQ_CST))
            change_list(drop, arena);
        else if (own.is_reading)
            return;
    }
    real.give_back(context, arena, size);
}

void arenas_start(size_t bytes, void (*on_first)(bool has_arenas))
{
    on_first_memory = on_first;
    arena_bytes = bytes;
    void *list = probe_options.heap
                     ? mmap(NULL, MOST_ARENAS * sizeof *arenas, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                     : NULL;
    if (list == MAP_FAILED) {
        python_stand_aside("there is no memory for the list of Python's arenas");
        return;
    }
    arenas = list;
    process_wipe_on_fork(&own, sizeof own);
    python.PyObject_GetArenaAllocator(&real);
    python.PyObject_SetArenaAllocator(&(ArenaAllocator){real.context, take, give_back});
}
