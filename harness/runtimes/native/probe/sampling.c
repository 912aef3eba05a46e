/* Which allocations are sampled, and what each stands for. The distance between samples is
 * exponential, so every byte has the same chance, whatever rhythm the program has. */
#include <math.h>

#include "base/random.h"
#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/native/probe/room.h"
#include "harness/runtimes/native/probe/tracker.h"

/* The mean distance, or period, adapts. A busy class is sampled BUSY_RATE times a second. One that
 * would need no period as long as USUAL_PERIOD for that is sampled at QUIET_RATE, or as closely as
 * may be, so that a leak of a few kilobytes a second is measured well. */
static const double BUSY_RATE = 2500, QUIET_RATE = 500, USUAL_PERIOD = 16384, LEAST_PERIOD = 1024;
/* The least period doubles with each this many live samples, which bounds their number. */
static const double SAMPLES_A_DOUBLING = 1024;
static const double WINDOW_SECONDS = 0.05;
enum { WINDOW_SAMPLES = 32 };
/* A distance drawn in a burst would leave the calm after it unsampled, so a thread pauses this
 * often in a mean distance, and draws again. The distribution has no memory, so that adds no bias.
 */
enum { PAUSES = 8 };
/* A block that is resized in place keeps its record until it is this far from it. */
static const double RESIZE_SLACK_BYTES = 65536;

PER_THREAD int64_t bytes_to_next_sample[CLASSES];
PER_THREAD bool is_making_object;
static PER_THREAD int64_t bytes_past_pause[CLASSES]; /* the rest of the drawn distance */
static PER_THREAD double drawn_periods[CLASSES];     /* its mean */
static PER_THREAD uint64_t random_state;

static Module allocator, collector;
static void (*_Atomic on_tick)(void);
static struct {
    _Atomic double period, window_began;
    atomic_int window_samples;
} classes[CLASSES] = {{16384}, {16384}, {65536}, {65536}, {65536}};

void sampling_start(const void *real_malloc)
{
    modules_find(real_malloc, &allocator);
}

void sampling_set_tick(void (*tick)(void))
{
    on_tick = tick;
}

void sampling_ignore_mappings(const void *in_runtime)
{
    modules_find(in_runtime, &collector);
}

/* The time is mixed in, or every forked child would draw as its parent does. */
static void draw_distance(size_t class, double now)
{
    random_state ^= (uint64_t)(now * 1e9) + (uintptr_t)&random_state;
    const double period = drawn_periods[class] = classes[class].period;
    const double distance = -period * log(1 - random_uniform(&random_state));
    bytes_to_next_sample[class] = (int64_t)fmin(distance, fmax(period / PAUSES, 4 * USUAL_PERIOD));
    bytes_past_pause[class] = (int64_t)distance - bytes_to_next_sample[class];
}

static void adapt_period(size_t class, double now)
{
    const double elapsed = now - classes[class].window_began, period = classes[class].period;
    if (classes[class].window_samples < WINDOW_SAMPLES && elapsed < WINDOW_SECONDS)
        return;
    const double bytes_a_second = period * classes[class].window_samples / elapsed;
    const double wanted =
        fmax(bytes_a_second / BUSY_RATE, fmin(bytes_a_second / QUIET_RATE, USUAL_PERIOD));
    const double least = LEAST_PERIOD * exp2((double)live_count(class) / SAMPLES_A_DOUBLING);
    classes[class].period = fmax(fmin(fmax(wanted, period / 8), 2 * period), least);
    classes[class].window_began = now;
    classes[class].window_samples = 0;
}

typedef struct {
    Piece piece, former;
    Allocation kind;
    void *caller;
    size_t class;
} Sampled;

/* What it replaces goes in the same locking, so that a reader does not find both gone. */
static void record(void *context)
{
    const Sampled *sampled = context;
    const Piece piece = sampled->piece, former = sampled->former;
    const Allocation kind = sampled->kind;
    const size_t class = sampled->class;
    TableStack stack;
    process_hold_signals(); /* once, for all the locking below */
    const bool is_object = kind == OF_OBJECT || is_making_object;
    stack_capture(&stack, is_object ? TABLE_OBJECTS : TABLE_BLOCKS,
                  is_object ? NULL : sampled->caller);
    const double size = (double)piece.size,
                 chance = former.address ? 1 : -expm1(-size / drawn_periods[class]),
                 bytes = size / chance;
    Writer *writer = process_lock();
    const Weight weight = {(uint16_t)(writer ? writer_stack(writer, &stack) : NO_STACK),
                           (uint8_t) class,
                           process_forcing(),
                           (float)bytes,
                           (float)(bytes * bytes * (1 - chance)),
                           (uint32_t)fmin(size, UINT32_MAX),
                           live_now()};
    const uintptr_t start = (uintptr_t)piece.address, former_start = (uintptr_t)former.address;
    if (former.address && kind == OF_MAPPING)
        live_remove_range(writer, former_start, former_start + former.size);
    else if (former.address)
        live_remove_block(writer, former.address);
    if (writer && weight.stack != NO_STACK &&
        !(kind == OF_MAPPING ? live_add_range(writer, start, start + piece.size, weight)
                             : live_add_block(writer, piece.address, weight)))
        writer->table->header.dropped++;
    process_unlock();
    process_release_signals();
}

/* An allocator's own mappings are counted as the blocks that it hands out. */
static bool is_the_allocators(Allocation kind, const void *caller)
{
    return kind == OF_MAPPING &&
           (module_holds(&allocator, caller) || module_holds(&collector, caller));
}

static void on_due(void *address, size_t size, Allocation kind, void *caller, size_t class)
{
    const double now = process_seconds();
    /* A thread's first allocation has the same chance as any other. */
    if (!(drawn_periods[class] > 0)) {
        draw_distance(class, now);
        if (!is_due(class, size))
            return;
    }
    if (bytes_to_next_sample[class] + bytes_past_pause[class] < 0) {
        classes[class].window_samples++;
        if (address && size && process_wants_stacks() && !is_the_allocators(kind, caller))
            room_run(record, &(Sampled){{address, size}, {0}, kind, caller, class});
    }
    adapt_period(class, now);
    if (on_tick)
        on_tick();
    /* An allocator maps memory while it holds its lock. */
    if (probe_options.heap && kind != OF_MAPPING && kind != OF_RESIZED_BLOCK)
        heap_tick(now, kind == OF_BLOCK && address ? size : 0);
    draw_distance(class, now);
}

void sampling_take(void *address, size_t size, Allocation kind, void *caller)
{
    const size_t class = kind == OF_OBJECT ? OBJECT_CLASS : size_class(size);
    if (inside_tracker || !(probe_options.sites || probe_options.heap)) {
        bytes_to_next_sample[class] = (int64_t)USUAL_PERIOD;
        bytes_past_pause[class] = INT64_MAX / 2; /* so it is only a pause */
        return;
    }
    const int saved_errno = tracker_enter();
    on_due(address, size, kind, caller, class);
    tracker_leave(saved_errno);
}

/* Another thread may have been given the former address meanwhile, and would lose its sample. */
void sampling_keep(Piece piece, Piece former, Allocation kind, void *caller)
{
    const double error = fabs((double)live_weight_of(piece.address).bytes - (double)piece.size);
    if (inside_tracker || !process_wants_stacks() || is_the_allocators(kind, caller) ||
        (piece.address == former.address && error <= RESIZE_SLACK_BYTES))
        return;
    const int saved_errno = tracker_enter();
    room_run(record, &(Sampled){piece, former, kind, caller, size_class(piece.size)});
    tracker_leave(saved_errno);
}

void sampling_read_heap(void)
{
    if (inside_tracker || !probe_options.heap)
        return;
    const int saved_errno = tracker_enter();
    heap_tick(process_seconds(), 0);
    tracker_leave(saved_errno);
}

/* The guard covers the lock, or a hook called under it would wait for its own thread. */
void sampling_forget_block(void *address)
{
    if (inside_tracker || !live_may_hold(address))
        return;
    inside_tracker = true;
    live_remove_block(process_lock(), address);
    process_unlock();
    inside_tracker = false;
}

void sampling_forget_range(void *address, size_t size)
{
    if (inside_tracker || !live_has_ranges())
        return;
    inside_tracker = true;
    live_remove_range(process_lock(), (uintptr_t)address, (uintptr_t)address + size);
    process_unlock();
    inside_tracker = false;
}
