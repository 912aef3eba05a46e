/* Wraps the allocator of Python's objects, and that of their buffers. What those pass on to malloc
 * is sampled there. */
#include "harness/runtimes/python/probe/python.h"

enum { BUFFER_DOMAIN = 1, OBJECT_DOMAIN = 2, LARGEST_SMALL_BYTES = 512 };

/* The two domains differ only in their context, which is passed through. */
static ObjectAllocator real;

static inline bool is_small_and_due(size_t size)
{
    return size <= LARGEST_SMALL_BYTES && is_due(OBJECT_CLASS, size);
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

RARE static void *take_slowly(void *context, size_t size)
{
    const int64_t progress = malloc_progress();
    return sampled(real.malloc(context, size), size, progress);
}

static void *take(void *context, size_t size)
{
    return is_small_and_due(size) ? take_slowly(context, size) : real.malloc(context, size);
}

static void *take_zeroed(void *context, size_t count, size_t size)
{
    if (!is_small_and_due(count * size))
        return real.calloc(context, count, size);
    const int64_t progress = malloc_progress();
    return sampled(real.calloc(context, count, size), count * size, progress);
}

/* What only finalization frees was kept to the end, and stays on its account. */
static void forget(void *block)
{
    if (python_is_running())
        sampling_forget_block(block);
}

/* A large block's sample is left for realloc, which may keep it. */
static void *resize(void *context, void *block, size_t size)
{
    if (block && live_is_marked(block) &&
        live_weight_of(block).class != size_class(LEAST_RESIZED_BYTES))
        forget(block);
    if (!is_small_and_due(size))
        return real.realloc(context, block, size);
    const int64_t progress = malloc_progress();
    return sampled(real.realloc(context, block, size), size, progress);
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

static void wrap(int domain)
{
    ObjectAllocator allocator;
    python.PyMem_GetAllocator(domain, &allocator);
    if (allocator.malloc != real.malloc) /* the program has set one of its own for this domain */
        return;
    allocator.malloc = take;
    if (probe_options.sites)
        allocator = (ObjectAllocator){allocator.context, take, take_zeroed, resize, give_back};
    python.PyMem_SetAllocator(domain, &allocator);
}

void objects_start(void)
{
    python.PyMem_GetAllocator(OBJECT_DOMAIN, &real);
    wrap(OBJECT_DOMAIN);
    if (probe_options.sites)
        wrap(BUFFER_DOMAIN);
}
