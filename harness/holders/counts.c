/* Three snapshots, some seconds apart. A holder is the parent of the topmost path whose count
 * rises in both intervals, or an object whose own size does. Two snapshots would not do, since what
 * is only passing through differs between any two. */
#include <math.h>

#include "base/memory.h"
#include "harness/holders/suspects.h"

/* The smaller of the two rises is at least this share of the larger. */
static const double STEADY_SHARE = 0.2;
/* New objects bring about as many below them as the old ones have. If a path gains this many times
 * more, then it grows by itself, whatever its parent does. */
static const double OWN_GROWTH_FACTOR = 4;

typedef struct {
    double first, middle, last;
} Progression;

static bool rises(Progression values)
{
    const double early = values.middle - values.first, late = values.last - values.middle;
    return fmin(early, late) > STEADY_SHARE * fmax(early, late) && early > 0;
}

static double rise_of(Progression values)
{
    return values.last - values.first;
}

#define PROGRESSION(map, path, field)                                                              \
    (Progression)                                                                                  \
    {                                                                                              \
        heap_map_total(&(map)->snapshots[0], path).field,                                          \
            heap_map_total(&(map)->snapshots[1], path).field,                                      \
            heap_map_total(&(map)->snapshots[2], path).field                                       \
    }

static bool comes_with_parent(const HeapMap *map, uint32_t path)
{
    const Progression own = PROGRESSION(map, path, objects),
                      parent = PROGRESSION(map, map->paths.items[path].parent, objects);
    return rises(parent) &&
           rise_of(own) / rise_of(parent) <= OWN_GROWTH_FACTOR * own.last / parent.last + 1;
}

/* For each path that grows, the path that holds it. */
static uint32_t *holders_of_paths(const HeapMap *map)
{
    uint32_t *holders = memory_new(map->paths.count, sizeof *holders);
    for (uint32_t at = 1; at < map->paths.count; at++) {
        const uint32_t parent = map->paths.items[at].parent;
        if (rises(PROGRESSION(map, at, objects)))
            holders[at] = comes_with_parent(map, at) ? holders[parent] : parent;
        else if (rises(PROGRESSION(map, at, bytes)))
            holders[at] = at;
    }
    return holders;
}

/* A program that is paced makes up for a pause, and one that runs flat out does not. The measured
 * rate tells which this is. */
static double working_seconds(const Inquiry *inquiry, double bytes)
{
    const Snapshot *snapshots = inquiry->map->snapshots;
    const double whole = snapshots[2].second - snapshots[0].second,
                 unpaused = whole - snapshots[0].pause_seconds - snapshots[1].pause_seconds;
    return fmin(fmax(bytes / inquiry->question->per_second, unpaused), whole);
}

static void count_items(Inquiry *inquiry, double seconds)
{
    double *before = heap_map_count_items(inquiry->map, &inquiry->map->snapshots[0]);
    for (Suspect *each = inquiry->suspects; each < inquiry->suspects + inquiry->count; each++)
        if (inquiry->items[each->path] > before[each->path])
            each->items_per_second = (inquiry->items[each->path] - before[each->path]) / seconds;
    free(before);
}

void counts_find(Inquiry *inquiry)
{
    const HeapMap *map = inquiry->map;
    uint32_t *holders = holders_of_paths(map);
    double bytes = 0;
    for (uint32_t at = 1; at < map->paths.count; at++)
        bytes += holders[at] != TOP_PATH ? rise_of(PROGRESSION(map, at, bytes)) : 0;
    const double seconds = working_seconds(inquiry, bytes);
    for (uint32_t at = 1; at < map->paths.count; at++) {
        const double per_second = rise_of(PROGRESSION(map, at, bytes)) / seconds;
        inquiry->type_weights[map->paths.items[at].step.type] += per_second;
        if (holders[at] == TOP_PATH)
            continue;
        Suspect *suspect = inquiry_suspect(inquiry, holders[at]);
        suspect->weight += per_second;
        suspect->item_type =
            suspect->item_type ? suspect->item_type : map->paths.items[at].step.type;
    }
    count_items(inquiry, seconds);
    free(holders);
}
