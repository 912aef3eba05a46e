/* Objects that are reached by the same steps share a path, as all of `carts[*] > history` do. A
 * step that keeps recurring leads back to where it first came, which folds lists and trees. */
#pragma once

#include "harness/holders/graph.h"

typedef struct {
    EdgeKind kind;
    Name name, type; /* of the edge, and of the object that it leads to */
} Step;

/* Above the roots. A path's position is always greater than its parent's. */
enum { TOP_PATH = 0 };

typedef struct {
    uint32_t parent;
    Step step;
    uint8_t depth;
    uint8_t rank; /* of its root */
    bool is_link; /* of a chain or a tree, which belongs to whatever holds its head */
} Path;

typedef struct {
    Path *items;
    size_t count;
    Index onward; /* from a path and a step to the path that follows */
} Paths;

Paths paths_new(void);
uint32_t paths_root(Paths *paths, Step step, RootRank rank);
uint32_t paths_follow(Paths *paths, uint32_t from, Step step);
bool path_is_shown(const Path *path);
/* Whether `path` is `above`, or lies below it. */
bool paths_is_within(const Paths *paths, uint32_t path, uint32_t above);
/* The nearest path, this one or one above it, that the source has a name for. */
uint32_t paths_hoist(const Paths *paths, uint32_t path);
void paths_free(Paths *paths);
