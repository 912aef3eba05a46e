/* A sample that is no object belongs to the object that points to it: a list's storage, or an
 * array's data. A tensor reaches its own only through C++, so from an extension's objects, words
 * that look like pointers to glibc's blocks are followed too. That is a guess, and so it is only
 * used to place samples, and never to count anything.
 *
 * Native blocks have back pointers and stale ones, so almost any extension object leads to most of
 * them in the end. The search therefore starts from all objects at once, and goes breadth first: a
 * block belongs to the object that is nearest to it. That would cut a long chain into pieces, one
 * for each stale pointer into it. So an object that may head a chain gets a search of its own, once
 * every object has its nearest blocks. */
#include "harness/runtimes/python/probe/copy.h"

enum { PAGE_BITS = 12, FILTER_BITS = 20, MOST_FILTERED_PAGES = 1 << 16 };
enum { CHUNK_ALIGNMENT = 16, CHUNK_FLAGS = 7, PREVIOUS_IS_USED = 1, LEAST_CHUNK_BYTES = 32 };
/* A larger block is taken for data. */
enum { MOST_SCANNED_BYTES = 1 << 14 };

/* A tensor's data is this many blocks away from the blocks that the tensor points to. */
enum { NEAR_LEVELS = 2 };

typedef struct {
    PointerList blocks; /* in the order in which they were met. An entry's number is its owner */
    uint32_t next;      /* the first that is yet to be scanned */
} BlockSearch;

static BlockSearch from_all, from_heads;
static LiveSample *samples; /* by their addresses */
static size_t sample_count;
static uint8_t *filter; /* a bit for each page, hashed: whether a sample may lie in it */
static PlacingMeet *meet;

static size_t bit_of(uintptr_t address)
{
    return (address >> PAGE_BITS) * 0x9E3779B97F4A7C15u >> (64 - FILTER_BITS);
}

/* Shell's sort, since qsort may call malloc. */
static void sort_samples(void)
{
    for (size_t gap = sample_count / 2; gap; gap = gap == 2 ? 1 : gap * 5 / 11) {
        for (size_t i = gap; i < sample_count; i++) {
            const LiveSample moved = samples[i];
            size_t at = i;
            for (; at >= gap && samples[at - gap].start > moved.start; at -= gap)
                samples[at] = samples[at - gap];
            samples[at] = moved;
        }
    }
}

void placing_start(const CopyTask *task, PlacingMeet *on_pointer)
{
    meet = on_pointer;
    samples = task->samples, sample_count = task->sample_count;
    sort_samples();
    filter = copy_map_or_give_up((1 << FILTER_BITS) / 8);
    for (const LiveSample *each = samples; each < samples + sample_count; each++) {
        const uintptr_t first = each->start >> PAGE_BITS, last = each->end >> PAGE_BITS;
        for (uintptr_t page = first; page <= last && page < first + MOST_FILTERED_PAGES; page++)
            filter[bit_of(page << PAGE_BITS) / 8] |= (uint8_t)(1 << bit_of(page << PAGE_BITS) % 8);
    }
}

LiveSample *placing_find(const void *address)
{
    const uintptr_t at = (uintptr_t)address;
    if (!(filter[bit_of(at) / 8] >> bit_of(at) % 8 & 1))
        return NULL;
    size_t low = 0, high = sample_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (samples[middle].start <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low && at < samples[low - 1].end ? &samples[low - 1] : NULL;
}

/* glibc keeps a block's size before it, and the next block says whether this one is in use. 0 if it
 * does not look like one. */
static size_t block_bytes(const char *block)
{
    const uintptr_t at = (uintptr_t)block;
    if (at % CHUNK_ALIGNMENT || !copy_is_heap(at - sizeof(size_t), at))
        return 0;
    const size_t bytes = FIELD(size_t, block - sizeof(size_t), 0) & ~(size_t)CHUNK_FLAGS;
    if (bytes < LEAST_CHUNK_BYTES || bytes > MOST_SCANNED_BYTES || bytes % CHUNK_ALIGNMENT ||
        !copy_is_heap(at, at + bytes))
        return 0;
    const size_t next = FIELD(size_t, block, bytes - sizeof(size_t));
    const bool is_used =
        next & PREVIOUS_IS_USED && next >= CHUNK_ALIGNMENT && !(next & 8) && next <= UINT32_MAX;
    return is_used ? bytes - sizeof(size_t) : 0;
}

static void queue_block(BlockSearch *search, const char *block, uint32_t owner)
{
    const uint32_t known = search->blocks.count;
    if (list_add(&search->blocks, block) == known)
        search->blocks.entries[known].number = owner;
}

/* Without a search, no pointer is followed. */
static void scan_words(BlockSearch *search, uint32_t owner, const char *start, const char *end)
{
    for (const char *at = start; at + sizeof(void *) <= end; at += sizeof(void *)) {
        const char *pointer = FIELD(char *, at, 0);
        LiveSample *sample = placing_find(pointer);
        const bool may_lead_on = search && (uintptr_t)pointer % CHUNK_ALIGNMENT == 0 &&
                                 copy_is_heap((uintptr_t)pointer, (uintptr_t)pointer + 1);
        if (!(sample || may_lead_on) || meet(owner, pointer))
            continue;
        if (sample && sample->sample.object == NO_OBJECT)
            sample->sample.object = owner;
        if (may_lead_on && block_bytes(pointer))
            queue_block(search, pointer, owner);
    }
}

static void scan_object(BlockSearch *search, const Object *object, uint32_t number)
{
    const char *head = (const char *)object;
    if (flags_of(object) & HAS_MANAGED_DICTIONARY)
        scan_words(search, number, head - bytes_before(object), head - OBJECT_BYTES);
    scan_words(search, number, head + OBJECT_BYTES,
               head + FIELD(size_t, object->type, TYPE_BASIC_SIZE));
}

static void scan_next_block(BlockSearch *search)
{
    const Entry entry = search->blocks.entries[search->next++];
    const char *block = entry.pointer;
    scan_words(search, entry.number, block, block + block_bytes(block));
}

static void scan_until(uint32_t end)
{
    while (from_all.next < end)
        scan_next_block(&from_all);
}

/* A block that cannot be read ends a try, and the next one goes on after it. */
static void follow_one_level(void)
{
    for (const uint32_t end = from_all.blocks.count; from_all.next < end;)
        copy_try(scan_until, end);
}

void placing_scan(const Object *object, uint32_t number, bool follows)
{
    scan_object(follows ? &from_all : NULL, object, number);
}

void placing_follow_near(void)
{
    for (int level = 0; level < NEAR_LEVELS; level++)
        follow_one_level();
}

void placing_follow_chain(const Object *head, uint32_t number)
{
    scan_object(&from_heads, head, number);
    while (from_heads.next < from_heads.blocks.count)
        scan_next_block(&from_heads);
}

void placing_follow_far(void)
{
    while (from_all.next < from_all.blocks.count)
        follow_one_level();
}
