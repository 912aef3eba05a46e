/* Both arrays fill from the start, so they touch only as many pages as there are live samples. */
#include <string.h>

#include "harness/runtimes/native/probe/tracker.h"

enum { MOST_BLOCKS = 1 << 17, MOST_RANGES = 1 << 16, TICKS_A_SECOND = 100 };

typedef struct {
    void *_Atomic address;
    _Atomic uint32_t next; /* in its bucket, or among the spare ones; 0 ends a chain */
    Weight weight;
} SampledBlock;

typedef struct {
    uintptr_t start, end;
    Weight weight;
} SampledRange;

LiveMarks live_marks;
WIPED_ON_FORK(live_marks)

static struct {
    OWN_PAGES _Atomic uint32_t buckets[1 << BUCKET_BITS];
    uint32_t blocks_used, spare;
    _Atomic uint64_t removals;
    atomic_int resizes; /* that are under way */
    _Atomic size_t range_count, counts[CLASSES];
    SampledBlock blocks[MOST_BLOCKS];
    SampledRange ranges[MOST_RANGES]; /* highest first, as the kernel hands them out */
} own;
WIPED_ON_FORK(own)

static _Atomic uint32_t *live_bucket(const void *address)
{
    return &own.buckets[live_bucket_of(address)];
}

static void update_mark(const void *address)
{
    const size_t bucket = live_bucket_of(address);
    if (own.buckets[bucket])
        live_marks.bits[bucket / 64] |= UINT64_C(1) << bucket % 64;
    else
        live_marks.bits[bucket / 64] &= ~(UINT64_C(1) << bucket % 64);
}

void live_start(void)
{
    if (probe_options.sites) /* touched now, or they would look like growth as they came into use */
        memset(own.buckets, 0, sizeof own.buckets);
}

void live_clear(void)
{
    own.removals++;
    memset(&live_marks, 0, sizeof live_marks);
    memset(own.buckets, 0, sizeof own.buckets);
    memset(own.blocks, 0, (own.blocks_used + 1) * sizeof *own.blocks);
    memset(own.counts, 0, sizeof own.counts);
    own.range_count = own.blocks_used = own.spare = 0;
}

size_t live_count(size_t class)
{
    return own.counts[class];
}

uint32_t live_now(void)
{
    return (uint32_t)(uint64_t)(process_seconds() * TICKS_A_SECOND);
}

size_t live_count_all(void)
{
    return own.blocks_used + own.range_count;
}

static LiveSample listed(const Writer *writer, uintptr_t start, uintptr_t end, Weight weight,
                         uint32_t now)
{
    return (LiveSample){start,
                        end,
                        writer->table->stacks[weight.stack].kind == TABLE_OBJECTS,
                        {writer->table->totals[weight.stack].hash, NO_OBJECT, weight.own_bytes,
                         weight.bytes, (float)(now - weight.born) / TICKS_A_SECOND}};
}

size_t live_list(const Writer *writer, LiveSample *samples)
{
    const uint32_t now = live_now();
    size_t count = 0;
    for (const SampledBlock *block = own.blocks; block <= own.blocks + own.blocks_used; block++) {
        const uintptr_t start = (uintptr_t)block->address;
        if (start && block->weight.own_bytes)
            samples[count++] =
                listed(writer, start, start + block->weight.own_bytes, block->weight, now);
    }
    for (const SampledRange *range = own.ranges; range < own.ranges + own.range_count; range++)
        if (range->weight.own_bytes)
            samples[count++] = listed(writer, range->start, range->end, range->weight, now);
    return count;
}

static void account(Writer *writer, Weight weight, int sign)
{
    own.counts[weight.class] += (size_t)sign;
    writer_account(writer, weight.stack, sign * (double)weight.bytes,
                   sign * (double)weight.variance, sign);
}

/* What was there before a forced collection, and goes during it, was waiting for a collection. */
static void account_freed(Writer *writer, Weight weight, double share)
{
    TableTotal *total = &writer->table->totals[weight.stack];
    const uint32_t forcing = process_forcing();
    if (forcing % 2 && forcing != weight.forcing)
        total->freed_by_forcing += share * (double)weight.bytes;
    else if (forcing)
        total->freed_otherwise += share * (double)weight.bytes;
}

Weight live_weight_of(const void *address)
{
    if (process_has_stood_aside())
        return (Weight){0};
    const uint64_t before = own.removals;
    for (uint32_t i = *live_bucket(address); i && own.removals == before; i = own.blocks[i].next)
        if (own.blocks[i].address == address)
            return own.blocks[i].weight;
    return (Weight){0};
}

/* A removal may lead the walk astray, and then only a look under the lock can tell. */
bool live_may_hold(const void *address)
{
    if (process_has_stood_aside())
        return false;
    const uint64_t before = own.removals;
    return live_weight_of(address).bytes > 0 || own.removals != before;
}

void live_count_resizes(int change)
{
    own.resizes += change;
}

/* As when an allocator's calloc calls malloc, and both hooks sample the block. */
static bool is_within_call(const TableStack *inner, const TableStack *outer)
{
    for (size_t i = 1; i < inner->depth; i++)
        if (memcmp(&inner->frames[i], outer->frames, sizeof *outer->frames) == 0)
            return true;
    return false;
}

/* A new block at the address of a live sample proves that the sample's block was freed unseen. The
 * proof comes only if the new block is sampled too, so it is weighted as that is. */
static void account_unseen_free(Writer *writer, Weight former, Weight weight)
{
    const TableStack *stacks = writer->table->stacks;
    if (former.bytes > 0 && !own.resizes && stacks[former.stack].kind == TABLE_BLOCKS &&
        stacks[weight.stack].kind == TABLE_BLOCKS &&
        !is_within_call(&stacks[former.stack], &stacks[weight.stack]))
        writer->table->totals[former.stack].freed_unseen +=
            (double)former.bytes * (double)weight.bytes / weight.own_bytes;
}

bool live_add_block(Writer *writer, void *address, Weight weight)
{
    account_unseen_free(writer, live_weight_of(address), weight);
    live_remove_block(writer, address);
    if (!own.spare && own.blocks_used + 1 == MOST_BLOCKS)
        return false;
    const uint32_t i = own.spare ? own.spare : ++own.blocks_used;
    own.spare = own.spare ? own.blocks[i].next : 0;
    own.blocks[i].address = address;
    own.blocks[i].weight = weight;
    own.blocks[i].next = *live_bucket(address);
    *live_bucket(address) = i;
    update_mark(address);
    account(writer, weight, 1);
    return true;
}

void live_remove_block(Writer *writer, void *address)
{
    _Atomic uint32_t *link = live_bucket(address);
    while (*link && own.blocks[*link].address != address)
        link = &own.blocks[*link].next;
    const uint32_t i = *link;
    if (!i)
        return;
    *link = own.blocks[i].next;
    own.removals++;
    update_mark(address);
    own.blocks[i].address = NULL;
    own.blocks[i].next = own.spare;
    own.spare = i;
    account_freed(writer, own.blocks[i].weight, 1);
    account(writer, own.blocks[i].weight, -1);
}

bool live_has_ranges(void)
{
    return !process_has_stood_aside() && own.range_count > 0;
}

static size_t first_starting_below(uintptr_t address)
{
    size_t low = 0, high = own.range_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (own.ranges[middle].start < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool insert_range(Writer *writer, uintptr_t start, uintptr_t end, Weight weight)
{
    if (own.range_count == MOST_RANGES)
        return false;
    const size_t at = first_starting_below(start);
    memmove(own.ranges + at + 1, own.ranges + at, (own.range_count - at) * sizeof *own.ranges);
    own.ranges[at] = (SampledRange){start, end, weight};
    own.range_count++;
    account(writer, weight, 1);
    return true;
}

/* Returns the share of the range that it kept. */
static double keep_part(Writer *writer, SampledRange range, uintptr_t start, uintptr_t end)
{
    if (start >= end)
        return 0;
    const float share = (float)(end - start) / (float)(range.end - range.start);
    range.weight.bytes *= share;
    range.weight.variance *= share;
    insert_range(writer, start, end, range.weight);
    return share;
}

void live_remove_range(Writer *writer, uintptr_t start, uintptr_t end)
{
    for (size_t at; start < end && (at = first_starting_below(end)) < own.range_count &&
                    own.ranges[at].end > start;) {
        const SampledRange range = own.ranges[at];
        own.range_count--;
        memmove(own.ranges + at, own.ranges + at + 1, (own.range_count - at) * sizeof *own.ranges);
        account(writer, range.weight, -1);
        double kept = 0;
        kept += keep_part(writer, range, range.start, start);
        kept += keep_part(writer, range, end, range.end);
        account_freed(writer, range.weight, 1 - kept);
    }
}

bool live_add_range(Writer *writer, uintptr_t start, uintptr_t end, Weight weight)
{
    live_remove_range(writer, start, end);
    return insert_range(writer, start, end, weight);
}
