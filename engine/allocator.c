#include "engine/allocator.h"

#include "base/memory.h"
#include "base/units.h"
#include "engine/pool.h"

static bool take_directly(Allocator *allocator, size_t bytes, Block *block)
{
    *block = (Block){allocator_reserve(allocator, bytes), bytes, NULL};
    return block->data != NULL;
}

static void give_directly(Allocator *allocator, Block block)
{
    allocator_release(allocator, block.data, block.bytes);
}

const AllocatorKind ALLOCATOR_DIRECT = {"direct", take_directly, give_directly, NULL, false};

const AllocatorKind *const ALLOCATOR_KINDS[] = {&ALLOCATOR_DIRECT, &ALLOCATOR_BEST_FIT,
                                                &ALLOCATOR_CACHING, &ALLOCATOR_ASYNC, NULL};

Allocator *allocator_open(Device *device, const AllocatorKind *kind)
{
    Allocator *allocator = memory_new(1, sizeof *allocator);
    *allocator = (Allocator){kind, device, device->allocators, .release_threshold = SIZE_MAX};
    return device->allocators = allocator;
}

void allocator_close(Allocator *allocator)
{
    if (allocator->kind->trim)
        allocator->kind->trim(allocator, 0);
    Allocator **link = &allocator->device->allocators;
    while (*link != allocator)
        link = &(*link)->next;
    *link = allocator->next;
    free(allocator);
}

DeviceUse device_use(const Device *device)
{
    DeviceUse use = {0};
    for (const Allocator *each = device->allocators; each; each = each->next) {
        use.in_use_bytes += each->in_use_bytes;
        use.reserved_bytes += each->reserved_bytes;
    }
    return use;
}

size_t device_room(const Device *device)
{
    const size_t reserved = device_use(device).reserved_bytes;
    return reserved < device->capacity ? device->capacity - reserved : 0;
}

bool device_synchronize(Device *device, Error *error)
{
    if (!device->backend->wait(error))
        return false;
    for (Allocator *each = device->allocators; each; each = each->next)
        if (each->kind->yields && each->reserved_bytes > each->release_threshold)
            each->kind->trim(each, each->release_threshold);
    return true;
}

void device_reclaim(Device *device)
{
    for (Allocator *each = device->allocators; each; each = each->next)
        if (each->kind->yields)
            each->kind->trim(each, 0);
}

static bool explain_refusal(const Allocator *allocator, size_t bytes, Error *error)
{
    const Device *device = allocator->device;
    const DeviceUse use = device_use(device);
    const size_t own_idle = allocator->reserved_bytes - allocator->in_use_bytes;
    const size_t others_idle = use.reserved_bytes - use.in_use_bytes - own_idle;
    const size_t room = device_room(device);
    const Phrase in_use = units_count((double)use.in_use_bytes);
    const Phrase capacity = units_count((double)device->capacity);

    error_set(error, ERROR_MEMORY, "The %s allocator refused %s bytes: ", allocator->kind->name,
              units_count((double)bytes).text);
    if (bytes <= room)
        return error_append(error,
                            "the live data does not fit. %s bytes are in use, and the "
                            "system has no more to give.",
                            in_use.text);
    if (bytes > room + own_idle + others_idle)
        return error_append(error,
                            "the live data does not fit. With the %s bytes in use, that is "
                            "over the limit of %s, so no allocator can help.",
                            in_use.text, capacity.text);
    if (bytes > room + own_idle)
        return error_append(error,
                            "an idle pool holds the memory. Only %s of %s bytes are in use, "
                            "but another pool keeps %s that it does not use. Release that "
                            "pool, or make it stream-ordered.",
                            in_use.text, capacity.text, units_count((double)others_idle).text);
    /* Every pool has some scraps. They are not the cause when live data takes nine tenths. */
    if (use.in_use_bytes + bytes > device->capacity / 10 * 9)
        return error_append(error,
                            "the live data does not fit. %s of %s bytes are in use, and what is "
                            "left is scraps, so no allocator can help for long.",
                            in_use.text, capacity.text);
    return error_append(error,
                        "the free space is fragmented. %s bytes are free, but live blocks "
                        "cut them into pieces that are all too small.",
                        units_count((double)(room + own_idle)).text);
}

bool allocator_take(Allocator *allocator, size_t bytes, Block *block, Error *error)
{
    if (!allocator->kind->take(allocator, bytes, block)) {
        device_reclaim(allocator->device);
        if (!allocator->kind->take(allocator, bytes, block))
            return explain_refusal(allocator, bytes, error);
    }
    allocator->in_use_bytes += block->bytes;
    return true;
}

void allocator_give(Allocator *allocator, Block block)
{
    allocator->in_use_bytes -= block.bytes;
    allocator->kind->give(allocator, block);
    if (allocator->is_closing)
        allocator_close_when_empty(allocator);
}

void allocator_close_when_empty(Allocator *allocator)
{
    allocator->is_closing = true;
    if (!allocator->in_use_bytes)
        allocator_close(allocator);
}

void *allocator_reserve(Allocator *allocator, size_t bytes)
{
    if (bytes > device_room(allocator->device))
        return NULL;
    void *data = allocator->device->backend->reserve(bytes);
    if (data)
        allocator->reserved_bytes += bytes;
    return data;
}

void allocator_release(Allocator *allocator, void *data, size_t bytes)
{
    allocator->device->backend->release(data, bytes);
    allocator->reserved_bytes -= bytes;
}
