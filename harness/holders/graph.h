/* The objects of one heap at one moment, and what refers to what. Each runtime turns its own kind
 * of dump into this. It has names from the source, and none of the program's data. */
#pragma once

#include "base/index.h"
#include "base/record/holder.h"
#include "harness/runtimes/probe/snapshot.h"

typedef uint32_t Name; /* 0 is none */

/* Each text is there once. Starts as {0}. */
typedef struct {
    Strings texts;
    Index by_text;
} Names;

Name names_add(Names *names, const char *text);        /* 0 for NULL */
const char *names_text(const Names *names, Name name); /* NULL for 0 */
void names_free(Names *names);

typedef struct {
    Name type;      /* none for something that only gathers roots */
    uint32_t bytes; /* its own, or 0 where samples stand for the sizes */
    uint32_t items; /* 0 unless it is a container */
    uint32_t edge;  /* the first of its list, or 0 */
} GraphObject;

enum { EDGE_NAME_MASK = (1 << 30) - 1 };

typedef struct {
    uint32_t to, next;
    uint32_t kind : 2; /* an EdgeKind */
    uint32_t name : 30;
} GraphEdge;

typedef struct {
    uint32_t object;
    Name name;
    RootRank rank;
} GraphRoot;

/* Starts as {names}. Weak references are left out. */
typedef struct {
    Names *names; /* borrowed, and shared with the other graphs of its process */
    GraphObject *objects;
    GraphEdge *edges; /* the first is not used */
    GraphRoot *roots;
    SnapshotSample *samples;                  /* their `object` is a position in `objects` */
    uint32_t (*sampled_size)(uint32_t bytes); /* as a sample would have it; NULL if that is exact */
    size_t object_count, edge_count, root_count, sample_count;
} Graph;

uint32_t graph_add_object(Graph *graph, Name type, uint32_t bytes);
/* `to` need not be there yet. If it never comes, the edge leads nowhere. */
void graph_add_edge(Graph *graph, uint32_t from, EdgeKind kind, Name name, uint32_t to);
/* Of two roots that are as near to an object, the earlier one holds it. */
void graph_add_root(Graph *graph, uint32_t object, const char *name, RootRank rank);
/* A root that is no object of the program's. Its items are added as edges. */
uint32_t graph_add_gathering(Graph *graph, const char *name, RootRank rank);
/* Where the object's first edge of this name leads, or NO_OBJECT. */
uint32_t graph_follow(const Graph *graph, uint32_t object, Name name);
void graph_free(Graph *graph);

#define FOR_EACH_EDGE(each, graph, object)                                                         \
    for (const GraphEdge *each = (graph)->edges + (graph)->objects[object].edge;                   \
         each != (graph)->edges; each = (graph)->edges + each->next)
