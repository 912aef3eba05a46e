#include "engine/pool.h"

#include "base/memory.h"

enum { GRANULE = 256, SMALLEST_REGION = 2 << 20, MOST_WASTE = 128 << 20 };

/* A region is a chain of chunks in address order. No two neighbours are both free. */
typedef struct Chunk {
    char *data;
    size_t bytes;
    bool in_use;
    struct Chunk *before, *after;
    struct Chunk *next_free, **link; /* `link` is the pointer to it in the free list */
} Chunk;

typedef struct {
    Chunk *free;
    size_t last_region_bytes;
} Pool;

static size_t round_up(size_t bytes, size_t multiple)
{
    return (bytes + multiple - 1) / multiple * multiple;
}

static void list_as_free(Pool *pool, Chunk *chunk)
{
    chunk->in_use = false;
    chunk->next_free = pool->free;
    chunk->link = &pool->free;
    if (pool->free)
        pool->free->link = &chunk->next_free;
    pool->free = chunk;
}

static void unlist(Chunk *chunk)
{
    *chunk->link = chunk->next_free;
    if (chunk->next_free)
        chunk->next_free->link = chunk->link;
}

static Chunk *best_fit(const Pool *pool, size_t bytes)
{
    Chunk *best = NULL;
    for (Chunk *chunk = pool->free; chunk; chunk = chunk->next_free)
        if (chunk->bytes >= bytes && (!best || chunk->bytes < best->bytes))
            best = chunk;
    return best;
}

/* Settles for less than it wants, down to what it needs. */
static Chunk *add_region(Allocator *allocator, size_t wanted, size_t needed)
{
    Pool *pool = allocator->state;
    size_t bytes = MIN_OF(wanted, device_room(allocator->device) / GRANULE * GRANULE);
    for (; bytes >= needed;
         bytes = bytes > needed ? MAX_OF(bytes / GRANULE / 2 * GRANULE, needed) : 0) {
        char *data = allocator_reserve(allocator, bytes);
        if (!data)
            continue;
        Chunk *chunk = memory_new(1, sizeof *chunk);
        *chunk = (Chunk){.data = data, .bytes = pool->last_region_bytes = bytes};
        list_as_free(pool, chunk);
        return chunk;
    }
    return NULL;
}

static void split(Pool *pool, Chunk *chunk, size_t bytes)
{
    Chunk *rest = memory_new(1, sizeof *rest);
    *rest =
        (Chunk){chunk->data + bytes, chunk->bytes - bytes, .before = chunk, .after = chunk->after};
    if (rest->after)
        rest->after->before = rest;
    chunk->after = rest;
    chunk->bytes = bytes;
    list_as_free(pool, rest);
}

static void absorb_next(Chunk *chunk)
{
    Chunk *next = chunk->after;
    chunk->bytes += next->bytes;
    chunk->after = next->after;
    if (chunk->after)
        chunk->after->before = chunk;
    free(next);
}

static Pool *pool_of(Allocator *allocator)
{
    if (!allocator->state)
        allocator->state = memory_new(1, sizeof(Pool));
    return allocator->state;
}

static bool take_chunk(Allocator *allocator, size_t bytes, size_t region_bytes,
                       size_t least_remainder, Block *block)
{
    Chunk *chunk = best_fit(allocator->state, bytes);
    if (!chunk)
        chunk = add_region(allocator, region_bytes, bytes);
    if (!chunk)
        return false;
    unlist(chunk);
    if (chunk->bytes - bytes >= least_remainder)
        split(allocator->state, chunk, bytes);
    chunk->in_use = true;
    *block = (Block){chunk->data, chunk->bytes, chunk};
    return true;
}

static void give_chunk(Allocator *allocator, Block block)
{
    Chunk *chunk = block.chunk;
    if (chunk->after && !chunk->after->in_use) {
        unlist(chunk->after);
        absorb_next(chunk);
    }
    if (chunk->before && !chunk->before->in_use)
        absorb_next(chunk->before);
    else
        list_as_free(allocator->state, chunk);
}

static void trim_regions(Allocator *allocator, size_t keep_bytes)
{
    for (Chunk *chunk = pool_of(allocator)->free, *next; chunk; chunk = next) {
        next = chunk->next_free;
        if (chunk->before || chunk->after || allocator->reserved_bytes <= keep_bytes)
            continue;
        allocator_release(allocator, chunk->data, chunk->bytes);
        unlist(chunk);
        free(chunk);
    }
    if (!allocator->reserved_bytes) {
        free(allocator->state);
        allocator->state = NULL;
    }
}

static bool take_best_fit(Allocator *allocator, size_t wanted, Block *block)
{
    const size_t bytes = round_up(wanted, GRANULE);
    size_t region = MAX_OF(2 * pool_of(allocator)->last_region_bytes, SMALLEST_REGION);
    while (region < bytes)
        region *= 2;
    if (allocator->preallocates && allocator->device->capacity < SIZE_MAX)
        region = SIZE_MAX;
    return take_chunk(allocator, bytes, region, MIN_OF(bytes, MOST_WASTE), block);
}

const AllocatorKind ALLOCATOR_BEST_FIT = {"best-fit", take_best_fit, give_chunk, trim_regions,
                                          false};

/* A new region for each request that no free chunk fits. Regions are never joined. */
static bool take_from_own_region(Allocator *allocator, size_t bytes, Block *block)
{
    pool_of(allocator);
    return take_chunk(allocator, bytes, round_up(bytes, SMALLEST_REGION), GRANULE, block);
}

/* Only a full device makes it give its idle regions back. */
static bool take_caching(Allocator *allocator, size_t wanted, Block *block)
{
    const size_t bytes = round_up(wanted, GRANULE);
    if (take_from_own_region(allocator, bytes, block))
        return true;
    trim_regions(allocator, 0);
    return take_from_own_region(allocator, bytes, block);
}

const AllocatorKind ALLOCATOR_CACHING = {"caching", take_caching, give_chunk, trim_regions, false};

/* The driver's pool knows nothing of the device's set capacity, so that is checked here. */
static bool take_from_driver(Allocator *allocator, const DriverPool *driver, size_t bytes,
                             Block *block)
{
    const size_t others = device_use(allocator->device).reserved_bytes - allocator->reserved_bytes;
    if (others + allocator->in_use_bytes + bytes > allocator->device->capacity)
        return false;
    if (!allocator->state)
        allocator->state = driver->create(allocator->release_threshold);
    *block =
        (Block){allocator->state ? driver->allocate(allocator->state, bytes) : NULL, bytes, NULL};
    if (block->data)
        allocator->reserved_bytes = driver->reserved(allocator->state);
    return block->data != NULL;
}

/* The CPU has no queue: there, a block is free in stream order as soon as it is given back. */
static bool take_async(Allocator *allocator, size_t wanted, Block *block)
{
    const DriverPool *driver = allocator->device->backend->pool;
    const size_t bytes = round_up(wanted, GRANULE);
    return driver ? take_from_driver(allocator, driver, bytes, block)
                  : take_from_own_region(allocator, bytes, block);
}

static void give_async(Allocator *allocator, Block block)
{
    const DriverPool *driver = allocator->device->backend->pool;
    if (driver)
        driver->free(allocator->state, block.data, block.bytes);
    else
        give_chunk(allocator, block);
}

static void trim_async(Allocator *allocator, size_t keep_bytes)
{
    const DriverPool *driver = allocator->device->backend->pool;
    if (!driver) {
        trim_regions(allocator, keep_bytes);
    } else if (allocator->state) {
        driver->trim(allocator->state, keep_bytes);
        allocator->reserved_bytes = driver->reserved(allocator->state);
        if (!allocator->reserved_bytes) {
            driver->destroy(allocator->state);
            allocator->state = NULL;
        }
    }
}

const AllocatorKind ALLOCATOR_ASYNC = {"async", take_async, give_async, trim_async, true};
