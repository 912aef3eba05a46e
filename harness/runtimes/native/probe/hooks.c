/* The functions that are interposed. Each passes the call on to the next library that has it, so
 * a user's own preloaded allocator still does the work. C++'s `new` arrives through malloc,
 * and reallocarray through whichever realloc the program has. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "harness/runtimes/launcher/probe/java.h"
#include "harness/runtimes/launcher/probe/node.h"
#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/native/probe/room.h"
#include "harness/runtimes/native/probe/unwind.h"

#define EACH_HOOKED(X)                                                                             \
    X(malloc)                                                                                      \
    X(calloc)                                                                                      \
    X(realloc)                                                                                     \
    X(free)                                                                                        \
    X(memalign)                                                                                    \
    X(aligned_alloc) X(posix_memalign) X(valloc) X(pvalloc) X(mmap) X(munmap) X(mremap) X(dlclose)

#define DECLARE(name) __typeof__(name) *name;
static struct {
    EACH_HOOKED(DECLARE)
} real;

/* Some versions of dlsym allocate, before any allocator is known. That memory is never freed. */
static _Alignas(64) char early[8192];
static size_t early_used;
static bool resolving;

static void *take_early(size_t size)
{
    void *block = size <= sizeof early - early_used ? early + early_used : NULL;
    early_used += block ? (size + 63) / 64 * 64 : 0;
    return block;
}

static bool is_early(const void *block)
{
    return (uintptr_t)block - (uintptr_t)early < sizeof early;
}

/* The first call comes before any second thread exists. False while it is under way. */
RARE static bool resolve(void)
{
    if (resolving)
        return false;
    resolving = true;
    __typeof__(real) found;
#define FIND(name) found.name = dlsym(RTLD_NEXT, #name);
    EACH_HOOKED(FIND)
    real = found;
    resolving = false;
    return true;
}

#define READY(name) (__builtin_expect(real.name != NULL, 1) || resolve())

static inline void *counted(void *block, size_t size, void *caller)
{
    if (is_due(size_class(size), size))
        sampling_take(block, size, OF_BLOCK, caller);
    return block;
}

RARE static void *reuse_block_slowly(void *block, size_t size, void *caller)
{
    sampling_forget_block(block);
    return counted(block, size, caller);
}

static void *reuse_block(void *block, size_t size)
{
    return live_is_marked(block) ? reuse_block_slowly(block, size, CALLER)
                                 : counted(block, size, CALLER);
}

EXPORTED const Tracker soak_tracker = {stack_set_frame_source, process_mark_forcing,
                                       stack_is_straight_from_generated_code,
                                       sampling_ignore_mappings, reuse_block};

/* Before the launcher's, which may hide the variables. */
__attribute__((constructor(102))) static void start(void)
{
    const int saved_errno = tracker_enter();
    if (READY(malloc) && process_start()) {
        modules_start();
        room_start();
        unwind_start();
        live_start();
        sampling_start(real.malloc);
        /* Node.js and the JVM have probes for their heaps, so malloc's figures are not read. */
        const void *node = node_find_code();
        if (node)
            sampling_ignore_mappings(node);
        else if (!java_is_running())
            heap_start(real.malloc, false);
        threads_start();
        python_start();
    }
    dlerror();
    tracker_leave(saved_errno);
}

#define ONE(name) +1 // NOLINT(bugprone-macro-parentheses)
enum { HOOKS = EACH_HOOKED(ONE) };
static Binding to_hooks[HOOKS], from_hooks[HOOKS];

/* The tracker's own references to these names lead to the C library, which was there first. */
static void find_hooks(void)
{
    Dl_info place;
    void *tracker = dladdr(&real, &place) ? dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    size_t count = 0;
#define BIND(name) to_hooks[count++] = (Binding){real.name, dlsym(tracker, #name)};
    EACH_HOOKED(BIND)
    for (size_t i = 0; i < HOOKS; i++)
        from_hooks[i] = (Binding){to_hooks[i].to, to_hooks[i].from};
}

void hooks_start_late(void)
{
    if (!to_hooks[0].to) {
        find_hooks();
        modules_start();
        unwind_start();
        sampling_start(real.malloc);
    }
    process_lock();
    unwind_forget(); /* libraries have come and gone unseen */
    process_unlock();
    heap_start(real.malloc, true);
}

void hooks_bind(bool is_on)
{
    bindings_change(is_on ? to_hooks : from_hooks, HOOKS);
}

RARE static void *malloc_slowly(size_t size, void *caller)
{
    if (!READY(malloc))
        return take_early(size);
    /* The count has run out for this block, and not for a mapping that the allocator makes for it.
     */
    int64_t *count = &bytes_to_next_sample[size_class(size)];
    const int64_t run_out = *count;
    *count = INT64_MAX;
    void *block = real.malloc(size);
    *count = run_out;
    sampling_take(block, size, OF_BLOCK, caller);
    return block;
}

/* The usual call, here and in free, is a few instructions and a jump. */
EXPORTED void *malloc(size_t size)
{
    return is_due(size_class(size), size) || !real.malloc ? malloc_slowly(size, CALLER)
                                                          : real.malloc(size);
}

RARE static void free_slowly(void *block)
{
    if (is_early(block) || !READY(free))
        return;
    sampling_forget_block(block); /* first, or another thread could be given the same address */
    real.free(block);
}

EXPORTED void free(void *block)
{
    if (live_is_marked(block) || is_early(block) || !real.free)
        free_slowly(block);
    else
        real.free(block);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return READY(calloc) ? counted(real.calloc(count, size), count * size, CALLER)
                         : take_early(count * size);
}

static void *resize_with_sample(void *block, size_t size, void *caller)
{
    live_count_resizes(1);
    void *moved = real.realloc(block, size);
    if (moved)
        sampling_keep((Piece){moved, size}, (Piece){block}, OF_RESIZED_BLOCK, caller);
    live_count_resizes(-1);
    return moved;
}

static inline void *resize(void *block, size_t size, void *caller)
{
    const size_t class = size_class(size);
    if (bytes_to_next_sample[class] < (int64_t)size)
        sampling_read_heap();
    const bool is_marked = live_is_marked(block);
    const bool is_kept =
        is_marked && size >= LEAST_RESIZED_BYTES && live_weight_of(block).bytes > 0;
    if (is_marked && !is_kept)
        sampling_forget_block(block);
    void *moved = is_kept ? resize_with_sample(block, size, caller) : real.realloc(block, size);
    if (is_due(class, size))
        sampling_take(is_kept ? NULL : moved, size, OF_RESIZED_BLOCK, caller);
    return moved;
}

EXPORTED void *realloc(void *block, size_t size)
{
    if (is_early(block) || !READY(realloc)) {
        void *moved = malloc(size);
        const size_t room = block ? (size_t)(early + sizeof early - (char *)block) : 0;
        return moved && block ? memcpy(moved, block, size < room ? size : room) : moved;
    }
    return block ? resize(block, size, CALLER) : counted(real.realloc(NULL, size), size, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return READY(memalign) ? counted(real.memalign(alignment, size), size, CALLER) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return READY(aligned_alloc) ? counted(real.aligned_alloc(alignment, size), size, CALLER) : NULL;
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    const int failure =
        READY(posix_memalign) ? real.posix_memalign(block, alignment, size) : ENOMEM;
    if (!failure)
        counted(*block, size, CALLER);
    return failure;
}

EXPORTED void *valloc(size_t size)
{
    return READY(valloc) ? counted(real.valloc(size), size, CALLER) : NULL;
}

EXPORTED void *pvalloc(size_t size)
{
    return READY(pvalloc) ? counted(real.pvalloc(size), size, CALLER) : NULL;
}

/* Where mappings that are not counted begin, since mremap is not told what it moves. One that loses
 * its slot to another is taken for memory. */
static void *_Atomic *uncounted_slot(const void *address)
{
    enum { SLOTS = 1021, PAGE_BITS = 12 };
    static void *_Atomic slots[SLOTS];
    return &slots[((uintptr_t)address >> PAGE_BITS) % SLOTS];
}

static void note_mapping(void *address, bool is_memory)
{
    void *_Atomic *slot = uncounted_slot(address);
    if (!is_memory)
        *slot = address;
    else if (*slot == address)
        *slot = NULL;
}

static inline void count_mapping(void *address, size_t size, void *caller)
{
    if (is_due(size_class(size), size))
        sampling_take(address, size, OF_MAPPING, caller);
}

/* A reservation that cannot be written is not memory yet. */
EXPORTED void *mmap(void *wanted, size_t size, int access, int flags, int fd, off_t offset)
{
    void *address = READY(mmap) ? real.mmap(wanted, size, access, flags, fd, offset) : MAP_FAILED;
    if (address == MAP_FAILED)
        return address;
    const bool is_memory = flags & MAP_ANONYMOUS && access & PROT_WRITE;
    note_mapping(address, is_memory);
    if (flags & MAP_FIXED)
        sampling_forget_range(address, size);
    if (is_memory)
        count_mapping(address, size, CALLER);
    return address;
}

EXPORTED void *mmap64(void *wanted, size_t size, int access, int flags, int fd, off64_t offset)
    __attribute__((alias("mmap")));

EXPORTED int munmap(void *address, size_t size)
{
    sampling_forget_range(address, size);
    return READY(munmap) ? real.munmap(address, size) : -1;
}

EXPORTED void *mremap(void *former, size_t former_size, size_t size, int flags, ...)
{
    va_list more;
    va_start(more, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(more, void *) : NULL;
    va_end(more);
    const bool is_memory = *uncounted_slot(former) != former;
    void *address =
        READY(mremap) ? real.mremap(former, former_size, size, flags, wanted) : MAP_FAILED;
    if (address == MAP_FAILED)
        return address;
    note_mapping(address, is_memory);
    if (is_memory && size >= LEAST_RESIZED_BYTES) { /* cheap enough, beside the system call */
        sampling_keep((Piece){address, size}, (Piece){former, former_size}, OF_MAPPING, CALLER);
        return address;
    }
    sampling_forget_range(former, former_size);
    sampling_forget_range(address, size);
    if (is_memory)
        count_mapping(address, size, CALLER);
    return address;
}

EXPORTED int dlclose(void *library)
{
    const int failure = READY(dlclose) ? real.dlclose(library) : -1;
    if ((probe_options.sites || probe_options.heap) && !inside_tracker) {
        const int saved_errno = tracker_enter();
        process_lock();
        unwind_forget();
        process_unlock();
        tracker_leave(saved_errno);
    }
    return failure;
}
