/* soak-sites.so, the tracker: preloaded into a workload, it samples allocations by bytes.
 *
 * It must do no harm. So it allocates nothing from the workload's heap, starts no thread (but on a
 * visit to a running Python), keeps no descriptor, leaves errno alone and is no cancellation point.
 * Its fast paths take no lock, and its one lock is free in every forked child. */
#pragma once

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "harness/runtimes/launcher/probe/launcher.h"
#include "harness/runtimes/probe/guest.h"
#include "harness/runtimes/probe/writer.h"

#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))
#define RARE __attribute__((noinline, cold))
#define CALLER __builtin_return_address(0)
/* The tracker's large variables each begin with OWN_PAGES, and are followed by WIPED_ON_FORK. A
 * forked child finds them zeroed, however it was forked. */
#define OWN_PAGES _Alignas(65536)
#define WIPED_ON_FORK(name)                                                                        \
    __attribute__((constructor(101))) static void wipe_##name(void)                                \
    {                                                                                              \
        process_wipe_on_fork(&name, sizeof name);                                                  \
    }

/* process.c: the tracker's life in one process. */

typedef struct {
    bool sites, heap;
} ProbeOptions;

extern ProbeOptions probe_options;     /* none while the tracker is off */
extern PER_THREAD bool inside_tracker; /* the guard against re-entry; set it around all below */

/* Sets the guard around work that may change errno. Give tracker_leave what it returns. */
static inline int tracker_enter(void)
{
    const int saved_errno = errno;
    inside_tracker = true;
    return saved_errno;
}

static inline void tracker_leave(int saved_errno)
{
    inside_tracker = false;
    errno = saved_errno;
}

/* False if this process is not to be tracked. Otherwise it has its table, and its options. */
bool process_start(void);
/* A visit to a running program, which soak knows by `pid`. The tracker is off until the caller sets
 * its options, and again once it has left. */
bool process_enter(const char *tables, int pid);
void process_leave(void);
void process_forget_visit(void); /* in a forked child */
/* Switches the tracker off for good, here and in what this process forks. It then makes no system
 * call. With no lock held. */
void process_stand_aside(const char *clause);
bool process_has_stood_aside(void);
/* After that, in a process of one thread: unmaps all of the tracker's memory but `kept`. */
void process_give_back_memory(const void *kept);
void process_wipe_on_fork(void *pages, size_t bytes);
void process_set_language(TableLanguage language); /* while starting; a child inherits it */
double process_seconds(void);
double process_work_seconds(void); /* this thread's CPU time */
/* Takes the lock. Gives this process's table, or NULL if it has none; unlock either way. Nothing
 * that may wait for the workload is called under it. */
Writer *process_lock(void);
void process_unlock(void);
void process_trouble(const char *clause); /* takes the lock itself */
/* The lock holds signals back, since a handler may park its thread, or never return. Holds nest, so
 * one around many lockings saves their system calls. */
void process_hold_signals(void);
void process_release_signals(void);
/* TableHeader's `forcing`. It needs no lock. */
uint32_t process_forcing(void);
void process_mark_forcing(void);
bool process_wants_stacks(void);

/* hooks.c */

void hooks_start_late(void); /* on a visit, in place of the constructor */
void hooks_bind(bool is_on);

/* bindings.c */

typedef struct {
    void *from, *to;
} Binding;

/* In every module but the tracker. Returns how many slots it found. */
size_t bindings_change(const Binding *bindings, size_t count);

/* sampling.c: which allocations are sampled. */

/* Each class is sampled apart, or a churn of large blocks would use up all the samples, and a leak
 * of small ones get none. */
enum { SIZE_CLASSES = 4, OBJECT_CLASS = SIZE_CLASSES, DEVICE_CLASS, CLASSES };
/* A block that is resized to this much keeps its sample, which then stands for it alone. If each
 * resize were a new draw, a buffer that is appended to all the time would seem to come and go. The
 * estimate stays unbiased, since a block without a sample is drawn as ever. */
enum { LEAST_RESIZED_BYTES = 1 << 20 };

static inline size_t size_class(size_t size)
{
    return (size_t)(size >= 128) + (size_t)(size >= 2048) + (size_t)(size >= 32768);
}

extern PER_THREAD int64_t bytes_to_next_sample[CLASSES];
/* While a runtime sets it, a sampled block is one of its objects, and needs no native frames. */
extern PER_THREAD bool is_making_object;

/* Counts an allocation, and tells whether it may be the next sample. The mask keeps a huge request
 * from overflowing the count. */
static inline bool is_due(size_t class, size_t size)
{
    return __builtin_expect((bytes_to_next_sample[class] -= (int64_t)(size & INT64_MAX >> 8)) < 0,
                            0);
}

typedef enum { OF_BLOCK, OF_RESIZED_BLOCK, OF_MAPPING, OF_OBJECT } Allocation;

typedef struct {
    void *address;
    size_t size;
} Piece;

void sampling_start(const void *real_malloc);
/* `tick` is then called often while the program allocates: by any thread, even inside the loader,
 * with the guard set and no lock held. */
void sampling_set_tick(void (*tick)(void));
void sampling_ignore_mappings(const void *in_runtime);
/* These five guard and lock by themselves. The first is for when is_due has said so. `caller` is
 * the return address of the hook; an object's stack has no native frames, and needs none. */
void sampling_take(void *address, size_t size, Allocation kind, void *caller);
/* Puts an exact record in the place of the former. A block's former size is not needed. */
void sampling_keep(Piece piece, Piece former, Allocation kind, void *caller);
/* For a resize, the heap is read first: the block then counts, without what is new in it. */
void sampling_read_heap(void);
void sampling_forget_block(void *address); /* or object; only if live_is_marked */
void sampling_forget_range(void *address, size_t size);

/* stack.c: the calling thread's stack, in native frames and its runtime's. With no lock held. */

void stack_set_frame_source(FrameSource *source, const void *in_runtime);
bool stack_is_straight_from_generated_code(void);
/* From `caller` outwards. If that is NULL, it has only the runtime's frames. */
void stack_capture(TableStack *stack, TableStackKind kind, void *caller);

/* heap.c: --heap. */

typedef struct {
    double live_bytes, size_bytes;
} Heap;

/* `is_late`: the tracker was not preloaded. */
void heap_start(void *real_malloc, bool is_late);
Heap heap_of_malloc(void); /* NAN if the allocator does not tell */
/* What a runtime keeps outside malloc, which is added to each reading. For use while starting. */
void heap_set_source(Heap (*source)(void));
/* Takes a reading if one is due. With no lock held. It leaves out the block that has just been
 * allocated, since the largest would otherwise be in every reading. */
void heap_tick(double now, size_t new_bytes);

/* threads.c */

void threads_start(void);

/* ../python: it does nothing unless the program has CPython in it. */

void python_start(void);

/* live.c: the sampled blocks and mappings that are still live. With the lock held, except where it
 * says otherwise. */

typedef struct {
    uint16_t stack;
    uint8_t class;
    uint32_t forcing;      /* as it was when the sample was taken */
    float bytes, variance; /* what it stands for */
    uint32_t own_bytes;    /* at most UINT32_MAX */
    uint32_t born;         /* as live_now gives it */
} Weight;

/* A live sample, as a snapshot needs it. */
typedef struct {
    uintptr_t start, end;
    bool is_the_runtimes; /* it came through the allocator of a runtime's objects */
    SnapshotSample sample;
} LiveSample;

enum { BUCKET_BITS = 16 };

typedef struct {
    /* One bit for each bucket that has any. Every free looks here, so it must stay in the cache. */
    OWN_PAGES _Atomic uint64_t bits[(1 << BUCKET_BITS) / 64];
} LiveMarks;

extern LiveMarks live_marks;

static inline size_t live_bucket_of(const void *address)
{
    return (uintptr_t)address * 0x9E3779B97F4A7C15u >> (64 - BUCKET_BITS);
}

static inline bool live_is_marked(const void *address) /* with no lock */
{
    const size_t bucket = live_bucket_of(address);
    return atomic_load_explicit(&live_marks.bits[bucket / 64], memory_order_relaxed) >>
               bucket % 64 &
           1;
}

void live_start(void);
void live_clear(void);
uint32_t live_now(void); /* with no lock */
size_t live_count_all(void);
/* `samples` has room for live_count_all of them. Returns how many there are. */
size_t live_list(const Writer *writer, LiveSample *samples);
bool live_may_hold(const void *address);    /* with no lock */
Weight live_weight_of(const void *address); /* with no lock; zero if it is not found */
bool live_has_ranges(void);                 /* with no lock */
size_t live_count(size_t class);            /* with no lock */
/* With no lock: 1 before a resize that keeps its sample, and -1 after. Meanwhile, another thread
 * may rightly be given that sample's address. */
void live_count_resizes(int change);
/* These two replace what they have at the same place, which must have been freed unseen. */
bool live_add_range(Writer *writer, uintptr_t start, uintptr_t end, Weight weight);
bool live_add_block(Writer *writer, void *address, Weight weight);
void live_remove_block(Writer *writer, void *address);
void live_remove_range(Writer *writer, uintptr_t start, uintptr_t end);
