#include "harness/holders/paths.h"

#include "base/memory.h"

/* Beyond these, an object stays on the path of the one before it. */
enum { DEEPEST_PATH = 48, MOST_PATHS = 1 << 19 };

Paths paths_new(void)
{
    Paths paths = {0};
    APPEND(paths.items, paths.count, (Path){0});
    return paths;
}

static bool is_same_step(Step a, Step b)
{
    return a.kind == b.kind && a.name == b.name && a.type == b.type;
}

/* Where the step last came, at this path or above it; TOP_PATH if it has not. */
static uint32_t find_above(const Paths *paths, uint32_t path, Step step)
{
    while (path != TOP_PATH && !is_same_step(paths->items[path].step, step))
        path = paths->items[path].parent;
    return path;
}

/* Whether the steps from `second` down to `last` are those from `first` down to before `second`. */
static bool is_periodic(const Paths *paths, uint32_t first, uint32_t second, uint32_t last)
{
    const Path *all = paths->items;
    uint32_t earlier = all[second].parent;
    while (last != second && is_same_step(all[last].step, all[earlier].step) && earlier != first)
        last = all[last].parent, earlier = all[earlier].parent;
    return last == second && earlier == first;
}

static bool is_of_one_type(const Paths *paths, uint32_t first, uint32_t last)
{
    while (last != first && paths->items[last].step.type == paths->items[first].step.type)
        last = paths->items[last].parent;
    return last == first;
}

/* A step may come twice by chance, as in a list of lists. The third time, it is the link of a chain
 * if the steps between repeat too, and of a tree if they stay within one type. */
static uint32_t fold(Paths *paths, uint32_t from, Step step)
{
    const uint32_t second = find_above(paths, from, step),
                   first = find_above(paths, paths->items[second].parent, step);
    if (first == TOP_PATH ||
        !(is_periodic(paths, first, second, from) || is_of_one_type(paths, first, from)))
        return TOP_PATH;
    for (uint32_t at = from; at != paths->items[first].parent; at = paths->items[at].parent)
        paths->items[at].is_link = true;
    return first;
}

static uint32_t follow(Paths *paths, uint32_t from, Step step, uint8_t rank)
{
    const uint64_t key =
        index_key_of_pair((uint64_t)from << 32 | step.type, (uint64_t)step.name << 2 | step.kind);
    uint32_t next = index_get(&paths->onward, key);
    if (next)
        return next;
    const uint8_t depth = paths->items[from].depth;
    if (from != TOP_PATH && (depth == DEEPEST_PATH || paths->onward.count >= MOST_PATHS))
        return from;
    next = fold(paths, from, step);
    if (next == TOP_PATH)
        next = (uint32_t)APPEND(paths->items, paths->count,
                                (Path){from, step, (uint8_t)(depth + 1), rank});
    index_set(&paths->onward, key, next);
    return next;
}

uint32_t paths_root(Paths *paths, Step step, RootRank rank)
{
    return follow(paths, TOP_PATH, step, (uint8_t)rank);
}

uint32_t paths_follow(Paths *paths, uint32_t from, Step step)
{
    return follow(paths, from, step, paths->items[from].rank);
}

bool path_is_shown(const Path *path)
{
    return path->step.kind == EDGE_FIELD || path->step.kind == EDGE_ITEM;
}

bool paths_is_within(const Paths *paths, uint32_t path, uint32_t above)
{
    while (path > above)
        path = paths->items[path].parent;
    return path == above;
}

uint32_t paths_hoist(const Paths *paths, uint32_t path)
{
    while (paths->items[path].depth > 1 &&
           (paths->items[path].is_link || !path_is_shown(&paths->items[path])))
        path = paths->items[path].parent;
    return path;
}

void paths_free(Paths *paths)
{
    free(paths->items);
    index_free(&paths->onward);
}
