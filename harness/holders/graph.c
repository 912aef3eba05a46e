#include "harness/holders/graph.h"

#include <string.h>

#include "base/memory.h"

enum { LONGEST_NAME = 200 };

Name names_add(Names *names, const char *text)
{
    if (!text)
        return 0;
    const size_t length = MIN_OF(strlen(text), (size_t)LONGEST_NAME);
    const uint64_t key = index_key_of_text(text, length);
    if (!index_get(&names->by_text, key)) {
        strings_take(&names->texts, string_clean(text, length));
        index_set(&names->by_text, key, (uint32_t)names->texts.count);
    }
    return index_get(&names->by_text, key);
}

const char *names_text(const Names *names, Name name)
{
    return name ? names->texts.items[name - 1] : NULL;
}

void names_free(Names *names)
{
    strings_free(&names->texts);
    index_free(&names->by_text);
}

uint32_t graph_add_object(Graph *graph, Name type, uint32_t bytes)
{
    if (!graph->edge_count)
        APPEND(graph->edges, graph->edge_count, (GraphEdge){0});
    return (uint32_t)APPEND(graph->objects, graph->object_count, (GraphObject){type, bytes});
}

void graph_add_edge(Graph *graph, uint32_t from, EdgeKind kind, Name name, uint32_t to)
{
    if (from >= graph->object_count || to == NO_OBJECT || to == from)
        return;
    uint32_t *first = &graph->objects[from].edge;
    const GraphEdge edge = {to, *first, kind & 3, name & EDGE_NAME_MASK};
    *first = (uint32_t)APPEND(graph->edges, graph->edge_count, edge);
}

void graph_add_root(Graph *graph, uint32_t object, const char *name, RootRank rank)
{
    if (object < graph->object_count && rank < RANK_COUNT)
        APPEND(graph->roots, graph->root_count,
               (GraphRoot){object, names_add(graph->names, name), rank});
}

uint32_t graph_add_gathering(Graph *graph, const char *name, RootRank rank)
{
    const uint32_t object = graph_add_object(graph, 0, 0);
    graph_add_root(graph, object, name, rank);
    return object;
}

uint32_t graph_follow(const Graph *graph, uint32_t object, Name name)
{
    if (object >= graph->object_count)
        return NO_OBJECT;
    FOR_EACH_EDGE (edge, graph, object)
        if (edge->name == name && edge->to < graph->object_count)
            return edge->to;
    return NO_OBJECT;
}

void graph_free(Graph *graph)
{
    free(graph->objects);
    free(graph->edges);
    free(graph->roots);
    free(graph->samples);
    *graph = (Graph){graph->names};
}
