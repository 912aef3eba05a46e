#include "engine/spares.h"

#include <stdlib.h>

#include "base/memory.h"

#ifdef __SANITIZE_ADDRESS__
enum { SHELF_BYTES = 0 }; /* it must see each tensor die */
#else
enum { SHELF_BYTES = 2 << 20 };
#endif
enum { SHELVES = 17, SHELF_ITEMS = 512, LARGEST_ITEM = SHELF_BYTES / 32 };
enum { TAKES_PER_SWEEP = 4096 }; /* several steps of a large model */
/* A shelf's spares are reported from when its demand grows until the run is this many times as
 * old. That spans the gaps of even a slow leak. */
enum { REPORTING_SPAN = 4 };

/* Each has items of one size. Like the heap itself, they are the process's. */
static struct Shelf {
    size_t bytes, count;
    size_t idle; /* the fewest that it has had since the last sweep */
    size_t in_use;
    size_t peak, former_peak; /* of in_use at a shortage: since the last sweep, and before it */
    size_t reports_until;     /* a count of takes */
    void *items[SHELF_ITEMS];
} shelves[SHELVES];
static size_t takes;
static void *(*profiler)(void *memory, size_t bytes);

void spares_tell_profiler(void *(*on_reuse)(void *memory, size_t bytes))
{
    profiler = on_reuse;
    takes = 0; /* the run's age, for REPORTING_SPAN */
}

/* What no step asks for any more would otherwise pile up, and look like a leak. */
static void free_idle(void)
{
    for (struct Shelf *shelf = shelves; shelf < shelves + SHELVES; shelf++) {
        for (; shelf->idle; shelf->idle--)
            free(shelf->items[--shelf->count]);
        shelf->idle = shelf->count;
        shelf->former_peak = shelf->peak;
        shelf->peak = 0;
    }
}

/* A leak soon empties its shelf. So does each step that needs more than a shelf holds, but that
 * step's demand does not grow. */
static void note_shortage(struct Shelf *shelf)
{
    shelf->peak = MAX_OF(shelf->peak, shelf->in_use);
    if (profiler && shelf->in_use > shelf->former_peak)
        shelf->reports_until = REPORTING_SPAN * (takes + TAKES_PER_SWEEP);
}

void *spares_take(size_t bytes)
{
    if (++takes % TAKES_PER_SWEEP == 0)
        free_idle();
    struct Shelf *shelf = &shelves[bytes % SHELVES];
    shelf->in_use++;
    if (shelf->bytes != bytes || !shelf->count) {
        note_shortage(shelf);
        return malloc(bytes);
    }
    void *memory = shelf->items[--shelf->count];
    shelf->idle = MIN_OF(shelf->idle, shelf->count);
    /* Both are tail calls, so a site has one stack whether its block is new or a spare. */
    return takes < shelf->reports_until ? profiler(memory, bytes) : memory;
}

void spares_give(void *memory, size_t bytes)
{
    struct Shelf *shelf = &shelves[bytes % SHELVES];
    shelf->in_use--;
    if (!shelf->count)
        shelf->bytes = bytes;
    if (shelf->bytes == bytes && bytes <= LARGEST_ITEM && shelf->count < SHELF_ITEMS &&
        shelf->count * bytes < SHELF_BYTES)
        shelf->items[shelf->count++] = memory;
    else
        free(memory);
}

void spares_free(void)
{
    for (struct Shelf *shelf = shelves; shelf < shelves + SHELVES; shelf++)
        shelf->idle = shelf->count;
    free_idle();
}
