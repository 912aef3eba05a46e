#include "harness/runtimes/node/roots.h"

#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/node/source_words.h"

enum { DEEPEST_SCOPE = 64 };

typedef struct {
    uint32_t name;  /* a string of the snapshot's */
    uint32_t scope; /* its outermost, or NO_OBJECT */
    bool has_many;  /* so the first is not the module's, or the module was loaded again */
} Script;

typedef struct {
    const V8Snapshot *snapshot;
    Graph *graph;
    Script *scripts;
    size_t count;
    Index by_name;
} Finder;

static uint32_t follow(const Finder *finder, uint32_t object, const char *edge)
{
    return graph_follow(finder->graph, object, names_add(finder->graph->names, edge));
}

static bool is_a(const Finder *finder, uint32_t object, const char *type)
{
    return object != NO_OBJECT &&
           string_equal(names_text(finder->graph->names, finder->graph->objects[object].type),
                        type);
}

static V8Text name_of(const Finder *finder, uint32_t object)
{
    return v8_text(finder->snapshot,
                   object == NO_OBJECT ? UINT32_MAX : finder->snapshot->nodes[object].name);
}

static uint32_t outermost_scope(const Finder *finder, uint32_t closure)
{
    uint32_t outermost = NO_OBJECT, scope = follow(finder, closure, "context");
    for (int depth = 0; is_a(finder, scope, "scope") && depth < DEEPEST_SCOPE; depth++)
        outermost = scope, scope = follow(finder, scope, "previous");
    return outermost;
}

static void note_closure(Finder *finder, uint32_t closure)
{
    const uint32_t object = follow(finder, follow(finder, closure, "shared"), "script");
    if (object == NO_OBJECT)
        return;
    const uint32_t name = finder->snapshot->nodes[object].name,
                   scope = outermost_scope(finder, closure);
    if (!finder->scripts || !index_get(&finder->by_name, name)) {
        APPEND(finder->scripts, finder->count, (Script){name, NO_OBJECT});
        index_set(&finder->by_name, name, (uint32_t)finder->count);
    }
    Script *script = &finder->scripts[index_get(&finder->by_name, name) - 1];
    if (script->scope == NO_OBJECT)
        script->scope = scope;
    else if (scope != NO_OBJECT && scope != script->scope)
        script->has_many = true;
}

/* An ES module keeps its exported variables in a table, where each cell follows its name. */
static void name_exports(Finder *finder, uint32_t scope, uint32_t table)
{
    Graph *graph = finder->graph;
    uint32_t value = NO_OBJECT;
    for (uint32_t at = graph->objects[table].edge; at; at = graph->edges[at].next) {
        const uint32_t item = graph->edges[at].to; /* the last comes first */
        if (finder->snapshot->nodes[item].kind == V8_STRING && value != NO_OBJECT)
            graph_add_edge(graph, scope, EDGE_FIELD,
                           names_add(graph->names, name_of(finder, item).text), value);
        value = is_a(finder, item, "system / Cell") ? follow(finder, item, "value") : NO_OBJECT;
    }
}

static void add_module(Finder *finder, const char *script, uint32_t scope)
{
    const char *packaged = script;
    for (const char *at = script; (at = strstr(at, "node_modules/")); at++)
        packaged = at + strlen("node_modules/");
    const bool is_whole = packaged != script || string_starts(script, "node:");
    char *name = string_printf("module %s", is_whole ? packaged : os_path_name(script));
    graph_add_root(finder->graph, scope, name, RANK_GLOBAL);
    free(name);
    const uint32_t module = follow(finder, scope, "extension");
    if (!is_a(finder, module, "system / SourceTextModule"))
        return;
    for (uint32_t at = finder->graph->objects[module].edge; at; at = finder->graph->edges[at].next)
        if (finder->snapshot->nodes[finder->graph->edges[at].to].kind == V8_ARRAY)
            name_exports(finder, scope, finder->graph->edges[at].to);
}

/* The user's own modules come first, so that they win a tie with a package's. */
static void add_modules(Finder *finder, Index *words)
{
    for (int is_own = true; is_own >= false; is_own--) {
        for (const Script *script = finder->scripts; script < finder->scripts + finder->count;
             script++) {
            V8Text name = v8_text(finder->snapshot, script->name);
            name.text[strcspn(name.text, "?")] = '\0'; /* an import's query is data */
            if (is_own == (string_starts(name.text, "node:") || strstr(name.text, "node_modules")))
                continue;
            source_words_add_script(words, finder->snapshot->dump->root, name.text);
            if (script->scope != NO_OBJECT && !script->has_many && *name.text &&
                !string_starts(name.text, "data:"))
                add_module(finder, name.text, script->scope);
        }
    }
}

static void add_generator(Finder *finder, uint32_t generator)
{
    const V8Text function = name_of(finder, follow(finder, generator, "function"));
    char *name = string_printf("locals of %s", function.text);
    if (*function.text)
        graph_add_root(finder->graph, generator, name, RANK_SUSPENDED);
    free(name);
}

/* The runtime's tables of strings hold them weakly, so those are no roots. */
static void add_synthetic(Finder *finder, uint32_t object)
{
    const V8Text name = name_of(finder, object);
    if (string_equal(name.text, "(Stack roots)"))
        graph_add_root(finder->graph, object, "local variables", RANK_LOCAL);
    else if (strstr(name.text, "strings") || strstr(name.text, "String"))
        finder->graph->objects[object].edge = 0;
    else
        graph_add_root(finder->graph, object, "native code", RANK_RUNTIME);
}

/* Bun's snapshot names no script, so its probe lists their paths in an object. */
static void add_listed_scripts(Finder *finder, uint32_t list, Index *words)
{
    const Graph *graph = finder->graph;
    for (uint32_t at = graph->objects[list].edge; at; at = graph->edges[at].next)
        if (finder->snapshot->nodes[graph->edges[at].to].kind == V8_STRING)
            source_words_add_script(words, finder->snapshot->dump->root,
                                    name_of(finder, graph->edges[at].to).text);
}

/* Bun's snapshot also leaves out the edges from a Map or a Set to what that holds. So whatever has
 * no referrer is in one of those. `list` is an object that can stand for them all. */
static void adopt_orphans(Finder *finder, uint32_t list)
{
    Graph *graph = finder->graph;
    bool *has_referrer = memory_new(graph->object_count, sizeof *has_referrer);
    for (uint32_t from = 0; from < graph->object_count; from++)
        for (uint32_t at = graph->objects[from].edge; at; at = graph->edges[at].next)
            has_referrer[graph->edges[at].to] = true;
    for (uint32_t i = 0; i < finder->snapshot->node_count; i++)
        if (!has_referrer[i] && finder->snapshot->nodes[i].kind != V8_SYNTHETIC)
            graph_add_edge(graph, list, EDGE_ITEM, 0, i), graph->objects[list].items++;
    graph->objects[list].type = 0;
    graph_add_root(graph, list, "some Map or Set", RANK_GLOBAL);
    free(has_referrer);
}

void v8_add_roots(const V8Snapshot *snapshot, Graph *graph, Index *words)
{
    Finder finder = {snapshot, graph};
    const Name global = names_add(graph->names, "global"),
               generator = names_add(graph->names, "Generator"),
               bun_module = names_add(graph->names, "system / JSModuleEnvironment"),
               bun_scripts = names_add(graph->names, "SoakScripts");
    for (uint32_t i = 0; i < snapshot->node_count; i++)
        if (snapshot->nodes[i].kind == V8_CLOSURE)
            note_closure(&finder, i);
    add_modules(&finder, words);
    /* Apart from the rest, since the order of the nodes may differ from one snapshot to the next,
     * and a tie between two roots must end the same way in each. */
    for (uint32_t i = 0; i < snapshot->node_count; i++)
        if (graph->objects[i].type == global)
            graph_add_root(graph, i, "globalThis", RANK_GLOBAL);
    uint32_t list = NO_OBJECT, most_edges = 0; /* its prototype has the same name */
    for (uint32_t i = 0; i < snapshot->node_count; i++) {
        if (graph->objects[i].type == generator)
            add_generator(&finder, i);
        else if (graph->objects[i].type == bun_module)
            graph_add_root(graph, i, "a module", RANK_GLOBAL);
        else if (graph->objects[i].type == bun_scripts &&
                 snapshot->nodes[i].edge_count > most_edges)
            list = i, most_edges = snapshot->nodes[i].edge_count;
        else if (snapshot->nodes[i].kind == V8_SYNTHETIC)
            add_synthetic(&finder, i);
    }
    if (list != NO_OBJECT) {
        add_listed_scripts(&finder, list, words);
        adopt_orphans(&finder, list);
    }
    free(finder.scripts);
    index_free(&finder.by_name);
}
