/* The layout of V8's heap snapshot: JSON with a head, long lists of numbers for the nodes and the
 * edges, and then the strings. Most strings are the program's data, so each is read only if asked
 * for. */
#pragma once

#include "harness/runtimes/dump.h"

typedef enum {
    V8_HIDDEN,
    V8_ARRAY,
    V8_STRING,
    V8_OBJECT,
    V8_CODE,
    V8_CLOSURE,
    V8_NATIVE,
    V8_SYNTHETIC,
    V8_SHAPE,
    V8_VALUE, /* any other, whose name may be data */
} V8NodeKind;

typedef enum {
    V8_INTERNAL,
    V8_VARIABLE,
    V8_ELEMENT,
    V8_PROPERTY,
    V8_UNNAMED,
    V8_WEAK,
} V8EdgeKind;

typedef struct {
    uint32_t name, edge_count;
    uint8_t kind;
    uint8_t type; /* its position in the head's list */
} V8Node;

typedef struct {
    V8EdgeKind kind;
    uint32_t name; /* a string, or an index */
    uint32_t to;
} V8Edge;

enum { V8_MOST_TYPES = 32, V8_LONGEST_TEXT = 1024 };

typedef struct {
    char text[V8_LONGEST_TEXT];
} V8Text;

/* Starts as {dump}. */
typedef struct {
    Dump *dump;
    size_t node_fields, edge_fields;
    Name type_names[V8_MOST_TYPES];
    uint8_t node_kinds[V8_MOST_TYPES], edge_kinds[V8_MOST_TYPES];
    V8Node *nodes;
    size_t node_count;
    uint64_t edges_offset;
    uint64_t *strings; /* their offsets, and then that of their end */
    size_t string_count;
} V8Snapshot;

/* Reads all but the edges, and gives the graph an object for each node. False if it is not whole.
 * The dump is then at the first edge. */
bool v8_open(V8Snapshot *snapshot, Graph *graph);
V8Edge v8_next_edge(V8Snapshot *snapshot); /* `to` is NO_OBJECT if there is no such node */
V8Text v8_text(const V8Snapshot *snapshot, uint32_t string);         /* "" if it is too long */
uint32_t v8_find_text(const V8Snapshot *snapshot, const char *word); /* or UINT32_MAX */
void v8_close(V8Snapshot *snapshot);
