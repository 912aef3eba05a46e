/* Wraps the allocator of Python's objects, and that of their buffers. What those pass on to malloc
 * is sampled there, as objects. */
#include "harness/runtimes/python/probe/python.h"

enum { BUFFER_DOMAIN = 1, OBJECT_DOMAIN = 2, LARGEST_SMALL_BYTES = 512 };

/* The two domains differ only in their context, which is passed through. */
static ObjectAllocator real;
static size_t largest_small_bytes;
static bool is_wrapped;

static inline bool is_small_and_due(size_t size)
{
    return size <= largest_small_bytes && is_due(OBJECT_CLASS, size);
}

/* It changes when this thread asks malloc for a block of about a small object's size. */
static int64_t malloc_progress(void)
{
    return bytes_to_next_sample[size_class(1)] ^
           bytes_to_next_sample[size_class(LARGEST_SMALL_BYTES)];
}

/* A small block may still be malloc's: a large one that has shrunk, or one that debug hooks have
 * padded. Without --sites, this only gives the heap its chance of a reading. */
static void *sampled(void *block, size_t size, int64_t progress_before)
{
    const bool counts = probe_options.sites && malloc_progress() == progress_before;
    sampling_take(counts && python_is_running() ? block : NULL, size, OF_OBJECT, NULL);
    if (probe_options.heap)
        torch_tick();
    return block;
}

__attribute__((noinline)) static void *take_slowly(void *context, size_t size)
{
    if (snapshot_is_requested)
        snapshots_serve();
    const int64_t progress = malloc_progress();
    is_making_object = true;
    void *block = real.malloc(context, size);
    is_making_object = false;
    return size <= largest_small_bytes ? sampled(block, size, progress) : block;
}

static void *take(void *context, size_t size)
{
    return size > largest_small_bytes || is_due(OBJECT_CLASS, size) ? take_slowly(context, size)
                                                                    : real.malloc(context, size);
}

static void *take_zeroed(void *context, size_t count, size_t size)
{
    const int64_t progress = malloc_progress();
    is_making_object = true;
    void *block = real.calloc(context, count, size);
    is_making_object = false;
    return is_small_and_due(count * size) ? sampled(block, count * size, progress) : block;
}

/* What only finalization frees was kept to the end, and stays on its account. */
static void forget(void *block)
{
    if (probe_options.sites && python_is_running())
        sampling_forget_block(block);
}

/* A large block's sample is left for realloc, which may keep it. */
static void *resize(void *context, void *block, size_t size)
{
    if (block && live_is_marked(block) &&
        live_weight_of(block).class != size_class(LEAST_RESIZED_BYTES))
        forget(block);
    const int64_t progress = malloc_progress();
    is_making_object = true;
    void *moved = real.realloc(context, block, size);
    is_making_object = false;
    return is_small_and_due(size) ? sampled(moved, size, progress) : moved;
}

RARE static void give_back_slowly(void *context, void *block)
{
    forget(block);
    real.free(context, block);
}

static void give_back(void *context, void *block)
{
    if (live_is_marked(block))
        give_back_slowly(context, block);
    else
        real.free(context, block);
}

static void give_back_object(void *context, void *block);

/* Another wrapper may have been put around this one, and would be lost. */
static void stop_following_imports(void)
{
    ObjectAllocator allocator;
    python.PyMem_GetAllocator(OBJECT_DOMAIN, &allocator);
    if (allocator.free != give_back_object)
        return;
    allocator.free = probe_options.sites ? give_back : real.free;
    python.PyMem_SetAllocator(OBJECT_DOMAIN, &allocator);
}

/* Frames are whole wherever an object may die. Greenlet frees buffers while they are not. */
static void give_back_object(void *context, void *block)
{
    if (imports_are_followed) {
        imports_on_free();
        if (!imports_are_followed)
            stop_following_imports();
    }
    give_back(context, block);
}

static void wrap(int domain, void (*free_block)(void *context, void *block))
{
    ObjectAllocator allocator;
    python.PyMem_GetAllocator(domain, &allocator);
    if (allocator.malloc != real.malloc) /* the program has set one of its own for this domain */
        return;
    allocator.malloc = take;
    allocator.free = free_block;
    if (probe_options.sites) {
        allocator.calloc = take_zeroed;
        allocator.realloc = resize;
    }
    python.PyMem_SetAllocator(domain, &allocator);
}

void objects_start(bool has_arenas)
{
    if (is_wrapped)
        return;
    is_wrapped = true;
    largest_small_bytes = has_arenas ? LARGEST_SMALL_BYTES : 0;
    python.PyMem_GetAllocator(OBJECT_DOMAIN, &real);
    wrap(OBJECT_DOMAIN, give_back_object);
    if (probe_options.sites)
        wrap(BUFFER_DOMAIN, give_back);
}

static bool unwrap(int domain)
{
    ObjectAllocator allocator;
    python.PyMem_GetAllocator(domain, &allocator);
    if (allocator.malloc != take)
        return false;
    allocator =
        (ObjectAllocator){allocator.context, real.malloc, real.calloc, real.realloc, real.free};
    python.PyMem_SetAllocator(domain, &allocator);
    return true;
}

/* If another wrapper has been put around this one, both stay. */
void objects_stop(void)
{
    if (is_wrapped && unwrap(OBJECT_DOMAIN)) {
        unwrap(BUFFER_DOMAIN);
        is_wrapped = false;
    }
}

void objects_without_wrappers(void (*work)(void *context), void *context)
{
    ObjectAllocator objects, buffers;
    python.PyMem_GetAllocator(OBJECT_DOMAIN, &objects);
    python.PyMem_GetAllocator(BUFFER_DOMAIN, &buffers);
    unwrap(OBJECT_DOMAIN);
    unwrap(BUFFER_DOMAIN);
    work(context);
    python.PyMem_SetAllocator(OBJECT_DOMAIN, &objects);
    python.PyMem_SetAllocator(BUFFER_DOMAIN, &buffers);
}
