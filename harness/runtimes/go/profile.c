#include "harness/runtimes/go/profile.h"

#include <math.h>
#include <string.h>

#include "base/index.h"
#include "base/memory.h"
#include "harness/runtimes/native/symbols.h"
#include "harness/runtimes/probe/writer.h"
#include "os/entry.h"

/* A sample costs the program a few microseconds, so beyond this the rate is lowered, for good. */
static const double MOST_SAMPLES_A_SECOND = 4000;
enum { MOST_BUCKETS = 1 << 17, DEEPEST_STACK = 1024, LAST_RATE = (1 << 22) - 1 };

/* The runtime has a bucket for each stack and size. Its return addresses follow, and then its
 * counts. The newest bucket is the first in the list, and none is ever freed. */
typedef struct {
    uint64_t next_of_same_hash, next, kind, hash, object_bytes, depth;
} BucketHead;

typedef struct {
    uint64_t made, freed; /* samples, as of a recent collection */
} BucketCounts;

/* What one bucket, or one `go` statement, has in the table. */
typedef struct {
    uint64_t address; /* of the bucket, or of the statement */
    BucketHead head;
    uint32_t stack; /* good while it has samples */
    double samples, bytes, variance;
    double old_samples, old_bytes; /* the part of those that is from before the present rate */
} Entry;

struct GoProfile {
    const GoLayout *layout;
    Symbols *symbols;
    Entry *buckets, *starts;
    size_t bucket_count, start_count;
    uint64_t newest_bucket, rate;
    double made, read_at;
    Index start_index;
    Writer writer;
};

GoProfile *go_profile_open(const GoLayout *layout, const char *folder, const char *trouble)
{
    GoProfile *profile = memory_new(1, sizeof *profile);
    if (!writer_open(&profile->writer, folder, layout->pid, "go", TABLE_GO)) {
        free(profile);
        return NULL;
    }
    profile->layout = layout;
    profile->symbols = symbols_open();
    profile->made = NAN;
    profile->writer.table->header.is_collected = true;
    if (trouble)
        writer_trouble(&profile->writer, trouble);
    return profile;
}

void go_profile_close(GoProfile *profile)
{
    if (!profile)
        return;
    writer_close(&profile->writer);
    symbols_close(profile->symbols);
    index_free(&profile->start_index);
    free(profile->buckets);
    free(profile->starts);
    free(profile);
}

/* Newer versions list an inlined call as an address of its own, whose frames are then there twice.
 */
static void add_frames(GoProfile *profile, uint64_t address, TableStack *stack)
{
    const GoLayout *layout = profile->layout;
    Site site = {0};
    TableFrame *added = stack->frames + stack->depth;
    symbols_add_frames(profile->symbols,
                       &(Frame){.offset = address - layout->bias, .module_path = layout->program},
                       &site);
    const size_t count = MIN_OF(site.frame_count, (size_t)(TABLE_MOST_FRAMES - stack->depth));
    for (size_t i = 0; i < count; i++) {
        Frame *frame = &site.frames[i];
        if (frame->function && string_ends(frame->function, ".abi0"))
            *strrchr(frame->function, '.') = '\0';
        added[i] =
            (TableFrame){writer_name(&profile->writer, &(ProbeFrame){TABLE_GO, TABLE_BY_PATH,
                                                                     frame->function, frame->file}),
                         (uint32_t)frame->line};
    }
    if (count > stack->depth || memcmp(added - count, added, count * sizeof *added) != 0)
        stack->depth = (uint16_t)(stack->depth + count);
    site_free(&site);
}

static uint32_t stack_of(GoProfile *profile, const Entry *entry)
{
    uint64_t addresses[TABLE_MOST_FRAMES] = {entry->address};
    const size_t depth = MIN_OF(entry->head.depth, (uint64_t)TABLE_MOST_FRAMES);
    TableStack stack = {.kind = depth ? TABLE_OBJECTS : TABLE_THREADS};
    os_process_peek(profile->layout->pid, entry->address + sizeof entry->head, addresses,
                    depth * sizeof *addresses);
    for (size_t i = 0; i < MAX_OF(depth, 1); i++)
        add_frames(profile, addresses[i], &stack);
    return writer_stack(&profile->writer, &stack);
}

static void set_entry(GoProfile *profile, Entry *entry, double samples, double bytes,
                      double variance)
{
    if (samples > 0 && !(entry->samples > 0))
        entry->stack = stack_of(profile, entry);
    if (entry->stack == NO_STACK || !(samples + entry->samples > 0))
        return;
    writer_account(&profile->writer, entry->stack, bytes - entry->bytes, variance - entry->variance,
                   samples - entry->samples);
    entry->samples = samples, entry->bytes = bytes, entry->variance = variance;
}

static void find_new_buckets(GoProfile *profile)
{
    const uint64_t newest = go_word(profile->layout, profile->layout->buckets);
    Entry entry = {newest};
    while (entry.address && entry.address != profile->newest_bucket &&
           profile->bucket_count < MOST_BUCKETS &&
           os_process_peek(profile->layout->pid, entry.address, &entry.head, sizeof entry.head)) {
        if (entry.head.depth && entry.head.depth <= DEEPEST_STACK)
            APPEND(profile->buckets, profile->bucket_count, entry);
        entry.address = entry.head.next;
    }
    profile->newest_bucket = newest;
}

/* The samples of an earlier rate keep their weight, and are taken to be the last to go. */
static void weigh(GoProfile *profile, Entry *entry, double samples)
{
    const double size = (double)entry->head.object_bytes,
                 chance = profile->rate > 1 ? -expm1(-size / (double)profile->rate) : 1,
                 weight = size > 0 ? size / chance : 0;
    if (samples < entry->old_samples) {
        entry->old_bytes *= samples / entry->old_samples;
        entry->old_samples = samples;
    }
    const double bytes = entry->old_bytes + (samples - entry->old_samples) * weight;
    set_entry(profile, entry, samples, bytes, bytes * weight * (1 - chance));
}

/* Returns how many samples there have been in all. */
static double read_buckets(GoProfile *profile)
{
    const size_t count = profile->bucket_count;
    uint64_t *places = memory_new(count, sizeof *places);
    BucketCounts *counts = memory_new(count, sizeof *counts);
    for (size_t i = 0; i < count; i++)
        places[i] = profile->buckets[i].address + sizeof(BucketHead) +
                    profile->buckets[i].head.depth * sizeof(uint64_t);
    os_process_peek_each(profile->layout->pid, places, count, counts, sizeof *counts);
    double made = 0;
    for (size_t i = 0; i < count; i++) {
        made += (double)counts[i].made;
        weigh(profile, &profile->buckets[i],
              fmax((double)counts[i].made - (double)counts[i].freed, 0));
    }
    free(counts);
    free(places);
    return made;
}

static void adapt_rate(GoProfile *profile, double samples_a_second)
{
    const GoLayout *layout = profile->layout;
    uint64_t rate = go_word(layout, layout->sampling_rate);
    for (double expected = samples_a_second;
         go_rate_is_soaks(rate) && rate < LAST_RATE && expected > MOST_SAMPLES_A_SECOND;
         expected /= 2)
        rate = 2 * rate + 1;
    if (rate == profile->rate)
        return;
    if (go_rate_is_soaks(rate))
        os_process_poke(layout->pid, layout->sampling_rate, &rate, sizeof rate);
    for (Entry *entry = profile->buckets; entry < profile->buckets + profile->bucket_count; entry++)
        entry->old_samples = entry->samples, entry->old_bytes = entry->bytes;
    profile->rate = rate;
}

static void count_goroutines(GoProfile *profile, const Goroutine *goroutines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (index_get(&profile->start_index, goroutines[i].start))
            continue;
        APPEND(profile->starts, profile->start_count, (Entry){goroutines[i].start});
        index_set(&profile->start_index, goroutines[i].start, (uint32_t)profile->start_count);
    }
    Entry *sums = memory_new(profile->start_count, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        Entry *sum = &sums[index_get(&profile->start_index, goroutines[i].start) - 1];
        sum->samples++, sum->bytes += goroutines[i].stack_bytes;
    }
    for (size_t i = 0; i < profile->start_count; i++)
        set_entry(profile, &profile->starts[i], sums[i].samples, sums[i].bytes, 0);
    free(sums);
}

void go_profile_update(GoProfile *profile, const Goroutine *goroutines, size_t count, double age)
{
    if (!profile->rate)
        adapt_rate(profile, 0);
    find_new_buckets(profile);
    const double made = read_buckets(profile);
    adapt_rate(profile, (made - profile->made) / (age - profile->read_at));
    profile->made = made, profile->read_at = age;
    count_goroutines(profile, goroutines, count);
    profile->writer.table->header.readings++;
}
