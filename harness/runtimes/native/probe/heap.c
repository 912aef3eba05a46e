/* --heap for native code: the allocator's own figures, which have no sampling error. A reading is
 * taken in passing, by a thread that has just allocated. One that does not allocate has no news. */
#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <sys/types.h>

#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/native/probe/room.h"
#include "harness/runtimes/native/probe/tracker.h"

/* A reading walks the allocator's free lists, so it gets a hundredth of the time at most. */
static const double SHORTEST_GAP_SECONDS = 0.01, COST_SPACING = 100, AGE_SHARE = 0.001;
/* mallinfo's figures wrap at 4 GiB, and could do so between two readings. */
static const double MOST_NARROW_BYTES = 0x1p31;

/* The fields of struct mallinfo, and of mallinfo2. */
enum { ARENA_BYTES = 0, MAPPED_BYTES = 4, USED_BYTES = 7, FIELDS = 10 };

typedef struct {
    size_t fields[FIELDS];
} WideFigures;

typedef struct {
    unsigned fields[FIELDS];
} NarrowFigures;

static WideFigures (*read_wide)(void);
static NarrowFigures (*read_narrow)(void);
static Heap (*read_runtime)(void);
static bool has_overflowed;
static Heap latest; /* a child's first is its parent's last */

static struct {
    OWN_PAGES atomic_flag is_busy;
    _Atomic double due;
    double began;
    Heap inherited;
} own;
WIPED_ON_FORK(own)

/* Only if it is the allocator's own: glibc's would tell of an empty heap beside another allocator.
 */
static void *find_beside(const void *real_malloc, const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    Module allocator;
    const bool is_beside =
        modules_find(real_malloc, &allocator) && module_holds(&allocator, function);
    return is_beside ? function : NULL;
}

static bool is_ours(const void *function)
{
    Module tracker;
    return modules_find(&own, &tracker) && module_holds(&tracker, function);
}

/* A program that is not position-independent, and takes malloc's address, has a stub by that name
 * which only passes the call on. */
static bool is_stub(const void *function)
{
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(function, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx == SHN_UNDEF;
}

/* Else the program has an allocator built in, or preloaded. */
static bool is_in_use(void *real_malloc, bool is_late)
{
    const void *first = dlsym(RTLD_DEFAULT, "malloc");
    return is_late ? bindings_change(&(Binding){real_malloc, real_malloc}, 1) > 0 || read_narrow
                   : is_ours(first) || is_stub(first);
}

void heap_start(void *real_malloc, bool is_late)
{
    if (is_in_use(real_malloc, is_late)) {
        read_wide = find_beside(real_malloc, "mallinfo2");
        read_narrow = find_beside(real_malloc, "mallinfo");
    }
    if (!probe_options.heap || read_wide || read_narrow)
        return;
    Writer *writer = process_lock();
    writer_trouble(writer, "its allocator is not glibc's, and does not tell its live bytes");
    writer_gauge(writer, "live_heap_bytes", NAN);
    writer_gauge(writer, "heap_size_bytes", NAN);
    process_unlock();
}

void heap_set_source(Heap (*source)(void))
{
    read_runtime = source;
}

Heap heap_of_malloc(void)
{
    if (!read_wide && !read_narrow)
        return (Heap){NAN, NAN};
    double fields[FIELDS];
    const WideFigures wide = read_wide ? read_wide() : (WideFigures){0};
    const NarrowFigures narrow = read_wide ? (NarrowFigures){0} : read_narrow();
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = (double)(wide.fields[i] + narrow.fields[i]);
    const Heap heap = {fields[USED_BYTES] + fields[MAPPED_BYTES],
                       fields[ARENA_BYTES] + fields[MAPPED_BYTES]};
    has_overflowed = has_overflowed || (!read_wide && heap.size_bytes > MOST_NARROW_BYTES);
    return has_overflowed ? (Heap){NAN, NAN} : heap;
}

static void publish(Heap heap)
{
    Writer *writer = process_lock();
    if (writer) {
        if (has_overflowed)
            writer_trouble(writer, "its heap is over 2 GiB, which glibc cannot tell before 2.33");
        writer_gauge(writer, "live_heap_bytes", heap.live_bytes - own.inherited.live_bytes);
        writer_gauge(writer, "heap_size_bytes", heap.size_bytes - own.inherited.size_bytes);
        writer->table->header.readings++;
    }
    process_unlock();
}

typedef struct {
    double now;
    size_t new_bytes;
} Tick;

static void take_reading(void *context)
{
    const Tick *tick = context;
    const double now = tick->now;
    const double work_before = process_work_seconds();
    if (!(own.began > 0)) { /* and most children call exec before they are due */
        own.began = now;
        own.inherited = latest;
    } else {
        const Heap native = heap_of_malloc(), runtime = read_runtime ? read_runtime() : (Heap){0};
        latest = (Heap){native.live_bytes + runtime.live_bytes - (double)tick->new_bytes,
                        native.size_bytes + runtime.size_bytes};
        /* What a child frees of its inheritance must not cancel what it adds later. */
        own.inherited = (Heap){fmin(own.inherited.live_bytes, fmax(latest.live_bytes, 0)),
                               fmin(own.inherited.size_bytes, latest.size_bytes)};
        publish(latest);
    }
    const double end = process_seconds(), cost = process_work_seconds() - work_before;
    own.due =
        end + fmax(fmax(SHORTEST_GAP_SECONDS, COST_SPACING * cost), AGE_SHARE * (now - own.began));
}

void heap_tick(double now, size_t new_bytes)
{
    if (now < own.due || !(read_wide || read_narrow) || atomic_flag_test_and_set(&own.is_busy))
        return;
    room_run(take_reading, &(Tick){now, new_bytes});
    atomic_flag_clear(&own.is_busy);
}
