/* From a JVM's heap dump to a graph. The first pass numbers the objects, and the second adds the
 * edges. No primitive value is read, but for a collection's size. */
#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/jvm/hprof.h"

enum {
    TAG_SYMBOL = 0x01,
    TAG_CLASS_NAME = 0x02,
    TAG_FRAME = 0x04,
    TAG_TRACE = 0x05,
    TAG_HEAP = 0x0C,
    TAG_HEAP_SEGMENT = 0x1C,
    TAG_HEAP_END = 0x2C,
};
enum {
    PART_FRAME_ROOT = 0x03,
    PART_THREAD_ROOT = 0x08,
    PART_CLASS = 0x20,
    PART_INSTANCE,
    PART_OBJECT_ARRAY,
    PART_PRIMITIVE_ARRAY,
    PART_UNKNOWN_ROOT = 0xFF,
};
enum { HEADER_BYTES = 19, TIME_BYTES = 8, ID = HPROF_ID_BYTES };
/* With more loaders of one kind than this, they may be what leaks, so their classes are no roots.
 */
enum { MOST_LASTING_LOADERS = 8 };

static const HolderSign SIGNS[] = {
    {HOLDER_SHUTDOWN_HOOKS, .step = "class java.lang.ApplicationShutdownHooks"},
    {HOLDER_SHUTDOWN_HOOKS, .step = "class java.io.DeleteOnExitHook"},
    {HOLDER_CLASS_LOADERS, .holds = "<loader>"},
    {HOLDER_TIMERS, .type = "ScheduledThreadPoolExecutor$DelayedWorkQueue"},
    {HOLDER_TIMERS, .type = "TaskQueue", .step = "queue"},
    {HOLDER_THREAD_LOCAL, .type = "ThreadLocal"},
    {HOLDER_THREAD_LOCAL, .type = "ThreadLocal$SuppliedThreadLocal"},
    {HOLDER_THREAD_LOCAL, .type = "InheritableThreadLocal"},
    {HOLDER_THREAD_LOCAL, .step = "threadLocals"},
    {HOLDER_THREADS, .step = "running threads", .holds = "group"},
    {HOLDER_PROMISE, .type = "CompletableFuture"},
    {HOLDER_LOG_HANDLERS, .step = "handlers", .holds = "errorManager"},
    {HOLDER_EXCEPTIONS, .holds = "backtrace"},
    {HOLDER_PLAIN},
};

typedef struct {
    Name locals;
    uint64_t callers; /* how many frames lie outside it */
} StackFrame;

typedef struct {
    Hprof hprof;
    Graph *graph;
    bool adds_edges;          /* it is the second pass */
    uint32_t next_object;     /* in that pass */
    Index methods;            /* by a frame's id: the name of its locals */
    Index frames;             /* by a thread and a depth: the same */
    Index frame_roots;        /* by that name: the object that gathers them, plus one */
    Index threads;            /* by their addresses */
    uint32_t *instances;      /* by the Name of a type: how many there are */
    StackFrame *stack_frames; /* of all threads */
    size_t stack_frame_count;
    uint32_t thread_root, native_root;
} Reader;

static void read_frame(Reader *reader)
{
    Hprof *hprof = &reader->hprof;
    const uint64_t id = hprof_id(hprof);
    char *method = hprof_text(hprof, hprof_id(hprof));
    dump_skip(hprof->dump, 2 * (uint64_t)ID);
    const uint32_t class = index_get(&hprof->classes_by_serial, hprof_number(hprof, 4));
    char *name = string_printf(
        "locals of %s.%s",
        class ? names_text(hprof->names, hprof->classes[class - 1].short_name) : "?", method);
    index_set(&reader->methods, id, names_add(hprof->names, name));
    free(name);
    free(method);
}

static void read_trace(Reader *reader)
{
    Hprof *hprof = &reader->hprof;
    dump_skip(hprof->dump, 4);
    const uint64_t thread = hprof_number(hprof, 4), count = hprof_number(hprof, 4);
    for (uint64_t depth = 0; depth < count && !hprof->dump->is_short; depth++) {
        const Name name = index_get(&reader->methods, hprof_id(hprof));
        if (!name)
            continue;
        index_set(&reader->frames, thread << 32 | depth, name);
        APPEND(reader->stack_frames, reader->stack_frame_count,
               (StackFrame){name, count - 1 - depth});
    }
}

/* A running thread is kept by the JVM, so other objects get no edge to it. */
static void add_edge(Reader *reader, uint32_t from, EdgeKind kind, Name name, uint64_t address)
{
    if (address && (from == reader->thread_root || !index_get(&reader->threads, address)))
        graph_add_edge(reader->graph, from, kind, name, hprof_object(&reader->hprof, address));
}

static int outermost_first(const void *a, const void *b)
{
    const StackFrame *x = a, *y = b;
    if (x->callers != y->callers)
        return x->callers < y->callers ? -1 : 1;
    return (x->locals > y->locals) - (x->locals < y->locals);
}

/* An earlier root wins a tie. Callers come first, since a callee only borrows its arguments. */
static void add_frame_roots(Reader *reader)
{
    if (reader->stack_frame_count)
        qsort(reader->stack_frames, reader->stack_frame_count, sizeof *reader->stack_frames,
              outermost_first);
    for (size_t i = 0; i < reader->stack_frame_count; i++) {
        const Name name = reader->stack_frames[i].locals;
        if (index_get(&reader->frame_roots, name))
            continue;
        const char *text = names_text(reader->graph->names, name);
        index_set(&reader->frame_roots, name,
                  graph_add_gathering(reader->graph, text, RANK_LOCAL) + 1);
    }
}

static uint32_t frame_root(const Reader *reader, uint64_t thread_and_depth)
{
    const Name name = index_get(&reader->frames, thread_and_depth);
    return name ? index_get(&reader->frame_roots, name) - 1 : reader->native_root;
}

static bool read_root(Reader *reader, uint8_t part)
{
    static const uint8_t MORE_BYTES[] = {0, ID, 8, 8, 4, 0, 4, 0, 8};
    if (part >= COUNT_OF(MORE_BYTES) && part != PART_UNKNOWN_ROOT)
        return false;
    const uint64_t address = hprof_id(&reader->hprof),
                   more = hprof_number(&reader->hprof,
                                       part == PART_UNKNOWN_ROOT ? 0 : MORE_BYTES[part]);
    if (!reader->adds_edges && part == PART_THREAD_ROOT) {
        index_set(&reader->threads, address, 1);
    } else if (reader->adds_edges) {
        const uint32_t root = part == PART_THREAD_ROOT  ? reader->thread_root
                              : part == PART_FRAME_ROOT ? frame_root(reader, more)
                                                        : reader->native_root;
        add_edge(reader, root, EDGE_ITEM, 0, address);
        reader->graph->objects[root].items += part == PART_THREAD_ROOT;
    }
    return true;
}

static uint32_t take_object(Reader *reader, uint64_t address, Name type)
{
    if (reader->adds_edges)
        return reader->next_object++;
    hprof_add_object(&reader->hprof, address);
    return graph_add_object(reader->graph, type, 0);
}

static bool is_lasting(const Reader *reader, const HprofClass *class)
{
    const uint32_t loader = hprof_object(&reader->hprof, class->loader);
    return loader == NO_OBJECT ||
           reader->instances[reader->graph->objects[loader].type] <= MOST_LASTING_LOADERS;
}

/* The JVM adds static fields of its own, whose names are in angle brackets. */
static void read_statics(Reader *reader, HprofClass *class, uint32_t object)
{
    Hprof *hprof = &reader->hprof;
    for (uint64_t count = hprof_number(hprof, 2); count; count--) {
        const uint64_t symbol = hprof_id(hprof);
        const uint8_t type = dump_byte(hprof->dump);
        const uint64_t value = hprof_number(hprof, hprof_type_bytes(type));
        if (type != HPROF_OBJECT || !value || !reader->adds_edges)
            continue;
        const Name name = hprof_name(hprof, symbol);
        const bool is_own = *names_text(hprof->names, name) != '<';
        add_edge(reader, object, is_own ? EDGE_FIELD : EDGE_FAINT, name, value);
        class->has_statics = class->has_statics || is_own;
    }
}

static bool read_class(Reader *reader)
{
    Hprof *hprof = &reader->hprof;
    const uint64_t id = hprof_id(hprof);
    HprofClass *class = hprof_class(hprof, id);
    if (!class)
        return false;
    const uint32_t object = take_object(reader, id, names_add(hprof->names, "Class"));
    dump_skip(hprof->dump, 4);
    class->super = hprof_id(hprof), class->loader = hprof_id(hprof);
    dump_skip(hprof->dump, 4 * ID + 4 + 2); /* HotSpot's list of constants is empty */
    read_statics(reader, class, object);
    for (uint64_t count = hprof_number(hprof, 2); count; count--) {
        const uint64_t symbol = hprof_id(hprof);
        const HprofField field = {symbol, dump_byte(hprof->dump)};
        if (!reader->adds_edges)
            APPEND(class->fields, class->field_count, field);
    }
    if (!reader->adds_edges)
        return true;
    add_edge(reader, object, is_lasting(reader, class) ? EDGE_FAINT : EDGE_HIDDEN,
             names_add(hprof->names, "<loader>"), class->loader);
    if (class->has_statics && is_lasting(reader, class)) {
        char *name = string_printf("class %s", class->name);
        graph_add_root(reader->graph, object, name, RANK_GLOBAL);
        free(name);
    }
    return true;
}

/* A thread keeps its value of a ThreadLocal, but the source knows it by that variable's name. */
static void read_fields(Reader *reader, const HprofClass *class, uint32_t object, uint64_t length)
{
    Hprof *hprof = &reader->hprof;
    uint64_t offset = 0, item = 0;
    reader->graph->objects[object].items = class->is_entry;
    for (const FieldLayout *field = class->layout; field < class->layout + class->layout_count;
         field++) {
        const size_t bytes = field->use == USE_SIZE ? 4 : ID;
        if (field->offset + bytes > length)
            break;
        dump_skip(hprof->dump, field->offset - offset);
        const uint64_t value = hprof_number(hprof, bytes);
        offset = field->offset + bytes;
        item = field->kind == EDGE_ITEM ? value : item;
        if (field->use == USE_SIZE)
            reader->graph->objects[object].items = (uint32_t)value;
        else if (field->use == USE_EDGE)
            add_edge(reader, object, field->kind, field->name, value);
        else if (class->is_thread_local_entry && field->name == names_add(hprof->names, "referent"))
            add_edge(reader, hprof_object(hprof, value), EDGE_HIDDEN, 0, item);
    }
    dump_skip(hprof->dump, length - offset);
}

static void read_instance(Reader *reader)
{
    Hprof *hprof = &reader->hprof;
    const uint64_t address = hprof_id(hprof);
    dump_skip(hprof->dump, 4);
    const uint64_t class_id = hprof_id(hprof), length = hprof_number(hprof, 4);
    HprofClass *class = hprof_class(hprof, class_id);
    const uint32_t object = take_object(reader, address, class ? class->short_name : 0);
    if (!reader->adds_edges || !class) {
        dump_skip(hprof->dump, length);
        return;
    }
    if (!class->is_laid_out)
        hprof_lay_out(hprof, class);
    if (class->loader && !is_lasting(reader, class))
        add_edge(reader, object, EDGE_FAINT, 0, class_id);
    read_fields(reader, class, object, length);
}

/* The probe's array has itself in its first place, and then the sampled objects. */
static void read_object_array(Reader *reader)
{
    Hprof *hprof = &reader->hprof;
    const uint64_t address = hprof_id(hprof);
    dump_skip(hprof->dump, 4);
    const uint64_t count = hprof_number(hprof, 4);
    const HprofClass *class = hprof_class(hprof, hprof_id(hprof));
    const uint32_t object = take_object(reader, address, class ? class->short_name : 0);
    if (!reader->adds_edges) {
        dump_skip(hprof->dump, count * ID);
        return;
    }
    const bool is_of_entries = class && hprof_is_collection(class) && strchr(class->name, '$');
    bool is_the_probes = false;
    for (uint64_t i = 0; i < count && !hprof->dump->is_short; i++) {
        const uint64_t item = hprof_id(hprof);
        if (i == 0 && item == address && count == reader->graph->sample_count + 1) {
            is_the_probes = true;
        } else if (is_the_probes) {
            reader->graph->samples[i - 1].object = hprof_object(hprof, item);
        } else if (item) {
            add_edge(reader, object, is_of_entries ? EDGE_HIDDEN : EDGE_ITEM, 0, item);
            reader->graph->objects[object].items += !is_of_entries;
        }
    }
}

static void read_primitive_array(Reader *reader)
{
    static const char *const TYPES[] = {[4] = "boolean[]", "char[]",  "float[]", "double[]",
                                        "byte[]",          "short[]", "int[]",   "long[]"};
    Hprof *hprof = &reader->hprof;
    const uint64_t address = hprof_id(hprof);
    dump_skip(hprof->dump, 4);
    const uint64_t count = hprof_number(hprof, 4);
    const uint8_t type = dump_byte(hprof->dump);
    const bool needs_type = !reader->adds_edges && type < COUNT_OF(TYPES);
    take_object(reader, address, needs_type ? names_add(hprof->names, TYPES[type]) : 0);
    dump_skip(hprof->dump, count * hprof_type_bytes(type));
}

static bool read_heap(Reader *reader, uint64_t end)
{
    Dump *dump = reader->hprof.dump;
    for (bool ok = true; ok && !dump->is_short;) {
        if (dump_offset(dump) >= end)
            return true;
        const uint8_t part = dump_byte(dump);
        if (part == PART_INSTANCE)
            read_instance(reader);
        else if (part == PART_OBJECT_ARRAY)
            read_object_array(reader);
        else if (part == PART_PRIMITIVE_ARRAY)
            read_primitive_array(reader);
        else
            ok = part == PART_CLASS ? read_class(reader) : read_root(reader, part);
    }
    return false;
}

static void read_other_record(Reader *reader, uint8_t tag, uint32_t length)
{
    if (tag == TAG_SYMBOL && length >= ID)
        hprof_read_symbol(&reader->hprof, length);
    else if (tag == TAG_CLASS_NAME)
        hprof_read_class_name(&reader->hprof);
    else if (tag == TAG_FRAME)
        read_frame(reader);
    else if (tag == TAG_TRACE)
        read_trace(reader);
}

static bool read_pass(Reader *reader)
{
    Hprof *hprof = &reader->hprof;
    dump_seek(hprof->dump, HEADER_BYTES);
    if (hprof_number(hprof, 4) != ID)
        return false;
    dump_skip(hprof->dump, TIME_BYTES);
    while (!hprof->dump->is_short) {
        const uint8_t tag = dump_byte(hprof->dump);
        dump_skip(hprof->dump, 4);
        const uint32_t length = (uint32_t)hprof_number(hprof, 4);
        const uint64_t end = dump_offset(hprof->dump) + length;
        const bool is_heap = tag == TAG_HEAP || tag == TAG_HEAP_SEGMENT;
        if (tag == TAG_HEAP_END)
            return true;
        if (is_heap && !read_heap(reader, end))
            return false;
        if (!is_heap && !reader->adds_edges)
            read_other_record(reader, tag, length);
        if (dump_offset(hprof->dump) > end)
            return false;
        dump_skip(hprof->dump, end - dump_offset(hprof->dump));
    }
    return false;
}

/* Where the JDK and the program have a field for the same object, the program's is the better name.
 */
static void put_own_classes_first(Graph *graph)
{
    size_t own = 0;
    for (GraphRoot *root = graph->roots; root < graph->roots + graph->root_count; root++) {
        const char *name = names_text(graph->names, root->name);
        if (string_starts(name, "class java.") || string_starts(name, "class jdk.") ||
            string_starts(name, "class sun."))
            continue;
        const GraphRoot moved = *root;
        *root = graph->roots[own];
        graph->roots[own++] = moved;
    }
}

static bool read_dump(Dump *dump, Graph *graph)
{
    Reader reader = {{dump, graph->names}, graph};
    bool ok = read_pass(&reader);
    reader.instances = memory_new(graph->names->texts.count + 1, sizeof *reader.instances);
    for (size_t i = 0; i < graph->object_count; i++)
        reader.instances[graph->objects[i].type]++;
    reader.thread_root = graph_add_gathering(graph, "running threads", RANK_LOCAL);
    reader.native_root = graph_add_gathering(graph, "native code", RANK_NATIVE);
    add_frame_roots(&reader);
    reader.adds_edges = true;
    ok = ok && read_pass(&reader);
    put_own_classes_first(graph);
    hprof_free(&reader.hprof);
    index_free(&reader.methods);
    index_free(&reader.frames);
    index_free(&reader.frame_roots);
    index_free(&reader.threads);
    free(reader.stack_frames);
    free(reader.instances);
    return ok;
}

const DumpKind JAVA_DUMP = {1, .disk_factor = 2, .pause_seconds_a_gibibyte = 8, .read = read_dump,
                            .signs = SIGNS};
