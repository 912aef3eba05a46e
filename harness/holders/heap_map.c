#include "harness/holders/heap_map.h"

#include <math.h>

#include "base/memory.h"

/* A breadth-first search. `order` is its queue. */
typedef struct {
    const Graph *graph;
    Paths *paths;
    Search *search;
    size_t firm_done, faint_done; /* how many of the queue have had those edges followed */
} Searcher;

HeapMap *heap_map_new(Language language, const HolderSign *signs, uint64_t table)
{
    HeapMap *map = memory_new(1, sizeof *map);
    *map = (HeapMap){language, signs, table, .paths = paths_new(), .graph = {&map->names}};
    return map;
}

Graph *heap_map_begin(HeapMap *map)
{
    free(map->search.order);
    free(map->search.parents);
    free(map->search.paths);
    map->search = (Search){0};
    graph_free(&map->graph);
    return &map->graph;
}

static void follow_edges(Searcher *searcher, uint32_t from, bool are_faint)
{
    const Graph *graph = searcher->graph;
    Search *search = searcher->search;
    FOR_EACH_EDGE (edge, graph, from) {
        if (edge->to >= graph->object_count || (edge->kind == EDGE_FAINT) != are_faint ||
            search->paths[edge->to] != TOP_PATH)
            continue;
        const Step step = {edge->kind, edge->name, graph->objects[edge->to].type};
        search->paths[edge->to] = paths_follow(searcher->paths, search->paths[from], step);
        search->parents[edge->to] = from;
        search->order[search->count++] = edge->to;
    }
}

static void spread(Searcher *searcher, bool takes_faint_edges)
{
    const Search *search = searcher->search;
    for (;;) {
        if (searcher->firm_done < search->count)
            follow_edges(searcher, search->order[searcher->firm_done++], false);
        else if (takes_faint_edges && searcher->faint_done < search->count)
            follow_edges(searcher, search->order[searcher->faint_done++], true);
        else
            return;
    }
}

/* Every root gets its path first, so that none is reached through another. A root that is passed
 * over loses its name. */
static void place_roots(Graph *graph, Paths *paths, Search *search)
{
    Index suspended = {0};
    for (const GraphRoot *root = graph->roots; root < graph->roots + graph->root_count; root++)
        if (root->rank == RANK_SUSPENDED)
            index_set(&suspended, root->name, index_get(&suspended, root->name) + 1);
    for (GraphRoot *root = graph->roots; root < graph->roots + graph->root_count; root++) {
        if (search->paths[root->object] != TOP_PATH ||
            (root->rank == RANK_SUSPENDED && index_get(&suspended, root->name) > 1))
            root->name = 0;
        if (!root->name)
            continue;
        const Step step = {EDGE_FIELD, root->name, graph->objects[root->object].type};
        search->paths[root->object] = paths_root(paths, step, root->rank);
        search->parents[root->object] = NO_OBJECT;
    }
    index_free(&suspended);
}

static Search search_graph(Graph *graph, Paths *paths)
{
    Search search = {memory_new(graph->object_count, sizeof *search.order), 0,
                     memory_new(graph->object_count, sizeof *search.parents),
                     memory_new(graph->object_count, sizeof *search.paths)};
    Searcher searcher = {graph, paths, &search};
    place_roots(graph, paths, &search);
    for (RootRank rank = 0; rank < RANK_COUNT; rank++) {
        for (const GraphRoot *root = graph->roots; root < graph->roots + graph->root_count; root++)
            if (root->rank == rank && root->name)
                search.order[search.count++] = root->object;
        /* What native code holds has a better owner in any object that may point to it. */
        spread(&searcher, rank >= RANK_SUSPENDED);
    }
    return search;
}

void heap_map_finish(HeapMap *map, double second, double pause_seconds)
{
    Graph *graph = &map->graph;
    const Search search = map->search = search_graph(graph, &map->paths);
    free(graph->edges);
    graph->edges = NULL;
    PathTotal *totals = memory_new(map->paths.count, sizeof *totals);
    for (size_t i = 0; i < graph->object_count; i++) {
        PathTotal *total = &totals[search.paths[i]];
        total->objects++;
        total->bytes += graph->objects[i].bytes;
        total->items += graph->objects[i].items;
    }
    totals[TOP_PATH] = (PathTotal){0};
    map->snapshots[map->count++] = (Snapshot){second, pause_seconds, totals, map->paths.count};
}

PathTotal heap_map_total(const Snapshot *snapshot, uint32_t path)
{
    return path < snapshot->total_count ? snapshot->totals[path] : (PathTotal){0};
}

PathTotal heap_map_latest(const HeapMap *map, uint32_t path)
{
    return heap_map_total(&map->snapshots[map->count - 1], path);
}

double *heap_map_count_items(const HeapMap *map, const Snapshot *snapshot)
{
    const Paths *paths = &map->paths;
    double *items = memory_new(paths->count, sizeof *items),
           *links = memory_new(paths->count, sizeof *links),
           *siblings = memory_new(paths->count, sizeof *siblings); /* chained in a hash bucket */
    for (uint32_t at = (uint32_t)paths->count - 1; at != TOP_PATH; at--) {
        const Path *path = &paths->items[at];
        const PathTotal total = heap_map_total(snapshot, at);
        items[at] = total.items > 0 ? total.items + siblings[at] : items[at];
        if (path->is_link) { /* a period may have several steps, so only one type is counted */
            const uint32_t head = paths_hoist(paths, at);
            uint32_t first = at;
            while (paths->items[paths->items[first].parent].is_link)
                first = paths->items[first].parent;
            links[head] += path->step.type == paths->items[first].step.type ? total.objects : 0;
        }
        const bool is_sibling = path->step.type == paths->items[path->parent].step.type;
        if (path->step.kind == EDGE_HIDDEN)
            (is_sibling ? siblings : items)[path->parent] += items[at];
        items[at] = fmax(items[at], links[at]);
    }
    free(links);
    free(siblings);
    return items;
}

void heap_map_free(HeapMap *map)
{
    heap_map_begin(map);
    for (size_t i = 0; i < map->count; i++)
        free(map->snapshots[i].totals);
    paths_free(&map->paths);
    names_free(&map->names);
    free(map);
}
