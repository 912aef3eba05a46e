/* From V8's heap snapshot to a graph. Bun writes the same format, with its own names for things. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/node/roots.h"
#include "harness/runtimes/node/source_words.h"

/* An object with more edges is a map, and all of its properties are keys. */
enum { MOST_PROPERTIES = 128, FEW_ITEMS = 8, CODE_DEPTH = 3 };
static const double SAMPLING_BYTES = 28804; /* as in probe/sampler.cjs */
/* Marks an edge whose name is still the number of a string: see resolve_properties. */
enum { UNRESOLVED = 1 << 29 };

static const HolderSign SIGNS[] = {
    {HOLDER_TIMERS, .type = "TimersList"},
    {HOLDER_TIMERS, .step = "timerListMap"},
    {HOLDER_TIMERS, .step = "timerListQueue"},
    {HOLDER_TIMERS, .type = "Timeout", .holds = "_idleNext"},
    {HOLDER_TIMERS, .type = "Timeout", .holds = "_idlePrev"},
    {HOLDER_LISTENERS, .step = "_events"},
    {HOLDER_LISTENERS, .step = "[kEvents]"},
    {HOLDER_PROMISE, .type = "Promise"},
    {HOLDER_MODULES, .step = "children", .holds = "Module"},
    {HOLDER_EXCEPTIONS, .holds = "Error"},
    {HOLDER_PLAIN},
};

typedef struct {
    V8Snapshot snapshot;
    Graph *graph;
    Index words;
    /* Each string is looked at once for each of its uses. These have its Name, plus one. */
    Index types, variables, internals, properties;
    Index paired; /* the arrays whose first two items lie side by side, as a key and its value do */
    bool *has_faint_edge;
    Name constants, elements, global, scope, script, shared, shape;
    uint32_t prototype; /* the string "__proto__" */
} Reader;

typedef Name Namer(Reader *reader, char *text);

static Name remembered(Reader *reader, Index *known, uint32_t string, Namer *name_of)
{
    if (!index_get(known, string))
        index_set(known, string, name_of(reader, v8_text(&reader->snapshot, string).text) + 1);
    return index_get(known, string) - 1;
}

static Name name_type(Reader *reader, char *text)
{
    if ((string_starts(text, "system / Context") && !string_starts(text, "system / ContextCell")) ||
        string_equal(text, "system / JSLexicalEnvironment"))
        return reader->scope;
    if (string_starts(text, "global (") || string_equal(text, "GlobalObject"))
        return reader->global;
    return names_add(reader->graph->names, *text ? text : "(storage)");
}

static Name name_variable(Reader *reader, char *text)
{
    source_words_add(&reader->words, text);
    return names_add(reader->graph->names, text);
}

/* Only a plain word is a name. The rest are indices, or describe a WeakMap's entry. */
static Name name_internal(Reader *reader, char *text)
{
    if (string_starts(text, "script_or"))
        return reader->script;
    const bool is_word = *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz_")];
    return is_word ? names_add(reader->graph->names, text) : 0;
}

static Name name_property(Reader *reader, char *text)
{
    static const char SYMBOL[] = "<symbol ";
    if (!string_starts(text, SYMBOL))
        return source_words_have(&reader->words, text + (*text == '#'))
                   ? names_add(reader->graph->names, text)
                   : 0;
    text += strlen(SYMBOL) - 1;
    text[strcspn(text, ">")] = '\0';
    char *shown = string_printf("[%s]", text + 1);
    const Name name =
        source_words_have(&reader->words, text + 1) ? names_add(reader->graph->names, shown) : 0;
    free(shown);
    return name;
}

/* A string's name is its value, and a function's would make each of them a type. */
static void give_types(Reader *reader)
{
    const V8Snapshot *snapshot = &reader->snapshot;
    const Name function = names_add(reader->graph->names, "Function");
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const V8Node *node = &snapshot->nodes[i];
        const bool is_named = node->kind == V8_OBJECT || node->kind == V8_HIDDEN ||
                              node->kind == V8_NATIVE || node->kind == V8_ARRAY;
        reader->graph->objects[i].type =
            is_named                     ? remembered(reader, &reader->types, node->name, name_type)
            : node->kind == V8_CLOSURE   ? function
            : node->kind == V8_SYNTHETIC ? 0
                                         : snapshot->type_names[node->type];
    }
}

/* Whether it is the list of constants of a function's bytecode. */
static bool is_pool(Reader *reader, uint32_t object)
{
    const V8Node *node = &reader->snapshot.nodes[object];
    return node->kind == V8_CODE &&
           remembered(reader, &reader->types, node->name, name_type) == reader->constants;
}

/* Nearly every object has an edge to its shape and its prototype, and one of them is enough. Those
 * by which the roots and the source's words are found must all stay. */
static void add_faint_edge(Reader *reader, uint32_t from, Name name, uint32_t to)
{
    const V8Node *nodes = reader->snapshot.nodes;
    if (!reader->has_faint_edge[to] || name == reader->shared || name == reader->script ||
        (nodes[from].kind == V8_CODE && nodes[to].kind == V8_CODE) || is_pool(reader, from))
        graph_add_edge(reader->graph, from, EDGE_FAINT, name, to);
    reader->has_faint_edge[to] = true;
}

static bool is_machinery(const V8Node *node)
{
    return node->kind == V8_CODE || node->kind == V8_SHAPE;
}

/* A property keeps the number of its string for a name, until the source's words are known. */
static void add_edge(Reader *reader, uint32_t from, V8Edge edge)
{
    const V8Node *source = &reader->snapshot.nodes[from];
    GraphObject *object = &reader->graph->objects[from];
    const bool is_list = source->kind == V8_ARRAY || source->kind == V8_SYNTHETIC;
    const Name internal = edge.kind == V8_INTERNAL && !is_list
                              ? remembered(reader, &reader->internals, edge.name, name_internal)
                              : 0;
    const bool is_map = source->edge_count > MOST_PROPERTIES && object->type != reader->global;
    if (is_machinery(source) || is_machinery(&reader->snapshot.nodes[edge.to]) ||
        internal == reader->shape || (edge.kind == V8_PROPERTY && edge.name == reader->prototype)) {
        add_faint_edge(reader, from, internal, edge.to);
    } else if (edge.kind == V8_VARIABLE) {
        graph_add_edge(reader->graph, from, EDGE_FIELD,
                       remembered(reader, &reader->variables, edge.name, name_variable), edge.to);
    } else if (edge.kind == V8_PROPERTY && !is_map) {
        graph_add_edge(reader->graph, from, EDGE_FIELD, edge.name | UNRESOLVED, edge.to);
    } else if (edge.kind == V8_PROPERTY || edge.kind == V8_ELEMENT || is_list) {
        graph_add_edge(reader->graph, from, EDGE_ITEM, 0, edge.to);
        object->items++;
    } else if (object->type == reader->scope && !internal &&
               reader->snapshot.nodes[edge.to].kind == V8_OBJECT &&
               reader->graph->objects[edge.to].type !=
                   reader->scope) { /* V8 names none of a block's */
        graph_add_edge(reader->graph, from, EDGE_FIELD,
                       names_add(reader->graph->names, "a block's variable"), edge.to);
    } else {
        graph_add_edge(reader->graph, from, EDGE_HIDDEN, internal, edge.to);
    }
}

static uint32_t index_of(const Reader *reader, V8Edge edge)
{
    return edge.kind == V8_INTERNAL
               ? (uint32_t)strtoul(v8_text(&reader->snapshot, edge.name).text, NULL, 10)
               : edge.name;
}

static void read_edges_of(Reader *reader, uint32_t from)
{
    const V8Node *node = &reader->snapshot.nodes[from];
    uint32_t first_index = 0;
    for (uint32_t i = 0; i < node->edge_count && !reader->snapshot.dump->is_short; i++) {
        const V8Edge edge = v8_next_edge(&reader->snapshot);
        if (edge.kind == V8_WEAK || edge.to == NO_OBJECT ||
            reader->graph->objects[from].type == reader->elements) /* their owner has them too */
            continue;
        if (node->kind == V8_ARRAY && node->edge_count > FEW_ITEMS && i < 2) {
            const uint32_t index = index_of(reader, edge);
            if (i && index == first_index + 1)
                index_set(&reader->paired, from, 1);
            first_index = index;
        }
        add_edge(reader, from, edge);
    }
}

/* From a function to its bytecode, perhaps by way of machine code, and to that one's constants. */
// NOLINTNEXTLINE(misc-no-recursion): to a bounded depth
static void mark_code(const Reader *reader, uint32_t from, int depth, Index *marked)
{
    const Graph *graph = reader->graph;
    index_set(marked, from, 1);
    for (uint32_t at = graph->objects[from].edge; at && depth; at = graph->edges[at].next) {
        const uint32_t to = graph->edges[at].to;
        if (reader->snapshot.nodes[to].kind == V8_CODE && graph->edges[at].name != reader->script &&
            graph_follow(graph, to, reader->script) == NO_OBJECT)
            mark_code(reader, to, depth - 1, marked);
    }
}

static void add_constants(const Reader *reader, uint32_t pool, Index *words)
{
    const V8Snapshot *snapshot = &reader->snapshot;
    FOR_EACH_EDGE (edge, reader->graph, pool)
        if (snapshot->nodes[edge->to].kind == V8_STRING)
            source_words_add(words, v8_text(snapshot, snapshot->nodes[edge->to].name).text);
}

/* Node.js's own scripts are in no file, so the constants of their code stand in for their words.
 * The program's constants include its string literals, which may be secrets, so they go to
 * `literals`. Those of a script with no name go nowhere: `eval` may have made it from data. */
static void learn_constants(Reader *reader, Index *literals)
{
    const V8Snapshot *snapshot = &reader->snapshot;
    Index generated = {0}, of_program = {0};
    for (uint32_t i = 0; i < snapshot->node_count; i++) {
        const uint32_t script = snapshot->nodes[i].kind == V8_CODE
                                    ? graph_follow(reader->graph, i, reader->script)
                                    : NO_OBJECT;
        if (script == NO_OBJECT)
            continue;
        const V8Text name = v8_text(snapshot, snapshot->nodes[script].name);
        if (!string_starts(name.text, "node:"))
            mark_code(reader, i, CODE_DEPTH, strpbrk(name.text, ".:") ? &of_program : &generated);
    }
    for (uint32_t i = 0; i < snapshot->node_count; i++)
        if (is_pool(reader, i) && !index_get(&generated, i))
            add_constants(reader, i, index_get(&of_program, i) ? literals : &reader->words);
    index_free(&generated);
    index_free(&of_program);
}

/* The source names an event with a string literal. An emitter keeps its listeners under that. */
static void learn_event_names(Reader *reader, const Index *literals)
{
    const V8Snapshot *snapshot = &reader->snapshot;
    const Name property = v8_find_text(snapshot, "_events") | UNRESOLVED;
    for (uint32_t i = 0; i < snapshot->node_count; i++) {
        const uint32_t events = graph_follow(reader->graph, i, property);
        if (events == NO_OBJECT)
            continue;
        FOR_EACH_EDGE (edge, reader->graph, events) {
            if (!(edge->name & UNRESOLVED))
                continue;
            const V8Text event = v8_text(snapshot, edge->name ^ UNRESOLVED);
            if (source_words_have(literals, event.text))
                source_words_add(&reader->words, event.text);
        }
    }
}

/* A script is collected with its last function, as at the program's exit, while what it exported
 * lives on. Its CommonJS module still has the name of its file. */
static void learn_modules(Reader *reader)
{
    const Graph *graph = reader->graph;
    const V8Snapshot *snapshot = &reader->snapshot;
    const Name module = names_add(graph->names, "Module"),
               property = v8_find_text(snapshot, "filename") | UNRESOLVED;
    for (uint32_t i = 0; i < snapshot->node_count; i++) {
        const uint32_t filename =
            graph->objects[i].type == module ? graph_follow(graph, i, property) : NO_OBJECT;
        if (filename == NO_OBJECT)
            continue;
        const V8Text path = v8_text(snapshot, snapshot->nodes[filename].name);
        if (string_ends(path.text, "js") || string_ends(path.text, "ts")) /* not JSON or an addon */
            source_words_add_script(&reader->words, snapshot->dump->root, path.text);
    }
}

static void resolve_properties(Reader *reader)
{
    Graph *graph = reader->graph;
    for (GraphObject *object = graph->objects; object < graph->objects + graph->object_count;
         object++) {
        for (uint32_t at = object->edge; at; at = graph->edges[at].next) {
            GraphEdge *edge = &graph->edges[at];
            if (!(edge->name & UNRESOLVED))
                continue;
            const Name name =
                remembered(reader, &reader->properties, edge->name ^ UNRESOLVED, name_property);
            *edge = (GraphEdge){edge->to, edge->next, name ? EDGE_FIELD : EDGE_ITEM,
                                name & (UNRESOLVED - 1)};
            object->items += !name;
        }
    }
}

/* A Map's table has an edge to each key and each value that is not a small integer, and a WeakMap's
 * does not keep its values: their keys do. */
static void mend_tables(Reader *reader)
{
    Graph *graph = reader->graph;
    const Name map = names_add(graph->names, "Map"), weak_map = names_add(graph->names, "WeakMap"),
               edge_name = names_add(graph->names, "table");
    for (uint32_t i = 0; i < graph->object_count; i++) {
        const Name type = graph->objects[i].type;
        const uint32_t table =
            type == map || type == weak_map ? graph_follow(graph, i, edge_name) : NO_OBJECT;
        if (table == NO_OBJECT)
            continue;
        if (index_get(&reader->paired, table))
            graph->objects[table].items /= 2;
        for (uint32_t at = graph->objects[table].edge; at && type == weak_map;
             at = graph->edges[at].next)
            graph->edges[at].kind = EDGE_FAINT;
    }
}

static void read_objects(Reader *reader)
{
    reader->has_faint_edge = memory_new(reader->snapshot.node_count, sizeof(bool));
    reader->prototype = v8_find_text(&reader->snapshot, "__proto__");
    give_types(reader);
    for (uint32_t i = 0; i < reader->snapshot.node_count; i++)
        read_edges_of(reader, i);
    v8_add_roots(&reader->snapshot, reader->graph, &reader->words);
    Index literals = {0};
    learn_constants(reader, &literals);
    learn_event_names(reader, &literals);
    index_free(&literals);
    learn_modules(reader);
    resolve_properties(reader);
    mend_tables(reader);
}

/* V8 tells only what a sample stands for: its size, times the whole number that is nearest to one
 * over its chance. Less the sampler's mean distance, that is the size again if the size divides the
 * distance. Any other size gives a smaller one. */
static uint32_t sampled_size(uint32_t bytes)
{
    const double stands_for = bytes * round(-1 / expm1(-(double)bytes / SAMPLING_BYTES));
    return bytes ? (uint32_t)fmax(stands_for - SAMPLING_BYTES, 1) : 0;
}

static bool read_dump(Dump *dump, Graph *graph)
{
    Names *names = graph->names;
    graph->sampled_size = sampled_size;
    for (SnapshotSample *each = graph->samples; each < graph->samples + graph->sample_count; each++)
        each->own_bytes =
            (uint32_t)fmin(fmax(round((double)each->bytes) - SAMPLING_BYTES, 1), INT32_MAX);
    Reader reader = {.snapshot = {dump},
                     .graph = graph,
                     .constants = names_add(names, "(constant pool)"),
                     .elements = names_add(names, "(object elements)"),
                     .global = names_add(names, "global"),
                     .scope = names_add(names, "scope"),
                     .script = names_add(names, "script"),
                     .shared = names_add(names, "shared"),
                     .shape = names_add(names, "map")};
    const bool is_whole =
        v8_open(&reader.snapshot, graph) && reader.snapshot.string_count < UNRESOLVED;
    if (is_whole)
        read_objects(&reader);
    v8_close(&reader.snapshot);
    Index *const indices[] = {&reader.words,     &reader.types,      &reader.variables,
                              &reader.internals, &reader.properties, &reader.paired};
    for (size_t i = 0; i < COUNT_OF(indices); i++)
        index_free(indices[i]);
    free(reader.has_faint_edge);
    return is_whole && !dump->is_short;
}

const DumpKind JAVASCRIPT_DUMP = {MOST_SNAPSHOTS,    .memory_factor = 21,
                                  .disk_factor = 3,  .pause_seconds_a_gibibyte = 100,
                                  .read = read_dump, .signs = SIGNS};
