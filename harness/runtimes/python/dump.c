/* Python's probe walks the heap itself, and writes the records of probe/snapshot.h. */
#include "harness/runtimes/dump.h"

#include "base/memory.h"

enum { LONGEST_NAME = 256 };

static const HolderSign SIGNS[] = {
    {HOLDER_FUNCTION_CACHE, .type = "functools._lru_cache_wrapper"},
    {HOLDER_AUTOGRAD, .type = "Tensor"},
    {HOLDER_MODULE_HOOKS, .step = "_forward_hooks"},
    {HOLDER_MODULE_HOOKS, .step = "_forward_pre_hooks"},
    {HOLDER_MODULE_HOOKS, .step = "_backward_hooks"},
    {HOLDER_LOG_HANDLERS, .step = "handlers", .holds = "filters"},
    {HOLDER_LOGGERS, .step = "loggerDict", .type = "dict"},
    {HOLDER_TIMERS, .step = "_scheduled"},
    {HOLDER_THREAD_LOCAL, .step = "_thread._local"},
    {HOLDER_THREADS, .step = "_active", .holds = "Thread"},
    {HOLDER_EXCEPTIONS, .holds = "traceback"},
    {HOLDER_PLAIN},
};

/* The probe's numbers for names are kept until its texts come, at the end. */
typedef struct {
    Graph *graph;
    Index names;
} Reader;

static void read_name(Reader *reader, Dump *dump, SnapshotRecord record)
{
    char text[LONGEST_NAME] = "";
    dump_read(dump, text, MIN_OF(record.number, sizeof text - 1));
    dump_skip(dump, record.number - MIN_OF(record.number, sizeof text - 1));
    index_set(&reader->names, record.name, names_add(reader->graph->names, text));
}

static void name_root(Graph *graph, GraphRoot *root, const char *name)
{
    static const char *const PREFIXES[RANK_COUNT] = {
        [RANK_GLOBAL] = "module ",       [RANK_LOCAL] = "locals of ",
        [RANK_SUSPENDED] = "locals of ", [RANK_RUNTIME] = "the interpreter",
        [RANK_NATIVE] = "C code",        [RANK_GARBAGE] = "unreachable objects"};
    char *whole = string_printf("%s%s", PREFIXES[root->rank], name ? name : "");
    root->name = names_add(graph->names, whole);
    free(whole);
}

static void apply_names(const Reader *reader)
{
    Graph *graph = reader->graph;
    for (size_t i = 0; i < graph->object_count; i++)
        graph->objects[i].type = index_get(&reader->names, graph->objects[i].type);
    for (GraphEdge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        edge->name = edge->name ? index_get(&reader->names, edge->name) & EDGE_NAME_MASK : 0;
        if (edge->kind == EDGE_FIELD && !edge->name)
            edge->kind = EDGE_ITEM;
    }
    for (GraphRoot *root = graph->roots; root < graph->roots + graph->root_count; root++)
        name_root(graph, root, names_text(graph->names, index_get(&reader->names, root->name)));
}

static void read_record(Reader *reader, Dump *dump, SnapshotRecord record)
{
    Graph *graph = reader->graph;
    if (record.kind == RECORD_OBJECT) {
        graph_add_object(graph, record.name, 0);
    } else if (record.kind == RECORD_ITEMS && record.object < graph->object_count) {
        graph->objects[record.object].items = record.number;
    } else if (record.kind == RECORD_EDGE) {
        graph_add_edge(graph, record.object, record.variety, record.name, record.number);
    } else if (record.kind == RECORD_ROOT && record.variety < RANK_COUNT) {
        APPEND(graph->roots, graph->root_count,
               (GraphRoot){record.object, record.name, record.variety});
    } else if (record.kind == RECORD_NAME) {
        read_name(reader, dump, record);
    }
}

static bool read_dump(Dump *dump, Graph *graph)
{
    Reader reader = {graph};
    SnapshotRecord record;
    for (dump_read(dump, &record, sizeof record); record.kind != RECORD_END && !dump->is_short;
         dump_read(dump, &record, sizeof record))
        read_record(&reader, dump, record);
    apply_names(&reader);
    index_free(&reader.names);
    for (size_t i = 0; i < graph->root_count; i++)
        if (graph->roots[i].object >= graph->object_count)
            return false;
    return !dump->is_short;
}

/* The program pauses only while it is copied, since the copy does the walk. */
const DumpKind PYTHON_DUMP = {1,
                              .memory_factor = 0.75,
                              .disk_factor = 1.5,
                              .pause_seconds_a_gibibyte = 0.05,
                              .needs_waking = true,
                              .read = read_dump,
                              .signs = SIGNS};
