/* A type's `tp_traverse` tells what an object refers to, and the rest of this file finds names for
 * that. The named references come first, and the visitor passes over any that come again. */
#include <string.h>

#include "harness/runtimes/python/probe/copy.h"

enum { MEMBER_IS_OBJECT = 6, MEMBER_IS_OBJECT_OR_UNSET = 16, DEEPEST_METATYPE = 4 };
enum { MANAGED_DICTIONARY = -24, MANAGED_VALUES = -32, INLINE_VALUES_HEAD = 8 };

typedef struct {
    const char *name;
    int kind;
    ssize_t offset;
    int flags;
    const char *help;
} Member;

typedef struct {
    const char *name;
    const void *get, *set, *help, *context;
} Property;

typedef int Traverse(const Object *object, int (*visit)(const Object *, void *), void *context);

static Module core;
static PointerList types;

/* The object that is being traversed. */
static struct {
    const Object *object;
    Visitor *visit;
    EdgeKind kind;
    uint32_t items;
    const void *frame; /* whose variables give names, or NULL */
} current;

void references_start(const CopyTask *task)
{
    core = task->core;
}

/* An object's type must be an object too, and a class. */
bool is_object(const void *address)
{
    const Object *object = address;
    if (!object || (uintptr_t)address % sizeof(void *) || !(uint32_t)object->references)
        return false;
    const Object *type = object->type, *above = type;
    for (int depth = 0; depth < DEEPEST_METATYPE; depth++, above = above->type) {
        if (!above || (uintptr_t)above % sizeof(void *))
            return false;
        if (above->type == python.PyType_Type)
            return flags_of(type) & IS_CLASS;
    }
    return false;
}

unsigned long flags_of(const Object *object)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): copy_try catches a bad pointer
    return FIELD(unsigned long, object->type, TYPE_FLAGS);
}

size_t bytes_before(const Object *object)
{
    const unsigned long flags = flags_of(object);
    return (flags & IS_COLLECTED ? OBJECT_BYTES : 0U) +
           (flags & (HAS_MANAGED_DICTIONARY | HAS_MANAGED_WEAK_LIST) ? OBJECT_BYTES : 0U);
}

/* Cython and many extensions show a field through a getter. To call one would run the program's
 * code, so this reads its instructions: a short one that loads nothing but one field of its object
 * gives that field's offset. Any other gives 0. */
static size_t field_of_getter(const uint8_t *code)
{
    size_t offset = 0;
#if defined(__x86_64__)
    enum { LONGEST = 40, WIDE = 0x48, LOAD = 0x8B, CALL = 0xE8, JUMP = 0xE9, RETURN = 0xC3 };
    enum { BASE_BITS = 0xC7, NEAR_FROM_SELF = 0x47, FAR_FROM_SELF = 0x87, THROUGH_RESULT = 0 };
    for (const uint8_t *at = code; at && at < code + LONGEST && *at != CALL && *at != JUMP; at++) {
        if (*at == RETURN)
            return offset;
        if (at[0] != WIDE || at[1] != LOAD || (at[2] & BASE_BITS) == THROUGH_RESULT)
            continue;
        const bool is_near = (at[2] & BASE_BITS) == NEAR_FROM_SELF;
        const size_t loaded = is_near ? at[3] : at[3] + 256U * at[4];
        if (!(is_near || (at[2] & BASE_BITS) == FAR_FROM_SELF) || (offset && loaded != offset))
            return 0;
        offset = loaded;
        at += is_near ? 3 : 6;
    }
#endif
    (void)code, (void)offset;
    return 0;
}

/* The name of the property that shows this value; with NULL, of any that shows a field. */
static const char *property_of(const Object *object, const Object *value)
{
    const size_t bytes = FIELD(size_t, object->type, TYPE_BASIC_SIZE);
    for (const Object *type = object->type; type; type = FIELD(Object *, type, TYPE_BASE)) {
        for (const Property *each = FIELD(Property *, type, TYPE_PROPERTIES); each && each->name;
             each++) {
            const size_t offset = strncmp(each->name, "__", 2) ? field_of_getter(each->get) : 0;
            if (offset && offset < bytes && (!value || FIELD(Object *, object, offset) == value))
                return each->name;
        }
    }
    return NULL;
}

static uint32_t own_traits_of(const Object *type)
{
    const void *deallocate = FIELD(void *, type, TYPE_DEALLOCATE);
    /* A deque keeps its items in a chain of blocks, as an extension might. */
    const bool is_deque = strcmp(FIELD(char *, type, TYPE_NAME), "collections.deque") == 0;
    const bool is_container = FIELD(unsigned long, type, TYPE_FLAGS) & (IS_LIST | IS_TUPLE) ||
                              type == python.PySet_Type || type == python.PyFrozenSet_Type ||
                              is_deque;
    const bool is_weak = type == python._PyWeakref_RefType || type == python._PyWeakref_ProxyType ||
                         type == python._PyWeakref_CallableProxyType;
    return (is_deque || (deallocate && !module_holds(&core, deallocate)) ? IS_EXTENSION : 0U) |
           (is_container ? IS_CONTAINER : 0U) | (is_weak ? IS_WEAK : 0U) |
           (type == python.PyType_Type ? IS_TYPE : 0U) |
           (strcmp(FIELD(char *, type, TYPE_NAME), "_thread._local") == 0 ? IS_THREAD_LOCAL : 0U);
}

uint32_t traits_of(const Object *object)
{
    const uint32_t number = list_add(&types, object->type);
    uint32_t traits = types.entries[number].flags;
    if (traits & IS_KNOWN)
        return traits;
    for (const Object *type = object->type; type; type = FIELD(Object *, type, TYPE_BASE))
        traits |= own_traits_of(type);
    /* A leaf, such as a string or a number, points to nothing. */
    const bool has_more = flags_of(object) & IS_COLLECTED || object->type == python.PyCode_Type ||
                          strcmp(FIELD(char *, object->type, TYPE_NAME), "bytearray") == 0;
    traits |= has_more || traits & IS_EXTENSION ? 0 : IS_LEAF;
    traits |= traits & IS_EXTENSION && property_of(object, NULL) ? HAS_PROPERTIES : 0;
    return types.entries[number].flags = traits | IS_KNOWN;
}

static const void *word_at(const void *base, ssize_t offset)
{
    return *(const void *const volatile *)((const char *)base + offset);
}

/* In 3.12, one word has the dictionary, or else the values less one byte. */
const Object *dictionary_of(const Object *object)
{
    const ssize_t offset = flags_of(object) & HAS_MANAGED_DICTIONARY
                               ? MANAGED_DICTIONARY
                               : FIELD(ssize_t, object->type, TYPE_DICTIONARY_OFFSET);
    const Object *dictionary =
        offset > 0 || flags_of(object) & HAS_MANAGED_DICTIONARY ? word_at(object, offset) : NULL;
    return is_object(dictionary) && flags_of(dictionary) & IS_DICTIONARY ? dictionary : NULL;
}

/* The attributes of an instance that has no dictionary yet, in the order of its class's keys. */
static const Object *const *values_of(const Object *object)
{
    if (!(flags_of(object) & HAS_MANAGED_DICTIONARY) || dictionary_of(object))
        return NULL;
    if (interpreter.minor == 11)
        return word_at(object, MANAGED_VALUES);
    const char *tagged = word_at(object, MANAGED_DICTIONARY);
    if (interpreter.minor == 12)
        return (uintptr_t)tagged & 1 ? (const Object *const *)(tagged + 1) : NULL;
    const char *values = (const char *)object + FIELD(size_t, object->type, TYPE_BASIC_SIZE);
    const bool are_valid = flags_of(object) & HAS_INLINE_VALUES && values[3];
    return are_valid ? (const Object *const *)(values + INLINE_VALUES_HEAD) : NULL;
}

static void visit_as_attributes(const Object *dictionary, Visitor *visit)
{
    const Object *key, *value;
    for (ssize_t at = 0; python.PyDict_Next(dictionary, &at, &key, &value);)
        visit(value, EDGE_FIELD, names_of_attribute(key));
    visit(dictionary, EDGE_HIDDEN, 0);
}

/* A threading.local has a dictionary that gives each thread's attributes. */
static void visit_threads(const Object *dictionary, Visitor *visit)
{
    const Object *thread, *attributes;
    for (ssize_t at = 0; python.PyDict_Next(dictionary, &at, &thread, &attributes);)
        if (flags_of(attributes) & IS_DICTIONARY)
            visit_as_attributes(attributes, visit);
}

static void visit_attributes(const Object *object, Visitor *visit)
{
    const Object *const *values = values_of(object);
    if (dictionary_of(object))
        visit_as_attributes(dictionary_of(object), visit);
    const char *keys = values ? FIELD(char *, object->type, heap_layout->shared_keys) : NULL;
    for (size_t i = 0; keys && i < FIELD(size_t, keys, KEYS_COUNT); i++) {
        const size_t entries = KEYS_INDEX + ((size_t)1 << FIELD(uint8_t, keys, KEYS_INDEX_BITS));
        if (values[i])
            visit(values[i], EDGE_FIELD,
                  names_of_attribute(FIELD(Object *, keys, entries + 2 * i * sizeof(Object *))));
    }
}

/* A member that the interpreter gives a function or a method is no name that the source has. */
static void visit_members(const Object *object, Visitor *visit)
{
    for (const Object *type = object->type; type; type = FIELD(Object *, type, TYPE_BASE))
        for (const Member *member = FIELD(Member *, type, TYPE_MEMBERS); member && member->name;
             member++)
            if ((member->kind == MEMBER_IS_OBJECT || member->kind == MEMBER_IS_OBJECT_OR_UNSET) &&
                is_object(word_at(object, member->offset)))
                visit(word_at(object, member->offset),
                      strncmp(member->name, "__", 2) == 0 ? EDGE_HIDDEN : EDGE_FIELD,
                      names_of_text(member->name));
}

static size_t length_of(const Object *tuple)
{
    return tuple ? FIELD(size_t, tuple, OBJECT_LENGTH) : 0;
}

static const Object *item_of(const Object *tuple, size_t position)
{
    return FIELD(Object *, tuple, heap_layout->tuple_items + position * sizeof(Object *));
}

/* The name of a frame's variable, by its position; NULL past the last. */
static const Object *variable_name(const Object *code, size_t position)
{
    for (const size_t *at = heap_layout->code.variables;
         at < heap_layout->code.variables + 3 && *at; at++) {
        const Object *names = FIELD(Object *, code, *at);
        if (position < length_of(names))
            return item_of(names, position);
        position -= length_of(names);
    }
    return NULL;
}

static const Object *variable_value(const void *frame, size_t position)
{
    const char *tagged =
        FIELD(char *, frame, heap_layout->frame_variables + position * sizeof(Object *));
    return (const Object *)(tagged - ((uintptr_t)tagged & POINTER_TAG));
}

/* A variable that a closure shares lies in a cell. */
static void visit_variable(const Object *value, const Object *name, Visitor *visit)
{
    const bool is_cell = value->type == python.PyCell_Type;
    const Object *inner = is_cell ? FIELD(Object *, value, CELL_VALUE) : value;
    if (inner)
        visit(inner, EDGE_FIELD, names_of_source(name));
    if (is_cell)
        visit(value, EDGE_FAINT, 0);
}

void references_visit_frame(const void *frame, Visitor *visit)
{
    const Object *code = frames_code(frame), *name;
    visit(code, EDGE_HIDDEN, 0);
    for (size_t i = 0; (name = variable_name(code, i)); i++)
        if (is_object(variable_value(frame, i)))
            visit_variable(variable_value(frame, i), name, visit);
}

/* The variables that a function captures are the last of its frame's. */
static void visit_function(const Object *function, Visitor *visit)
{
    const Object *code = FIELD(Object *, function, heap_layout->function.code),
                 *closure = FIELD(Object *, function, heap_layout->function.closure),
                 *defaults = FIELD(Object *, function, heap_layout->function.defaults);
    size_t variables = 0;
    while (closure && variable_name(code, variables))
        variables++;
    for (size_t i = 0; i < length_of(closure); i++)
        visit_variable(item_of(closure, i), variable_name(code, variables - length_of(closure) + i),
                       visit);
    if (closure)
        visit(closure, EDGE_FAINT, 0);
    if (defaults)
        visit(defaults, EDGE_FIELD, names_of_text("__defaults__"));
}

static const void *generator_frame_of(const Object *object)
{
    if (object->type != python.PyGen_Type && object->type != python.PyCoro_Type &&
        object->type != python.PyAsyncGen_Type)
        return NULL;
    return interpreter.minor < 11 ? FIELD(void *, object, heap_layout->generator_frame)
                                  : (const char *)object + heap_layout->generator_frame;
}

const Object *referent_of(const Object *object)
{
    const Object *referent =
        traits_of(object) & IS_WEAK ? FIELD(Object *, object, WEAK_REFERENT) : NULL;
    return referent == python._Py_NoneStruct ? NULL : referent;
}

const Object *suspended_code_of(const Object *object)
{
    return frames_code(generator_frame_of(object));
}

static const void *frame_of(const Object *object)
{
    if (object->type != python.PyFrame_Type)
        return generator_frame_of(object);
    return interpreter.minor < 11 ? object : FIELD(void *, object, FRAME_OBJECT_FRAME);
}

/* A frame that has ended keeps stale pointers, so its variables only name what is traversed. */
static int on_traversed(const Object *to, void *unused)
{
    (void)unused;
    const Object *code = frames_code(current.frame), *name;
    for (size_t i = 0; code && (name = variable_name(code, i)); i++)
        if (variable_value(current.frame, i) == to)
            visit_variable(to, name, current.visit);
    if (traits_of(current.object) & IS_THREAD_LOCAL && flags_of(to) & IS_DICTIONARY)
        visit_threads(to, current.visit);
    const char *property =
        traits_of(current.object) & HAS_PROPERTIES ? property_of(current.object, to) : NULL;
    if (property)
        current.visit(to, EDGE_FIELD, names_of_text(property));
    const bool is_its_type = to == current.object->type;
    current.visit(to, is_its_type ? EDGE_FAINT : current.kind, 0);
    current.items += current.kind == EDGE_ITEM && !is_its_type;
    return 0;
}

void references_traverse(const Object *object, int (*visit)(const Object *to, void *unused))
{
    Traverse *traverse = FIELD(Traverse *, object->type, TYPE_TRAVERSE);
    const bool is_static_type =
        traits_of(object) & IS_TYPE && !(FIELD(unsigned long, object, TYPE_FLAGS) & IS_HEAP_TYPE);
    if (traverse && flags_of(object) & IS_COLLECTED && !is_static_type)
        traverse(object, visit, NULL);
}

/* A dictionary's tp_traverse leaves out keys that are strings. */
static uint32_t visit_entries(const Object *dictionary, Visitor *visit)
{
    const Object *key, *value;
    uint32_t count = 0;
    for (ssize_t at = 0; python.PyDict_Next(dictionary, &at, &key, &value); count++) {
        visit(value, EDGE_ITEM, 0);
        visit(key, EDGE_ITEM, 0);
    }
    return count;
}

uint32_t references_visit(const Object *object, Visitor *visit)
{
    if (object->type == python.PyCode_Type) {
        names_learn(object);
        visit(FIELD(Object *, object, heap_layout->code.constants), EDGE_HIDDEN, 0);
        return 0;
    }
    if (object->type == python.PyFunction_Type)
        visit_function(object, visit);
    visit_attributes(object, visit);
    if (!(traits_of(object) & IS_TYPE) && !frame_of(object))
        visit_members(object, visit);
    const uint32_t entries = flags_of(object) & IS_DICTIONARY ? visit_entries(object, visit) : 0;
    current = (__typeof__(current)){object, visit,
                                    traits_of(object) & IS_CONTAINER ? EDGE_ITEM : EDGE_HIDDEN, 0,
                                    frame_of(object)};
    references_traverse(object, on_traversed);
    return entries + current.items;
}
