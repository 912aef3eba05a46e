/* One heap, as its snapshots show it. Each object is put on the shortest path that leads to it from
 * the best rank of root. */
#pragma once

#include "harness/holders/paths.h"

enum { MOST_SNAPSHOTS = 3 };

/* How a runtime's own kinds of holder are known. All the names that a sign has must be there. */
typedef struct {
    HolderKind kind;
    const char *step;  /* the name or type of one of the last two steps that its path shows */
    const char *type;  /* the container's */
    const char *holds; /* the name or type of a step that most of its items lead to */
} HolderSign;

/* All the objects on one path. */
typedef struct {
    double objects, bytes, items;
} PathTotal;

typedef struct {
    double second, pause_seconds; /* when it was begun, and how long the program stood still */
    PathTotal *totals;            /* by path. Later paths had no objects yet */
    size_t total_count;
} Snapshot;

/* Of the latest graph. */
typedef struct {
    uint32_t *order; /* the objects that were reached, each after its parent */
    size_t count;
    uint32_t *parents, *paths; /* by object. One that was not reached has TOP_PATH */
} Search;

typedef struct {
    Language language;
    const HolderSign *signs; /* they end with HOLDER_PLAIN */
    uint64_t table;          /* tells its stacks from those of another table: see Site's `stacks` */
    Names names;
    Paths paths;
    Snapshot snapshots[MOST_SNAPSHOTS];
    size_t count;
    Graph graph; /* the latest, without its edges */
    Search search;
} HeapMap;

HeapMap *heap_map_new(Language language, const HolderSign *signs, uint64_t table);
/* Frees what is kept of the latest graph, and gives an empty one with the map's names. */
Graph *heap_map_begin(HeapMap *map);
/* Once that graph is filled in. The snapshots come in their order. */
void heap_map_finish(HeapMap *map, double second, double pause_seconds);
PathTotal heap_map_total(const Snapshot *snapshot, uint32_t path);
PathTotal heap_map_latest(const HeapMap *map, uint32_t path);
/* For each path, the items of its containers: their own, else those of the structures that they
 * hide, else the links of their chains. The caller frees it. */
double *heap_map_count_items(const HeapMap *map, const Snapshot *snapshot);
void heap_map_free(HeapMap *map);
