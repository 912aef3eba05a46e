#include "harness/runtimes/jvm/hprof.h"

#include <string.h>

#include "base/memory.h"

enum { BLOCK_BITS = 8, LONGEST_SYMBOL = 512, DEEPEST_CLASS = 256 };

size_t hprof_type_bytes(uint8_t type)
{
    static const uint8_t BYTES[] = {0, 0, HPROF_ID_BYTES, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    return type < COUNT_OF(BYTES) ? BYTES[type] : 0;
}

void hprof_read_symbol(Hprof *hprof, uint32_t length)
{
    const uint64_t id = hprof_id(hprof);
    APPEND(hprof->symbols, hprof->symbol_count,
           (HprofSymbol){dump_offset(hprof->dump), length - HPROF_ID_BYTES});
    index_set(&hprof->symbols_by_id, id, (uint32_t)hprof->symbol_count);
}

char *hprof_text(const Hprof *hprof, uint64_t symbol)
{
    char text[LONGEST_SYMBOL] = "";
    const uint32_t found = index_get(&hprof->symbols_by_id, symbol);
    if (found)
        dump_peek_text(hprof->dump, hprof->symbols[found - 1].offset,
                       hprof->symbols[found - 1].length, text, sizeof text);
    return string_copy(text);
}

Name hprof_name(const Hprof *hprof, uint64_t symbol)
{
    char *text = hprof_text(hprof, symbol);
    const Name name = names_add(hprof->names, text);
    free(text);
    return name;
}

/* From [Ljava/lang/String; to java.lang.String[]. A lambda loses its number and its address. */
static char *source_name_of(char *text)
{
    const size_t dimensions = strspn(text, "[");
    char *name = text + dimensions + (dimensions && text[dimensions] == 'L'),
         *lambda = strstr(name, "$$Lambda");
    name[lambda ? (size_t)(lambda - name) + strlen("$$Lambda") : strcspn(name, ";+")] = '\0';
    Text whole = {0};
    for (; *name; name++)
        text_add_char(&whole, *name == '/' ? '.' : *name);
    for (size_t i = 0; i < dimensions; i++)
        text_add(&whole, "[]");
    return text_take(&whole);
}

void hprof_read_class_name(Hprof *hprof)
{
    const uint64_t serial = hprof_number(hprof, 4), id = hprof_id(hprof);
    dump_skip(hprof->dump, 4);
    char *text = hprof_text(hprof, hprof_id(hprof)), *name = source_name_of(text);
    const char *dot = strrchr(name, '.');
    APPEND(hprof->classes, hprof->class_count,
           (HprofClass){name, names_add(hprof->names, dot ? dot + 1 : name)});
    index_set(&hprof->classes_by_id, id, (uint32_t)hprof->class_count);
    index_set(&hprof->classes_by_serial, serial, (uint32_t)hprof->class_count);
    free(text);
}

HprofClass *hprof_class(const Hprof *hprof, uint64_t id)
{
    const uint32_t found = index_get(&hprof->classes_by_id, id);
    return found ? &hprof->classes[found - 1] : NULL;
}

bool hprof_is_collection(const HprofClass *class)
{
    static const char *const SIGNS[] = {"Map",    "List",      "Set",          "Queue", "Deque",
                                        "Vector", "Hashtable", "Collections$", "Atomic"};
    if (string_starts(class->name, "java.lang.ThreadLocal$ThreadLocalMap") ||
        string_starts(class->name, "java.lang.ref."))
        return true;
    for (size_t i = 0; i < COUNT_OF(SIGNS) && string_starts(class->name, "java.util."); i++)
        if (strstr(class->name, SIGNS[i]))
            return true;
    return false;
}

static bool is_item_field(const HprofClass *owner, const char *name)
{
    return strchr(owner->name, '$') && (string_equal(name, "key") || string_equal(name, "value") ||
                                        string_equal(name, "val") || string_equal(name, "item"));
}

/* A soft reference, or one that waits for a finalizer, holds its object until the collector
 * chooses. */
static FieldLayout layout_of(const Hprof *hprof, const HprofClass *owner, HprofField field,
                             bool lingers)
{
    const Name name = hprof_name(hprof, field.symbol);
    const char *text = names_text(hprof->names, name);
    if (string_equal(owner->name, "java.lang.ref.Reference"))
        return (FieldLayout){0, lingers && string_equal(text, "referent") ? USE_EDGE : USE_WEAK,
                             EDGE_FAINT, name};
    if (!hprof_is_collection(owner))
        return (FieldLayout){0, USE_EDGE, EDGE_FIELD, name};
    return (FieldLayout){0, USE_EDGE, is_item_field(owner, text) ? EDGE_ITEM : EDGE_HIDDEN, name};
}

static bool is_size(const Hprof *hprof, const HprofClass *owner, HprofField field)
{
    return field.type == HPROF_INT && hprof_is_collection(owner) &&
           hprof_name(hprof, field.symbol) == names_add(hprof->names, "size");
}

void hprof_lay_out(const Hprof *hprof, HprofClass *class)
{
    if (!class)
        return;
    uint32_t offset = 0;
    bool lingers = false;
    const HprofClass *owner = class;
    for (int depth = 0; owner && depth < DEEPEST_CLASS; depth++) {
        lingers = lingers || string_equal(owner->name, "java.lang.ref.SoftReference") ||
                  string_equal(owner->name, "java.lang.ref.FinalReference");
        for (size_t i = 0; i < owner->field_count; i++) {
            const HprofField field = owner->fields[i];
            FieldLayout layout = field.type == HPROF_OBJECT
                                     ? layout_of(hprof, owner, field, lingers)
                                     : (FieldLayout){.use = USE_SIZE};
            layout.offset = offset;
            if (field.type == HPROF_OBJECT || is_size(hprof, owner, field))
                APPEND(class->layout, class->layout_count, layout);
            class->is_entry = class->is_entry || layout.kind == EDGE_ITEM;
            offset += (uint32_t)hprof_type_bytes(field.type);
        }
        owner = hprof_class(hprof, owner->super);
    }
    class->is_thread_local_entry =
        string_equal(class->name, "java.lang.ThreadLocal$ThreadLocalMap$Entry");
    class->is_laid_out = true;
}

void hprof_add_object(Hprof *hprof, uint64_t address)
{
    hprof->neighbours =
        memory_extend(hprof->neighbours, hprof->object_count, sizeof *hprof->neighbours);
    hprof->neighbours[hprof->object_count] = index_get(&hprof->blocks, address >> BLOCK_BITS);
    APPEND(hprof->addresses, hprof->object_count, address);
    index_set(&hprof->blocks, address >> BLOCK_BITS, (uint32_t)hprof->object_count);
}

uint32_t hprof_object(const Hprof *hprof, uint64_t address)
{
    uint32_t at = address ? index_get(&hprof->blocks, address >> BLOCK_BITS) : 0;
    while (at && hprof->addresses[at - 1] != address)
        at = hprof->neighbours[at - 1];
    return at ? at - 1 : NO_OBJECT;
}

void hprof_free(Hprof *hprof)
{
    for (HprofClass *class = hprof->classes; class < hprof->classes + hprof->class_count;
         class ++) {
        free(class->name);
        free(class->fields);
        free(class->layout);
    }
    free(hprof->classes);
    free(hprof->symbols);
    free(hprof->addresses);
    free(hprof->neighbours);
    index_free(&hprof->symbols_by_id);
    index_free(&hprof->classes_by_id);
    index_free(&hprof->classes_by_serial);
    index_free(&hprof->blocks);
}
